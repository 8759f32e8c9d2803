"""A file for each key. Its name holds the key, and nothing that could lead to another folder."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby
from operator import attrgetter
from urllib.parse import quote_from_bytes

from streamsort._core import Block, Tag
from streamsort.base.errors import RecordError, option, quoted

_LONGEST_NAME = 255  # bytes, on every common file system


def files_by_key(
    blocks: Iterable[Block], tag: Tag, titles: Sequence[str], suffix: str
) -> Iterator[tuple[str, Iterable[Block]]]:
    """Each file's name and rows. The blocks are sorted by their tags."""
    groups = (group for block in blocks for group in tag.groups_in(block))
    for _, parts in groupby(groups, attrgetter("key")):
        first = next(parts)
        name = _name_for(titles, first.spellings, suffix)
        yield name, chain([first.rows], (part.rows for part in parts))  # noqa: B031


def _name_for(titles: Sequence[str], spellings: Sequence[bytes], suffix: str) -> str:
    name = ",".join(
        f"{quote_from_bytes(os.fsencode(title), '')}={quote_from_bytes(spelling, '')}"
        for title, spelling in zip(titles, spellings, strict=True)
    )
    # Such a name would be hidden, or taken for an option.
    name = re.sub("^[._-]", lambda found: f"%{ord(found[0]):02X}", name) + suffix
    if len(name) > _LONGEST_NAME:
        raise RecordError(
            f"the file for the key {quoted(b','.join(spellings), 60)} would have a name of "
            f"{len(name)} bytes, and the limit is {_LONGEST_NAME}; give {option('split-by')} a "
            "column with shorter values"
        )
    return name
