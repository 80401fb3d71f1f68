"""Pickers for the country and the time zone, by name. Each writes into a dict of rules as text."""

from functools import partial

import streamlit as st

from ridelens.data import countries
from ridelens.data.rules import Rules
from ridelens.ui import controls


def country(picked: dict[str, str], key: str) -> None:
    """A country with one time zone brings it along, unless another zone was picked."""
    names, now = countries.names(), picked.get("country", "").partition("-")[0]

    def store(code: str | None) -> None:
        if picked.get("timezone", "") in ("", countries.only_zone(now)):
            picked["timezone"] = countries.only_zone(code or "")
        picked["country"] = code or ""

    widget = partial(
        st.selectbox,
        "Country",
        list(dict.fromkeys(filter(None, [*names, now]))),
        None,
        lambda code: names.get(code, code),
        placeholder="Choose yours",
        help="It says which days are public holidays, and which are the weekend.",
    )
    controls.bound(widget, f"country-{key}", now or None, store)


def region(picked: dict[str, str], key: str) -> None:
    now = picked.get("country", "")
    whole = now.partition("-")[0]
    names = countries.regions(whole) if whole else {}
    widget = partial(
        st.selectbox,
        "Region",
        list(dict.fromkeys([*names, *([now] if now != whole else [])])),
        None,
        lambda code: names.get(code, code),
        placeholder="The whole country",
        help="For a state or province that has public holidays of its own.",
        disabled=not names,
    )
    controls.bound(
        widget,
        f"region-{key}",
        now if now != whole else None,
        lambda code: picked.update(country=code or whole),
    )


def time_zone(picked: dict[str, str], key: str) -> None:
    """The country's zones come first."""
    spec, now = Rules.specs()["timezone"], picked.get("timezone", "")
    zones = [*countries.zones(picked.get("country", "")), *countries.all_zones(), now]
    widget = partial(
        st.selectbox,
        spec.label,
        list(dict.fromkeys(filter(None, zones))),
        None,
        lambda zone: zone.replace("_", " "),
        placeholder="Not set",
        help=spec.help,
    )
    controls.bound(
        widget, f"zone-{key}", now or None, lambda zone: picked.update(timezone=zone or "")
    )
