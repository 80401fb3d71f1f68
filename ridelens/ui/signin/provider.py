"""The exchange with the OpenID Connect provider. Authlib speaks the protocol."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

from authlib.common.urls import add_params_to_uri  # type: ignore[import-untyped]
from authlib.integrations.starlette_client import (  # type: ignore[import-untyped]
    OAuth,
    OAuthError,
)
from joserfc.errors import JoseError
from starlette.requests import Request
from starlette.responses import Response

from ridelens.data.errors import RidelensError
from ridelens.data.store.team import Team

TIMEOUT_SECONDS = 10
DEFAULTS = {"scope": "openid email profile", "prompt": "select_account", "timeout": TIMEOUT_SECONDS}
# Entra's metadata for all tenants has this in its issuer, where a token has its own tenant's ID.
ANY_TENANT = "{tenantid}"
ASK_FOR_HELP = "If it happens again, tell whoever runs this dashboard."


class SignInFailed(RidelensError):
    """The provider vouched for nobody. The text says why."""

    def __init__(self, title: str, text: str, status: int) -> None:
        super().__init__(text)
        self.title = title
        self.status = status


class IdentityProvider:
    """Made anew for each request, so that a provider which has gone down is noticed before a
    browser is sent to it."""

    def __init__(self, team: Team) -> None:
        self._team = team
        self._client = OAuth().register(
            "provider",
            client_id=team.client_id,
            client_secret=team.client_secret,
            server_metadata_url=team.server_metadata_url,
            client_kwargs={**DEFAULTS, **team.client_kwargs},
        )

    async def ask(self, request: Request, *, other_account: bool) -> Response:
        """Send the browser to the provider's own sign-in page."""
        with self._explained():
            metadata = await self._client.load_server_metadata()
            if "S256" in (metadata.get("code_challenge_methods_supported") or ()):
                self._client.client_kwargs["code_challenge_method"] = "S256"
            if other_account:
                self._client.client_kwargs["prompt"] = "login"
            return await self._client.authorize_redirect(request, self._team.redirect_uri)

    async def answer(self, request: Request) -> tuple[dict[str, Any], str]:
        """The checked claims and the ID token of the person whom the provider has sent back."""
        with self._explained():
            issuer = (await self._client.load_server_metadata())["issuer"]

            def is_issuer(claims: dict[str, Any], value: str) -> bool:
                return value == issuer.replace(ANY_TENANT, str(claims.get("tid")))

            token = await self._client.authorize_access_token(
                request, claims_options={"iss": {"essential": True, "validate": is_issuer}}
            )
        if "userinfo" not in token:
            raise SignInFailed(
                "The sign-in provider did not say who you are",
                f"It sent no ID token, for which the scope must include openid. {ASK_FOR_HELP}",
                502,
            )
        return dict(token["userinfo"]), token["id_token"]

    async def sign_out_address(self, id_token: str) -> str | None:
        """Where a browser signs out at the provider too, if the provider offers that."""
        with self._explained():
            endpoint = (await self._client.load_server_metadata()).get("end_session_endpoint")
        if not endpoint:
            return None
        parameters = {
            "client_id": self._team.client_id,
            "id_token_hint": id_token,
            "post_logout_redirect_uri": self._team.redirect_uri,
        }
        return add_params_to_uri(endpoint, parameters)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        """Log a failure in full, and name its cause for the browser."""
        try:
            yield
        except Exception as error:
            cause = f"{type(error).__name__}: {error}"
            logging.getLogger(__name__).warning("The sign-in provider failed: %r", cause)
            if isinstance(error, OAuthError):
                raise _refusal(str(error.error)) from error
            if isinstance(error, JoseError):
                raise SignInFailed(
                    "The sign-in provider's token is not valid",
                    f"It failed a check ({error.error}). The server's clock or the "
                    f"server_metadata_url may be wrong. {ASK_FOR_HELP}",
                    502,
                ) from error
            # The other errors are those of whichever HTTP library Authlib has chosen.
            host = urlsplit(self._team.server_metadata_url).hostname
            raise SignInFailed(
                "The sign-in provider cannot be reached",
                f"The dashboard got no usable answer from {host}, which may be down. "
                f"Try again in a few minutes. {ASK_FOR_HELP}",
                502,
            ) from error


def _refusal(code: str) -> SignInFailed:
    """Anyone can write a link with an error in it, so only a plain code is ever shown."""
    if not re.fullmatch(r"[a-z_]{1,40}", code):
        code = "an unknown error"
    if code == "access_denied":
        return SignInFailed(
            "The sign-in provider said no",
            "It answered access_denied: either the sign-in was cancelled, or this account is not "
            "allowed to use this application there.",
            403,
        )
    if code == "mismatching_state":
        return SignInFailed(
            "This sign-in is out of date",
            "It took too long, another tab began a newer one, or the browser refuses cookies.",
            400,
        )
    if code in ("server_error", "temporarily_unavailable"):
        return SignInFailed(
            "The sign-in provider is down",
            f"It answered {code}. Try again in a few minutes.",
            502,
        )
    if code in ("invalid_client", "unauthorized_client"):
        return SignInFailed(
            "The sign-in provider does not accept this dashboard",
            f"It answered {code}. Whoever runs this dashboard must check its client_id, and "
            "whether its client_secret has expired.",
            502,
        )
    return SignInFailed("The sign-in provider said no", f"It answered {code}. {ASK_FOR_HELP}", 502)
