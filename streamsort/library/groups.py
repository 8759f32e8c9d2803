"""`streamsort.grouped`."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterable, Iterator
from itertools import groupby
from typing import Any, Generic, Self, TypeVar, overload

from streamsort.engine.budget import DEFAULT_MEMORY
from streamsort.library import objects
from streamsort.library.objects import Folder, Item

Key = TypeVar("Key")


class Groups(Generic[Key, Item]):
    """It is no generator, since to drop one would cut short a group that is still being read."""

    def __init__(
        self, items: Generator[Item, None, None], key: Callable[[Item], Any] | None
    ) -> None:
        self._items = items
        self._groups: Iterator[tuple[Any, Iterator[Item]]] = groupby(items, key)

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> tuple[Key, Iterator[Item]]:
        return next(self._groups)

    def close(self) -> None:
        """Free the memory and the temporary files."""
        self._items.close()
        self._groups = iter(())


@overload
def grouped(
    iterable: Iterable[Item],
    *,
    key: Callable[[Item], Key],
    reverse: bool = False,
    buffer_size: int | str = ...,
    temp_dir: Folder = None,
) -> Groups[Key, Item]: ...


@overload
def grouped(
    iterable: Iterable[Item],
    *,
    key: None = None,
    reverse: bool = False,
    buffer_size: int | str = ...,
    temp_dir: Folder = None,
) -> Groups[Item, Item]: ...


def grouped(
    iterable: Iterable[Item],
    *,
    key: Callable[[Item], Any] | None = None,
    reverse: bool = False,
    buffer_size: int | str = DEFAULT_MEMORY,
    temp_dir: Folder = None,
) -> Groups[Any, Item]:
    """Sort the items, and yield each key with an iterator of its items, as `groupby` does.

    A group may be larger than memory. It can be read only until the next group is asked for.

    >>> [(size, list(words)) for size, words in grouped(["fig", "pear", "yam"], key=len)]
    [(3, ['fig', 'yam']), (4, ['pear'])]
    """
    items = objects.sorted(
        iterable, key=key, reverse=reverse, buffer_size=buffer_size, temp_dir=temp_dir
    )
    return Groups(items, key)
