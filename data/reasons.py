"""Why a row is set aside. These texts are stored, and appear in the `funnel` table."""

OVERFLOWING = "more cells than the header"
CAPTION = "total or heading row"
NO_START = "no readable start"
NOT_TRAVEL = "not a ride"
NEGATIVE = "negative number of riders"
REPEAT = "repeats another row"
OVERLAP = "already in another file"
OUTDATED = "mended in a later file"
VOIDED = "taken back"
LONE_EXIT = "exit without an entry"
NO_ORIGIN = "no origin"
ENDS_EARLY = "ends before it starts"
TOO_SHORT = "too short"
EXCLUDED = "excluded fare type"

EXPLANATIONS = {
    OVERFLOWING: "Its cells have shifted, often because a name holds the separator.",
    CAPTION: "A row of totals, or the header once more.",
    NO_START: "Its start is empty, or is not a date and time.",
    NOT_TRAVEL: "A top-up, a sale, a void or a row with no riders.",
    NEGATIVE: "Its number of riders is below zero.",
    REPEAT: "The same card or ride id, with every other cell the same too.",
    OVERLAP: "Two files overlap, and the ride is counted in the first.",
    OUTDATED: "A later file has the same ride, changed or more exact, and it is counted there.",
    VOIDED: "A void of the same card follows it.",
    LONE_EXIT: "No entry of that card comes just before it, within the longest ride.",
    NO_ORIGIN: "It has no boarding station.",
    ENDS_EARLY: "Its end lies before its start.",
    TOO_SHORT: "It lasts less than the shortest ride.",
    EXCLUDED: "Its fare type is one that you set aside.",
}
"""In the order in which they are tested. A row gets the first that applies."""
