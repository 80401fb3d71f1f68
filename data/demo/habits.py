"""Who lives in the made-up city. This table is the truth that the analyses should find."""

from dataclasses import dataclass

WEEKDAYS = (1.0, 1.0, 1.0, 1.0, 0.9, 0.0, 0.0)


@dataclass(frozen=True)
class Habit:
    """An outing from home and back."""

    places: tuple[str, ...]
    week: tuple[float, ...]
    """How likely it is on each day from Monday, as a multiple of `chance`."""
    chance: float
    out: float
    back: float
    """The usual hours of leaving and of setting off home."""
    between_riders: float
    between_days: float
    """Standard deviations of those hours."""
    loyal: bool = True
    """Whether a rider keeps to one of the places."""


@dataclass(frozen=True)
class RiderKind:
    share: float
    fare_type: str
    habit: Habit
    errands: float = 0.05
    """The chance of an outing to anywhere, on a day without the habit."""


OFFICES = ("Central", "Exchange", "Bank Street", "City Hall", "Law Courts", "Tech Park")
SCHOOLS = ("Linden School", "Maple School", "Harbour School")
CARE = ("General Hospital", "Market Square", "Botanic Garden")
SHOPS = ("Riverside Mall", "Old Town", "Museum")
SHIFTS = ("Container Port", "Airport", "Foundry")

KINDS = {
    "commuter": RiderKind(0.33, "Season tickets", Habit(OFFICES, WEEKDAYS, 0.85, 7.8, 17.5, 0.55, 0.14)),
    "pupil": RiderKind(0.13, "Pupils", Habit(SCHOOLS, WEEKDAYS, 0.92, 7.4, 15.2, 0.2, 0.1)),
    "older": RiderKind(
        0.17, "Seniors", Habit(CARE, (1, 1, 1, 1, 1, 0.5, 0.3), 0.45, 10, 13.2, 0.3, 0.55, loyal=False)
    ),
    "shopper": RiderKind(
        0.26,
        "Adults",
        Habit(SHOPS, (0.05, 0.05, 0.05, 0.05, 0.1, 1, 0.75), 0.8, 12, 16.6, 0.5, 0.8, loyal=False),
        errands=0.1,
    ),
    "night worker": RiderKind(
        0.09, "Adults", Habit(SHIFTS, (1, 1, 1, 1, 0.9, 0, 0), 0.8, 21.6, 29.9, 0.35, 0.12)
    ),
    "day centre": RiderKind(
        0.02, "Disabled riders", Habit(("Rose Day Centre",), (1, 0, 1, 0, 1, 0, 0), 0.9, 9.4, 14.5, 0.15, 0.1)
    ),
}  # fmt: skip
