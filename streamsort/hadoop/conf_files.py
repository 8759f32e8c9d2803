"""Hadoop's configuration files, as -conf names them."""

from __future__ import annotations

import os
from collections.abc import Iterable

from streamsort.base.errors import UsageError, quoted, reporting
from streamsort.hadoop.globs import local_path
from streamsort.hadoop.properties import Properties

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any
    from xml.etree.ElementTree import Element


def read_into(properties: Properties, paths: Iterable[str]) -> None:
    """A later file wins, except over a property that is marked as final."""
    final = Properties()  # unlike a set, it knows a property by its old name too
    for path in map(local_path, paths):
        if not os.path.exists(path):
            properties.ignored.append(f"Hadoop ignores -conf {quoted(path)}, which does not exist")
            continue
        for entry in _parsed(path).iter("property"):
            name, value = _field(entry, "name").strip(), _field(entry, "value")
            if name and value and name not in final:
                properties[name] = value
                if _field(entry, "final").strip() == "true":
                    final[name] = value


def _parsed(path: str) -> Element:
    from xml.etree import ElementInclude, ElementTree

    def included(href: str, *_: Any, **__: Any) -> Any:
        """A file that may be absent has a fallback, which is as good as always empty."""
        return _parsed(href) if os.path.exists(href) else ElementTree.Element("configuration")

    try:
        with reporting(f"read {quoted(path)}"):
            root = ElementTree.parse(path).getroot()
        ElementInclude.include(root, included, base_url=path)  # type: ignore[arg-type]
    except (SyntaxError, ValueError, RecursionError) as error:
        raise UsageError(
            f"{quoted(path)} is not a configuration in XML and UTF-8: {error}"
        ) from None
    return root


def _field(entry: Element, name: str) -> str:
    return entry.findtext(name) or entry.get(name, "")
