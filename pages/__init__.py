"""One file a page."""

if __name__ != "ridelens.pages":
    raise ImportError(f"Import ridelens.pages, not {__name__}: a module has one import name.")
