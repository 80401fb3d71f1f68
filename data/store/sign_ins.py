"""The sign-ins that are in force, one file each. A cookie with no file here admits nobody."""

import hmac
import secrets
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from ridelens.data.disk import patiently, write_errors
from ridelens.data.store.team import Team
from ridelens.data.store.workspace import Workspace

FOLDER = "sign-ins"


class SignIn(BaseModel, frozen=True):
    id: str
    """Its file's name. The cookie cannot be worked out from it."""
    started: float
    """Seconds since 1970."""
    claims: dict[str, Any]
    id_token: str
    """The provider asks for it when the person signs out there."""


@dataclass(frozen=True)
class SignInStore:
    workspace: Workspace
    team: Team

    def begin(self, claims: dict[str, Any], id_token: str) -> str:
        """Record a sign-in, and return the value of its cookie."""
        cookie = secrets.token_urlsafe(32)
        sign_in = SignIn(id=self._id(cookie), started=time.time(), claims=claims, id_token=id_token)
        with write_errors():
            self._folder.mkdir(mode=0o700, exist_ok=True)
            self._remove_expired()
            path = self._folder / sign_in.id
            path.touch(mode=0o600)
            path.write_text(sign_in.model_dump_json(), "utf-8")
        return cookie

    def find(self, cookie: str) -> SignIn | None:
        """The sign-in of this cookie, if it is in force."""
        try:
            sign_in = SignIn.model_validate_json((self._folder / self._id(cookie)).read_bytes())
        except (OSError, ValidationError):
            return None
        return sign_in if self.is_in_force(sign_in) else None

    def is_in_force(self, sign_in: SignIn) -> bool:
        return time.time() < self.ends(sign_in) and (self._folder / sign_in.id).exists()

    def ends(self, sign_in: SignIn) -> float:
        """When it expires, in seconds since 1970."""
        return sign_in.started + self.lifetime

    def end(self, cookie: str) -> None:
        with write_errors():
            patiently(partial((self._folder / self._id(cookie)).unlink, missing_ok=True))

    @property
    def lifetime(self) -> float:
        """In seconds."""
        return self.team.sign_in_hours * 3600

    @property
    def _folder(self) -> Path:
        return self.workspace.root / FOLDER

    def _id(self, cookie: str) -> str:
        """It depends on the provider and the secret, so a change of either ends every sign-in."""
        signed = f"{self.team.server_metadata_url} {cookie}"
        return hmac.new(self.team.cookie_secret.encode(), signed.encode(), "sha256").hexdigest()

    def _remove_expired(self) -> None:
        for path in self._folder.iterdir():
            with suppress(FileNotFoundError):
                if path.stat().st_mtime + self.lifetime < time.time():
                    path.unlink()
