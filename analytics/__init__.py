"""One folder a method: tables in, tables out."""

if __name__ != "ridelens.analytics":
    raise ImportError(f"Import ridelens.analytics, not {__name__}: a module has one import name.")
