"""ridelens: a dashboard of travel patterns for transit planners."""

import sys
from pathlib import Path

from ridelens.checkout import CheckoutFinder

APP = Path(__file__).with_name("app.py")

# In a checkout app.py, analytics/, data/ and pages/ lie beside this package; installed, inside it.
if not APP.exists():
    APP = APP.parent.with_name("app.py")
    sys.meta_path.insert(0, CheckoutFinder(APP.parent))
