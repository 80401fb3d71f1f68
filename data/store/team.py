"""Who may use a shared dashboard. docs/team.md describes the file."""

import ipaddress
from collections.abc import Mapping
from typing import Any, Literal

from ridelens.data.errors import InputError

FILE_NAME = "secrets.toml"
AUTH_KEYS = ("redirect_uri", "cookie_secret", "client_id", "client_secret", "server_metadata_url")
LEAST_SECRET = 32

Role = Literal["editor", "viewer"]


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


def check(secrets: Mapping[str, Any]) -> None:
    """Refuse a set-up that would let in nobody, or everybody who has an account anywhere."""
    auth, team = secrets.get("auth", {}), secrets.get("ridelens", {})
    if lacking := [key for key in AUTH_KEYS if not auth.get(key)]:
        raise InputError(
            f"The sign-in is not set up: [auth] in {FILE_NAME} lacks {', '.join(lacking)}."
        )
    if len(auth["cookie_secret"]) < LEAST_SECRET:
        raise InputError(f"The cookie_secret must be {LEAST_SECRET} or more random characters.")
    lists = [team.get(name, []) for name in ("editors", "viewers")]
    if not any(lists) or not all(
        isinstance(names, list) and all("@" in str(n) for n in names) for names in lists
    ):
        raise InputError(
            f"[ridelens] in {FILE_NAME} needs `editors` or `viewers`: a list of addresses or @domains."
        )


def role(team: Mapping[str, Any], user: Mapping[str, Any]) -> Role | None:
    email = str(user.get("email") or "").lower()
    if "@" not in email[1:] or str(user.get("email_verified", True)).lower() != "true":
        return None
    own = {email, "@" + email.rpartition("@")[2]}
    if own & {name.lower() for name in team.get("editors", [])}:
        return "editor"
    return "viewer" if own & {name.lower() for name in team.get("viewers", [])} else None
