"""The one check that every request to a shared dashboard passes before Streamlit sees it."""

import json
from collections.abc import Callable
from functools import partial
from urllib.parse import quote

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.status import WS_1008_POLICY_VIOLATION
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from ridelens.data.store.sign_ins import SignIn, SignInStore
from ridelens.data.store.team import Role
from ridelens.ui.signin import screens, visitor
from ridelens.ui.signin.routes import SignInRoutes

HEALTH = "_stcore/health"
# Streamlit's own scripts and fonts, which hold no data.
ASSETS = "static/"


class SignInGuard:
    """ASGI middleware. It lists what is open, so whatever else Streamlit serves is closed: pages,
    made files, uploads, and the WebSocket that carries every click and every result."""

    def __init__(self, app: ASGIApp, store: SignInStore) -> None:
        self._app = app
        self._store = store
        self._team = store.team
        self._routes = SignInRoutes(store)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
        elif scope["type"] == "websocket":
            await self._websocket(scope, receive, send)
        elif scope["path"] in self._routes.paths:
            await self._routes.app(scope, receive, send)
        elif scope["path"] == self._team.base_path + HEALTH:
            await self._app(scope, receive, send)
        else:
            await self._http(scope, receive, send)

    async def _http(self, scope: Scope, receive: Receive, send: Send) -> None:
        sign_in = self._routes.sign_in_of(HTTPConnection(scope))
        if not sign_in:
            await screens.invitation(self._team, _link(scope))(scope, receive, send)
        elif not (role := self._team.role(sign_in.claims)):
            await screens.no_access(self._team, sign_in.claims, _link(scope))(scope, receive, send)
        elif role != "editor" and scope["method"] not in ("GET", "HEAD"):
            await PlainTextResponse("Only editors may upload.", 403)(scope, receive, send)
        else:
            self._introduce(scope, sign_in, role)
            is_asset = scope["path"].startswith(self._team.base_path + ASSETS)
            await self._app(scope, receive, send if is_asset else partial(_send_uncached, send))

    async def _websocket(self, scope: Scope, receive: Receive, send: Send) -> None:
        connection = HTTPConnection(scope)
        sign_in = self._routes.sign_in_of(connection)
        role = self._team.role(sign_in.claims) if sign_in else None
        # A browser also sends the cookie when a page of a neighbouring site opens the socket.
        if not sign_in or not role or connection.headers.get("origin") != self._team.origin:
            await WebSocketClose(WS_1008_POLICY_VIOLATION)(scope, receive, send)
            return
        self._introduce(scope, sign_in, role)
        socket = GuardedSocket(receive, send, partial(self._store.is_in_force, sign_in))
        await self._app(scope, socket.receive, socket.send)

    def _introduce(self, scope: Scope, sign_in: SignIn, role: Role) -> None:
        """Tell the pages who this is, in place of anything that the browser wrote there."""
        claims = sign_in.claims
        person = visitor.Visitor(
            sign_in=sign_in.id,
            name=str(claims.get("name") or claims.get("email") or claims.get("sub")),
            role=role,
            ends=self._store.ends(sign_in),
            duration=self._team.duration,
            base_path=self._team.base_path,
        )
        # json.dumps writes any name in ASCII, as a header needs.
        MutableHeaders(scope=scope)[visitor.HEADER] = json.dumps(person.model_dump())


class GuardedSocket:
    """Passes a WebSocket's messages while its sign-in is in force, and then closes it. So no
    callback, dialog or fragment of an open tab is started after that, and no result is sent."""

    def __init__(self, receive: Receive, send: Send, is_in_force: Callable[[], bool]) -> None:
        self._receive = receive
        self._send = send
        self._is_in_force = is_in_force
        self._is_closed = False

    async def receive(self) -> Message:
        message = await self._receive()
        if message["type"] == "websocket.receive" and not await self._stays_open():
            return {"type": "websocket.disconnect", "code": WS_1008_POLICY_VIOLATION}
        return message

    async def send(self, message: Message) -> None:
        if await self._stays_open():
            await self._send(message)

    async def _stays_open(self) -> bool:
        if not self._is_closed and not self._is_in_force():
            self._is_closed = True
            await self._send({"type": "websocket.close", "code": WS_1008_POLICY_VIOLATION})
        return not self._is_closed


async def _send_uncached(send: Send, message: Message) -> None:
    """A copy in a proxy's or a browser's cache would outlast the sign-in."""
    if message["type"] == "http.response.start":
        MutableHeaders(scope=message)["Cache-Control"] = "no-store"
    await send(message)


def _link(scope: Scope) -> str:
    path, query = quote(scope["path"]), scope["query_string"].decode("latin-1")
    return f"{path}?{query}" if query else path
