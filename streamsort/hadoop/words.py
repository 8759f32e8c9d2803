"""How Hadoop Streaming cuts a command into words. There is no shell."""

from __future__ import annotations

import re

# Only a space separates. A quote groups, ends the word before it, and may be left open.
_WORD = re.compile(r""""([^"]*)"?|'([^']*)'?|([^ "']+)""")


def split_command(command: str) -> list[str]:
    words = (double or single or bare for double, single, bare in _WORD.findall(command))
    return [word for word in words if word]
