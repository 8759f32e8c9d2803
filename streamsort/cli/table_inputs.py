"""The filter's input as a table. Each file has its own layout, and they must go together."""

from __future__ import annotations

from collections.abc import Iterator

from streamsort.base.errors import RecordError, quoted
from streamsort.cli.arguments import Arguments
from streamsort.cli.inputs import Inputs, Paths, label, temporary_folder
from streamsort.cli.openings import Openings, Start
from streamsort.pipeline.chunks import Chunk
from streamsort.pipeline.stats import Stats
from streamsort.sources.opening import Opening
from streamsort.sources.preamble import Preamble
from streamsort.system.reading import InputFile
from streamsort.tables.kinds import fitted
from streamsort.tables.layout import DelimitedLayout, Layout
from streamsort.tables.names import listed
from streamsort.tables.question import Name, Question
from streamsort.tables.recognition import Hints, Recognition
from streamsort.tables.rows import read_rows


class TableInputs(Inputs):
    def __init__(
        self, arguments: Arguments, paths: Paths, question: Question, hints: Hints, stats: Stats
    ) -> None:
        super().__init__(arguments, paths, stats)
        self.preamble = Preamble(temporary_folder(arguments))
        self._openings = Openings(self, self._opening_of, self._start_of)
        self._hints = hints
        self._recognition = Recognition(hints, question.names)
        self._only_filters = not arguments.among(("by", "combine", "limit"))
        self._bytes_of_rows = 0
        self._latest: Layout | None = None
        # These three are known once `look_at_first_rows` has found a table.
        self.first: Layout | None = None
        self.question = question
        self.of_words: set[Name] = set()

    def look_at_first_rows(self) -> None:
        """Make the guesses on which the plan depends."""
        if (opening := self._openings.sample()) is not None:
            path = self.paths[self._openings.first]
            self.first = self._latest = self._recognition.layout_of(opening, path)
            self.question, self.of_words = fitted(self.question, self.first, opening)

    def _opening_of(self, file: InputFile) -> Opening:
        file.refuse_wide_text(has_nuls=self._hints.separator == b"\0")
        opening = Opening(file.read_into, label(file.path))
        file.look_for_overlong_line(opening.terminator)
        return opening

    def _start_of(self, opening: Opening, path: str) -> Start | None:
        top = self._recognition.top_of(opening)
        if not self._recognition.has_table(top):
            return None
        line = opening.line_at(top.first_row)
        if self._recognition.has_header and self._recognition.is_delimited(opening, path):
            return line, top.first_row + len(line)
        return b"", top.start

    def _chunks(self, index: int, size: int) -> Iterator[Chunk]:
        with self._openings.taken(index) as opened:
            if opened:
                yield from self._read(opened[1], index, size)

    def _read(self, opening: Opening, index: int, size: int) -> Iterator[Chunk]:
        # A merge reads its files at once, so there each must stand alone.
        earlier = self.first if self._merging else self._latest
        layout = self._recognition.layout_of(opening, self.paths[index], earlier)
        # Without a sort, rows are written before the later files are opened.
        is_late = self._only_filters and index > self._openings.first
        if not (self.question.calls or is_late):
            self.preamble.add(opening, layout.start)
        if not (layout.format and self.first):
            return
        self._require_agreement(self.first, layout)
        if self._merging and isinstance(layout, DelimitedLayout):
            layout.quoting = layout.quoting.copy()
        self._latest = layout
        for rows in read_rows(opening, layout, self.question.names, index, size):
            rows.arrival = self._bytes_of_rows
            self._bytes_of_rows += len(rows.data)
            yield rows

    def _require_agreement(self, first: Layout, layout: Layout) -> None:
        keeps_rows = not self.question.calls
        both_delimited = isinstance(first, DelimitedLayout) and isinstance(layout, DelimitedLayout)
        if layout.format != first.format and (keeps_rows or not both_delimited):
            raise RecordError(
                f"{layout.source} is {layout.format}, and {first.source} is {first.format}; if "
                "they are alike, say which they are with --format"
            )
        if keeps_rows and layout.terminator != first.terminator:
            raise _cannot_mix(first, layout, "another line end")
        if isinstance(first, DelimitedLayout) and isinstance(layout, DelimitedLayout):
            if keeps_rows:
                _require_same_rows(first, layout)
            else:
                self._require_same_numbered_columns(first, layout)

    def _require_same_numbered_columns(self, first: Layout, layout: DelimitedLayout) -> None:
        for name in self.question.names:
            if name.is_number and layout.header:
                title, expected = layout.title_of(name), first.title_of(name)
                if title.strip().casefold() != expected.strip().casefold():
                    raise RecordError(
                        f"{layout.header_place}: column {name.text} is {quoted(title)}, but it is "
                        f"{quoted(expected)} in {first.source}; name the column instead"
                    )


def _require_same_rows(first: DelimitedLayout, layout: DelimitedLayout) -> None:
    if layout.names != first.names:
        raise RecordError(
            f"{layout.header_place}: the header {listed(layout.names or ())} differs from "
            f"{listed(first.names or ())} in {first.source}, so their rows cannot be mixed"
        )
    if layout.separator != first.separator:
        raise _cannot_mix(first, layout, "another separator")
    ours, theirs = first.quoting, layout.quoting
    if not (ours.allows(theirs.dialect) or theirs.allows(ours.dialect)):
        raise _cannot_mix(first, layout, "other quotes", "; if not, say which with --quotes")


def _cannot_mix(first: Layout, layout: Layout, what: str, advice: str = "") -> RecordError:
    return RecordError(
        f"{layout.source} has {what} than {first.source}, so their rows cannot be mixed{advice}"
    )
