"""Text that can be pasted into cmd.exe, PowerShell and POSIX shells alike."""

import re

UNQUOTABLE = re.compile(r'["“”„$`%!\\]')
"""What one of the shells still acts on between double quotes."""


def quoted(argument: str) -> str:
    """One argument, in double quotes if it needs them. It must hold nothing `UNQUOTABLE`."""
    return argument if re.fullmatch(r"\w[\w=:./+-]*", argument) else f'"{argument}"'
