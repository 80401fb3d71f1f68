"""Signing in and out: the few addresses that answer a browser which is not signed in."""

import math
from contextlib import suppress

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.sessions import SessionMiddleware
from starlette.requests import HTTPConnection, Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from ridelens.data.errors import StoreError
from ridelens.data.store.sign_ins import SignIn, SignInStore
from ridelens.data.store.team import CALLBACK
from ridelens.ui.signin import paths, screens
from ridelens.ui.signin.provider import IdentityProvider, SignInFailed

COOKIE = "ridelens-sign-in"
# While a person is at the provider, a second cookie holds the request and the link to return to.
PENDING_COOKIE, PENDING_SECONDS = "ridelens-signing-in", 1800
# A longer link would make that cookie too large for a browser or a proxy.
LONGEST_LINK = 1500


class SignInRoutes:
    def __init__(self, store: SignInStore) -> None:
        self._store = store
        self._team = team = store.team
        self._is_https = team.origin.startswith("https:")
        routes = [
            Route(team.base_path + paths.SIGN_IN, self._sign_in),
            Route(team.base_path + CALLBACK, self._come_back),
            Route(team.base_path + paths.SIGN_OUT, self._sign_out, methods=["POST"]),
            Route(team.base_path + paths.STATUS, self._status),
        ]
        pending = Middleware(
            SessionMiddleware,
            secret_key=team.cookie_secret,
            session_cookie=PENDING_COOKIE,
            max_age=PENDING_SECONDS,
            path=team.base_path,
            https_only=self._is_https,
        )
        self.paths = {route.path for route in routes}
        self.app = Starlette(routes=routes, middleware=[pending])

    def sign_in_of(self, connection: HTTPConnection) -> SignIn | None:
        return self._store.find(connection.cookies.get(COOKIE, ""))

    def _is_admitted(self, request: Request) -> bool:
        sign_in = self.sign_in_of(request)
        return bool(sign_in and self._team.role(sign_in.claims))

    async def _sign_in(self, request: Request) -> Response:
        link = request.query_params.get("link", "")
        if not link.startswith(self._team.base_path) or len(link) > LONGEST_LINK:
            link = self._team.base_path
        if self._is_admitted(request):
            return self._go_to(link)
        request.session["link"] = link
        try:
            return await IdentityProvider(self._team).ask(
                request, other_account="account" in request.query_params
            )
        except SignInFailed as error:
            return screens.failure(self._team, error.status, error.title, str(error), link)

    async def _come_back(self, request: Request) -> Response:
        if not {"code", "error"} & set(request.query_params):
            # The provider also sends people here after they have signed out there.
            return self._go_to(self._team.base_path)
        link = request.session.pop("link", self._team.base_path)
        try:
            claims, id_token = await IdentityProvider(self._team).answer(request)
            # The browser's cookie is about to be replaced, and Sign out could not end it later.
            self._store.end(request.cookies.get(COOKIE, ""))
            if not self._team.role(claims):
                return screens.no_access(self._team, claims, link)
            cookie = self._store.begin(claims, id_token)
        except SignInFailed as error:
            if self._is_admitted(request):
                return self._go_to(link)
            return screens.failure(self._team, error.status, error.title, str(error), link)
        except StoreError as error:
            return screens.failure(self._team, 500, "You are not signed in", str(error), link)
        return self._with_cookie(self._go_to(link), cookie, math.ceil(self._store.lifetime))

    async def _sign_out(self, request: Request) -> Response:
        response: Response = self._go_to(self._team.base_path)
        if not (sign_in := self.sign_in_of(request)):
            return response
        try:
            self._store.end(request.cookies[COOKIE])
        except StoreError as error:
            link = self._team.base_path
            return screens.failure(self._team, 500, "You are still signed in", str(error), link)
        # The sign-in has ended here, whether or not the provider can be reached.
        with suppress(SignInFailed):
            if address := await IdentityProvider(self._team).sign_out_address(sign_in.id_token):
                response = RedirectResponse(address, 303)
        return self._with_cookie(response, "", 0)

    async def _status(self, request: Request) -> Response:
        """An open tab asks here whether the sign-in that drew it is still its browser's."""
        sign_in = self.sign_in_of(request)
        is_same = sign_in is not None and sign_in.id == request.query_params.get("sign_in")
        status = 204 if is_same and self._is_admitted(request) else 401
        return Response(status_code=status, headers={"Cache-Control": "no-store"})

    def _go_to(self, link: str) -> RedirectResponse:
        return RedirectResponse(self._team.origin + link, 303)

    def _with_cookie(self, response: Response, value: str, seconds: int) -> Response:
        response.set_cookie(
            COOKIE,
            value,
            max_age=seconds,
            path=self._team.base_path,
            secure=self._is_https,
            httponly=True,
            samesite="lax",
        )
        return response
