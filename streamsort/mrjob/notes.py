"""What a task's program tells the engine as it ends: where it failed, or where its time went."""

from __future__ import annotations

import marshal
import os
from typing import Any, NamedTuple

_VARIABLE = "STREAMSORT_NOTES"


class Notes(NamedTuple):
    path: str
    wants_times: bool

    def as_variables(self) -> dict[str, str]:
        return {_VARIABLE: f"{self.wants_times:d}{self.path}"}

    @classmethod
    def take_from_environment(cls) -> Notes | None:
        text = os.environ.pop(_VARIABLE, None)
        return cls(text[1:], text[0] == "1") if text else None

    def write(self, **facts: str | float | None) -> None:
        with open(self.path, "wb") as file:
            marshal.dump(facts, file)

    def take(self) -> dict[str, Any]:
        """Nothing, if the program did not use our loops or did not live to tell."""
        try:
            with open(self.path, "rb") as file:
                os.unlink(self.path)
                return dict(marshal.load(file))
        except (FileNotFoundError, EOFError):
            return {}
