"""Who may use a shared dashboard. docs/team.md describes the file that says so."""

import ipaddress
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal
from urllib.parse import urlsplit

from ridelens.data.errors import InputError

FILE_NAME = "secrets.toml"
AUTH_KEYS = ("redirect_uri", "cookie_secret", "client_id", "client_secret", "server_metadata_url")
TEAM_KEYS = ("editors", "viewers", "sign_in_hours")
CALLBACK = "oauth2callback"
LEAST_SECRET = 32
DEFAULT_HOURS, MOST_HOURS = 12, 720
DEFAULT_PORTS = {"http": 80, "https": 443}

# People can often change these themselves, and no provider says whether it has checked them.
NAME_CLAIMS = {"email", "name", "nickname", "preferred_username", "unique_name", "upn"}
ENTRA_ISSUERS = ("microsoftonline.", "sts.windows.net", "ciamlogin.com", "b2clogin.com")
# With these in place of a tenant's ID, Entra signs in the people of every organisation.
EVERY_ENTRA_TENANT = {"common", "organizations"}

Role = Literal["editor", "viewer"]
Claims = Mapping[str, Any]
"""What the provider's ID token says about a person."""
Entry = str | Mapping[str, str]
"""An address, an @domain, or claims that must all have the given values."""


@dataclass(frozen=True)
class Team:
    """The set-up of a shared dashboard: its address, its provider and its people."""

    redirect_uri: str
    cookie_secret: str = field(repr=False)
    client_id: str
    client_secret: str = field(repr=False)
    server_metadata_url: str
    client_kwargs: Mapping[str, Any] = field(default_factory=dict)
    editors: tuple[Entry, ...] = ()
    viewers: tuple[Entry, ...] = ()
    sign_in_hours: float = DEFAULT_HOURS

    def __post_init__(self) -> None:
        if len(self.cookie_secret) < LEAST_SECRET:
            raise InputError(f"The cookie_secret must be {LEAST_SECRET} or more random characters.")
        if not _is_web_address(self.redirect_uri) or not self.redirect_uri.endswith(f"/{CALLBACK}"):
            raise InputError(
                f"The redirect_uri must look like https://ridelens.example.org/{CALLBACK}."
            )
        if not _is_web_address(self.server_metadata_url):
            raise InputError(
                "The server_metadata_url must be an address that starts with https://."
            )
        if not isinstance(self.client_kwargs, Mapping):
            raise InputError('client_kwargs must be a table, such as { scope = "openid email" }.')
        hours = self.sign_in_hours
        if type(hours) not in (int, float) or not 0 < hours <= MOST_HOURS:
            raise InputError(f"sign_in_hours must be a number above 0 and at most {MOST_HOURS}.")
        if not self.entries:
            raise InputError(f"[ridelens] in {FILE_NAME} needs `editors` or `viewers`.")
        tenant = urlsplit(self.server_metadata_url).path.strip("/").partition("/")[0]
        for entry in self.entries:
            _check_entry(entry, needs_tenant=tenant.lower() in EVERY_ENTRA_TENANT)

    @property
    def entries(self) -> tuple[Entry, ...]:
        return self.editors + self.viewers

    @property
    def host(self) -> str:
        return urlsplit(self.redirect_uri).hostname or ""

    @property
    def origin(self) -> str:
        """The dashboard's scheme, host and port, as a browser writes them."""
        address = urlsplit(self.redirect_uri)
        authority = address.netloc.lower().removesuffix(f":{DEFAULT_PORTS[address.scheme]}")
        return f"{address.scheme}://{authority}"

    @property
    def base_path(self) -> str:
        """The path of the first page. It starts and ends with a slash."""
        return urlsplit(self.redirect_uri).path.removesuffix(CALLBACK)

    @property
    def duration(self) -> str:
        """How long a sign-in lasts, in words."""
        return "1 hour" if self.sign_in_hours == 1 else f"{self.sign_in_hours:g} hours"

    def role(self, claims: Claims) -> Role | None:
        if any(_matches(entry, claims) for entry in self.editors):
            return "editor"
        if any(_matches(entry, claims) for entry in self.viewers):
            return "viewer"
        return None

    def why_no_role(self, claims: Claims) -> list[str]:
        """Sentences that tell a person with no role what stands in the way."""
        reasons = []
        lists_addresses = any(isinstance(entry, str) for entry in self.entries)
        if lists_addresses and (doubt := _doubt_about_address(claims)):
            reasons.append(doubt)
        tables = [entry for entry in self.entries if not isinstance(entry, str)]
        for name in sorted({name for table in tables for name in table} - set(claims)):
            if name in claims.get("_claim_names", ()):
                reasons.append(
                    f"This account has too many {name} for the provider to send. The provider "
                    "must be set to send only those that are assigned to this application."
                )
            else:
                reasons.append(f"The provider sent no “{name}” claim for this account.")
        if lists_addresses and not _doubt_about_address(claims):
            reasons.insert(0, f"Ask whoever runs this dashboard to add {claims['email']}.")
        else:
            reasons.append("Ask whoever runs this dashboard for access, and show them this page.")
        return reasons


