"""Text that can be pasted into cmd.exe, PowerShell and POSIX shells alike."""

import os
import re
import shlex

UNQUOTABLE = re.compile(r'["“”„$`%!\\]')
"""What one of the shells still acts on between double quotes."""


def quoted(argument: str) -> str:
    """One argument, in double quotes if it needs them. What is `UNQUOTABLE` has no spelling that
    all shells share, and gets that of this computer's."""
    if re.fullmatch(r"\w[\w=:./+-]*", argument):
        return argument
    if os.name != "nt" and UNQUOTABLE.search(argument):
        return shlex.quote(argument)
    return '"' + argument.replace('"', '\\"') + '"'
