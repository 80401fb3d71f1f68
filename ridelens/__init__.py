"""ridelens: a dashboard of travel patterns for transit planners."""

from pathlib import Path

APP = Path(__file__).with_name("app.py")

# In a checkout app.py, analytics/, data/ and pages/ lie beside this package; installed, inside it.
if not APP.exists():
    APP = APP.parent.with_name("app.py")
    __path__.append(str(APP.parent))
