"""Gives one result for each key of key/value records, from a built-in combiner or a user's."""

from __future__ import annotations

from collections.abc import Iterable

from streamsort._core import Aggregate, Block
from streamsort.engine.combining import UserCombiner, combining_for
from streamsort.engine.keying import Keying
from streamsort.engine.resources import Resources
from streamsort.engine.sorting import sort
from streamsort.sources.rows import Request, Rows, Stage

TYPE_CHECKING = False
if TYPE_CHECKING:
    from streamsort.base.plugins import CombineFunction


class Combine(Stage):
    def __init__(
        self,
        input: Rows,
        keying: Keying,
        combiner: Aggregate | CombineFunction | str,
        is_partial: bool,
        sorts: bool,
    ) -> None:
        """A string is a shell command. Unless it `sorts`, only neighbours are combined."""
        super().__init__(input)
        self._keying = keying
        self._combiner = combiner
        self._is_partial = is_partial
        self._sorts = sorts

    def frames(self, request: Request, resources: Resources) -> Iterable[Block]:
        room = self.room_in(resources, request)
        combining = combining_for(
            self._runnable(), self._keying, room, self._is_partial, self._sorts
        )
        blocks = super().frames(request.replace(combining=combining), combining.for_the_sort)
        if self._sorts:
            blocks = sort(blocks, combining.for_the_sort, combining)
        return combining.finish(blocks, request.ranking)

    def _runnable(self) -> Aggregate | UserCombiner:
        combiner, format = self._combiner, self._keying.format
        if isinstance(combiner, str):
            from streamsort.engine.command_combiner import CommandCombiner

            return CommandCombiner(combiner, format, is_live=not self._sorts)
        if callable(combiner):
            from streamsort.engine.function_combiner import FunctionCombiner

            return FunctionCombiner(combiner, format)
        return combiner
