def feed() -> None:
    """Append a recording to a file at its own pace, as a sensor would."""
