"""Files in, stored tables out."""

if __name__ != "ridelens.data":
    raise ImportError(f"Import ridelens.data, not {__name__}: a module has one import name.")
