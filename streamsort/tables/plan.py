"""A question as a plan for the shuffle: its columns become a key, and its aggregates a combiner."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator

from streamsort import _core
from streamsort._core import Aggregation, BadRecord, Block, GroupFold, Rank, RowEncoder
from streamsort.base.errors import RecordError
from streamsort.pipeline.chunks import Chunk
from streamsort.pipeline.encoding import ChunkEncoder
from streamsort.pipeline.plan import Aggregates, Method, Plan, Ranking
from streamsort.records.order import Order
from streamsort.tables import wording
from streamsort.tables.conditions import native_condition
from streamsort.tables.layout import Layout
from streamsort.tables.question import Name, Question
from streamsort.tables.results import Results
from streamsort.tables.rows import Rows
from streamsort.tables.survey import Survey


class TablePlan(Plan):
    """`layout` is that of the first file. Later ones differ only in where their cells are."""

    def __init__(
        self,
        question: Question,
        layout: Layout,
        of_words: Collection[Name],
        results: Results | None,
        *,
        method: Method,
        unique: bool,
        ranking: Ranking | None,
        skips_bad_rows: bool,
    ) -> None:
        self._question = question
        self._is_json = layout.format == "jsonl"
        self._skips_bad_rows = skips_bad_rows
        self._columns = [
            question.native_column(column, question.names.index(column.name), self._is_json)
            for column in question.columns
        ]
        tested = self._columns[len(self._columns) - len(question.conditions) :]
        self._conditions = [
            native_condition(condition, column, question)
            for condition, column in zip(question.conditions, tested, strict=True)
        ]
        self._aggregation = self._native_aggregation() if results else None
        is_ranked = ranking is not None and ranking.rank is not Rank.NONE
        self.survey = Survey(question, self._is_json, is_ranked, of_words)
        combiner = None
        if self._aggregation and results:
            combiner = _Aggregates(self._aggregation, results, ranking)
        super().__init__(
            layout.rows_format(),
            Order(),
            method=method,
            unique=unique,
            combiner=combiner,
            ranking=ranking,
        )

    @property
    def key_field_count(self) -> int:
        return len(self._question.keys)

    @property
    def refuses_disorder(self) -> bool:
        return True

    @property
    def merges_as_it_reads(self) -> bool:
        """For -u, the spellings of a number must be set apart, and in sorted files they tie."""
        return super().merges_as_it_reads and not self.unique

    def sorting_encoder(self) -> ChunkEncoder:
        return self._row_encoder(self.survey, self._aggregation, is_unique=self.unique)

    def ranking_encoder(self) -> ChunkEncoder:
        group_size = self.ranking.fields if self.ranking else None
        return self._row_encoder(self.survey, group_size=group_size, is_unique=self.unique)

    def checking_encoder(self) -> ChunkEncoder:
        return self._row_encoder(None)

    def order_checker(self) -> ChunkEncoder:
        """For -c, to which a comment may be anywhere."""
        return self._row_encoder(self.survey, is_unique=self.unique, keeps_comments=False)

    def _row_encoder(
        self,
        survey: Survey | None,
        aggregation: Aggregation | None = None,
        group_size: int | None = None,
        is_unique: bool = False,
        keeps_comments: bool = True,
    ) -> ChunkEncoder:
        native = RowEncoder(
            self._columns,
            self.key_field_count,
            self._conditions,
            survey.watched if survey else [],
            aggregation,
            group_size,
            is_unique,
            self._skips_bad_rows,
            keeps_comments,
        )
        return _RowEncoder(native, self._question, survey)

    def _native_aggregation(self) -> Aggregation:
        question = self._question
        index_of = {column: i for i, column in enumerate(question.arguments, len(question.keys))}
        calls = [
            _core.Call(
                call.aggregate,
                index_of[call.column] if call.column else None,
                call.percent.encode(),
            )
            for call in question.calls
        ]
        return Aggregation(self._columns, len(question.keys), calls)


class _RowEncoder(ChunkEncoder):
    def __init__(self, native: RowEncoder, question: Question, survey: Survey | None) -> None:
        self._native = native
        self._question = question
        self._survey = survey

    def pieces(self, chunk: Chunk, block_size: int) -> Iterator[tuple[Block, int]]:
        assert isinstance(chunk, Rows)
        start = 0
        while start < len(chunk.data):
            rest, arrival = chunk.data[start:], chunk.arrival + start
            try:
                block, used, findings = self._native.encode(chunk.reader, rest, arrival, block_size)
            except BadRecord as error:
                problem, _, _, offset = error.args
                raise RecordError(f"{chunk.place(start + offset)}: {problem}") from None
            if self._survey:
                self._survey.add(findings, chunk, start)
            yield block, start + used
            if bad := findings.fatal_row:
                raise RecordError(wording.fatal_row(self._question, bad, chunk, start + bad.offset))
            start += used


class _Aggregates(Aggregates):
    def __init__(self, native: Aggregation, results: Results, ranking: Ranking | None) -> None:
        self.absorber = self._native = native
        self._results = results
        self._ranking = ranking

    def results(self, blocks: Iterable[Block], block_size: int) -> Iterator[Block]:
        ranking = self._ranking
        group_size, rank = (ranking.fields, ranking.rank) if ranking else (None, Rank.NONE)
        fold = GroupFold(self._native, self._results.writer(), group_size, rank, block_size)
        for block in blocks:
            yield from fold.feed(block)
        yield from fold.finish()