def read(path: Path) -> Team:
    """Refuses a set-up that would let in nobody, or people whom it does not mean."""
    try:
        content = tomllib.loads(path.read_text("utf-8"))
    except (OSError, ValueError) as error:
        raise InputError(f"{path} cannot be read: {error}") from error
    auth, people = content.get("auth", {}), content.get("ridelens", {})
    if not isinstance(auth, dict) or not isinstance(people, dict):
        raise InputError(f"{FILE_NAME} needs the sections [auth] and [ridelens].")
    if lacking := [key for key in AUTH_KEYS if not (auth.get(key) and isinstance(auth[key], str))]:
        raise InputError(
            f"The sign-in is not set up: [auth] in {FILE_NAME} lacks {', '.join(lacking)}."
        )
    if unknown := sorted(set(people) - set(TEAM_KEYS)):
        raise InputError(
            f"[ridelens] in {FILE_NAME} has no setting {unknown[0]}. "
            f"Its settings are {', '.join(TEAM_KEYS)}."
        )
    editors, viewers = people.get("editors", []), people.get("viewers", [])
    if not isinstance(editors, list) or not isinstance(viewers, list):
        raise InputError('`editors` and `viewers` must be lists, such as ["@example.org"].')
    return Team(
        **{key: auth[key] for key in AUTH_KEYS},
        client_kwargs=auth.get("client_kwargs", {}),
        editors=tuple(editors),
        viewers=tuple(viewers),
        sign_in_hours=people.get("sign_in_hours", DEFAULT_HOURS),
    )


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


def _is_web_address(text: str) -> bool:
    try:
        address = urlsplit(text)
        return address.scheme in DEFAULT_PORTS and bool(address.hostname) and address.port != 0
    except ValueError:
        return False


def _check_entry(entry: object, *, needs_tenant: bool) -> None:
    if isinstance(entry, str) and "@" in entry:
        return
    values = list(entry.values()) if isinstance(entry, Mapping) else []
    if (
        not isinstance(entry, Mapping)
        or not values
        or not all(isinstance(value, str) and value for value in values)
    ):
        raise InputError(
            f"{entry!r} in `editors` or `viewers` is not an address, an @domain, or a claim such "
            'as { groups = "planners" }.'
        )
    if names := sorted(NAME_CLAIMS & set(entry)):
        raise InputError(
            f"People cannot be matched on {names[0]}, which they may be able to change. "
            "List their address, or match on groups, roles, sub or oid."
        )
    if needs_tenant and "tid" not in entry:
        raise InputError(
            "This server_metadata_url signs in people of every organisation, and each names its "
            f"own groups and roles. Put your tenant's ID in that address, or add tid to {entry!r}."
        )


def _matches(entry: Entry, claims: Claims) -> bool:
    if not isinstance(entry, str):
        return all(_has_value(claims.get(name), value) for name, value in entry.items())
    if _doubt_about_address(claims):
        return False
    address = claims["email"].lower()
    return entry.lower() in (address, "@" + address.rpartition("@")[2])


def _has_value(claim: object, value: str) -> bool:
    return value in claim if isinstance(claim, list) else claim == value


def _doubt_about_address(claims: Claims) -> str | None:
    """Why the token's address cannot be relied on, or None if it can."""
    address = claims.get("email")
    if not isinstance(address, str) or "@" not in address[1:]:
        return (
            "The provider left the e-mail address out of its token. Either this account has none, "
            "or the provider is not set to put the “email” claim in ID tokens."
        )
    for mark in ("email_verified", "xms_edov"):
        if mark in claims and str(claims[mark]).lower() not in ("true", "1"):
            return f"The provider has not verified the address {address} ({mark} is not true)."
    # Entra passes on whatever address an account was given, and says so only if it is asked to.
    if _is_from_entra(claims) and "xms_edov" not in claims:
        return (
            f"Microsoft Entra did not say whether the address {address} is verified. The "
            "application's registration needs the optional claim “xms_edov” in its ID token."
        )
    return None


def _is_from_entra(claims: Claims) -> bool:
    issuer = str(claims.get("iss", ""))
    return "tid" in claims or any(host in issuer for host in ENTRA_ISSUERS)
