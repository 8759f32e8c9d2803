"""How delimited text divides into rows and fields. The core's one tokenizer does the dividing."""

from __future__ import annotations

from streamsort._core import Quotes, Tokenizer
from streamsort.base.frozen import Frozen

USUAL_SEPARATORS = (b"\t", b",", b";", b"|")


class Dialect(Frozen):
    def __init__(
        self, separators: bytes, terminator: bytes = b"\n", quotes: Quotes = Quotes.DOUBLED
    ) -> None:
        self.separators = separators  # a field ends at any of them; with none, a row is one field
        self.terminator = terminator
        self.quotes = quotes

    @property
    def has_quotes(self) -> bool:
        return self.quotes in (Quotes.DOUBLED, Quotes.BACKSLASHED)

    def tokenizer(self) -> Tokenizer:
        return Tokenizer(self.separators, self.terminator, self.quotes)
