"""Where an output goes: one stream or a folder of parts, each with its heading and its reducer.

It is opened before any input is read, so that a bad one is reported at once.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import partial
from itertools import chain

from streamsort._core import BadRecord
from streamsort.base.errors import quoted, reporting
from streamsort.engine.delivery import Sorted, by_partition, counted, render
from streamsort.engine.resources import Resources
from streamsort.sources.files import Files
from streamsort.sources.heading import Heading
from streamsort.system import standard_streams
from streamsort.system.compression import codec_named_by
from streamsort.system.writing import leads_to_a_program, open_output, open_standard_output, writer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from streamsort.system.descriptors import Write


class NamedParts:
    """For a folder, each file's name and its records."""

    def __init__(self, parts: Iterable[tuple[str, Sorted]]) -> None:
        self.parts = parts


# Takes the records, and what gives their heading once the first of them are ready.
WriteAll = Callable[["Sorted | NamedParts", Callable[[], Heading]], None]


class Destination:
    """With neither a path nor a folder, it is standard output."""

    def __init__(
        self,
        resources: Resources,
        path: str | None = None,
        folder: str | None = None,
        parts: int | None = 1,
        reducer: str | None = None,
        minds_case: bool = False,
        is_command: bool = False,
    ) -> None:
        """With no number of `parts`, they come with their names. `minds_case` is for the suffix
        that asks for compression. Only a command may defer signals, or start a supervisor."""
        self.path = path
        # Whether what a reducer leaves unread might yet fail.
        self.rest_matters: Callable[[], bool] = lambda: True
        self._resources = resources
        self._folder = folder
        self._parts = parts
        self._reducer = reducer
        self._minds_case = minds_case
        self._is_command = is_command

    def is_a_program(self) -> bool:
        return self._reducer is not None or leads_to_a_program(self.path)

    def replaced_input(self, *inputs: Files) -> tuple[Files, int] | None:
        """The input that is also the output, and its index among those files."""
        if self.path is not None:
            for files in inputs:
                if (index := files.index_of(standard_streams.follow(self.path))) is not None:
                    return files, index
        return None

    @contextmanager
    def opened(self, *inputs: Files) -> Iterator[WriteAll]:
        """The output appears when the block ends well."""
        is_live = any(files.is_live for files in inputs) and self._parts == 1
        if self._folder is None:
            with self._open(inputs) as write:
                yield partial(self._write_stream, write, is_live)
            return
        from streamsort.system.folders import output_folder

        is_numbered = self._parts is not None
        with output_folder(self._folder, is_numbered, self._is_command) as staged:
            yield partial(self._write_parts, str(staged), is_live)

    def _open(self, inputs: Sequence[Files]) -> AbstractContextManager[Write]:
        path, temporary_folder = self.path, self._resources.store.folder
        if path is None:
            indexes = (files.index_of(standard_streams.stdout()) for files in inputs)
            return open_standard_output(any(each is not None for each in indexes), temporary_folder)
        codec = codec_named_by(path if self._minds_case else path.lower())
        if replaced := self.replaced_input(*inputs):
            files, index = replaced
            codec = codec or files.codec(index)  # a file sorted in place stays compressed
        return open_output(path, codec, bool(replaced), temporary_folder, self._is_command)

    def _write_parts(
        self,
        staged: str,
        is_live: bool,
        records: Sorted | NamedParts,
        heading: Callable[[], Heading],
    ) -> None:
        from streamsort.system.folders import create_part, part_name

        if not isinstance(records, NamedParts):
            numbered = enumerate(by_partition(records, self._parts or 1))
            records = NamedParts((part_name(number), part) for number, part in numbered)
        for name, part in records.parts:
            shown = quoted(f"{self._folder}/{name}")
            with reporting(f"write {shown}"), create_part(staged, name, shown) as file:
                self._write_stream(writer(file.fileno(), shown), is_live, part, heading)

    def _write_stream(
        self,
        write: Write,
        is_live: bool,
        records: Sorted | NamedParts,
        heading: Callable[[], Heading],
    ) -> None:
        assert not isinstance(records, NamedParts)
        later_batches = counted(render(records), self._resources.stats)
        # Stages are lazy, so only once they have given a piece has the header been read.
        batches = chain([next(later_batches, [])], later_batches)
        top = heading()
        if self._reducer is None:
            for piece in chain([top.byte_order_mark], top.preamble, [top.header]):
                write(piece)
            for pieces in batches:
                write(*pieces)
            return
        from streamsort.system.child import Feed, shell

        def rest_matters() -> bool:
            return self._parts != 1 or self.rest_matters()

        feed = Feed(chain.from_iterable(batches), rest_matters, is_live)
        with shell("reducer", self._reducer, feed) as child:
            for output in _under(top, child.output()):
                write(output)


def _under(top: Heading, output: Iterator[memoryview]) -> Iterable[bytes | memoryview]:
    """A program's output, with the heading on top unless its first row has another width."""
    start, fits = b"", True
    if top.header and top.dialect:
        tokenizer, row = top.dialect.tokenizer(), None
        with suppress(BadRecord):
            for piece in output:
                start += piece
                if row := tokenizer.shape_of_first(start):
                    break
            row = row or tokenizer.shape_of_first(start + top.dialect.terminator)
        fits = not start or (row is not None and row.fields == len(tokenizer.fields(top.header)))
    return chain(chain(top.preamble, [top.header]) if fits else (), [start], output)
