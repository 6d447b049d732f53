"""What was typed over a part of a text, and where that part is if the text has changed since."""

import re
from dataclasses import dataclass

from rapidfuzz.distance import Postfix, Prefix

from glifo.errors import UsageError
from glifo.proofreading.comparing import corresponding

MAX_TEXT_LENGTH = 100_000  # a dense listing has 8,000 characters a page
_WORD = re.compile(r"\S+\s*|\s+")


@dataclass(frozen=True)
class Edit:
    before: str
    """The whole text, as the person saw it."""
    start: int
    end: int
    typed: str

    def __post_init__(self) -> None:
        if not 0 <= self.start <= self.end <= len(self.before):
            raise UsageError("an edit must lie within its text")
        if max(len(self.before), len(self.before) - (self.end - self.start) + len(self.typed)) > MAX_TEXT_LENGTH:
            raise UsageError(f"a page holds at most {MAX_TEXT_LENGTH:,} characters")

    def since(self, earlier: "Edit") -> "Edit":
        """What this one adds to an earlier edit of the same text."""
        was, now = (each.before[: each.start] + each.typed + each.before[each.end :] for each in (earlier, self))
        head = min(Prefix.similarity(was, now), max(earlier.start + len(earlier.typed), self.start))
        tail = Postfix.similarity(was[head:], now[head:])
        return Edit(was, head, len(was) - tail, now[head : len(now) - tail])

    def place_in(self, text: str) -> tuple[int, int]:
        """The start and end in a later text. What was inserted at either lies outside them."""
        if text == self.before:
            return self.start, self.end
        parts = list(corresponding(_WORD.findall(self.before), _WORD.findall(text)))

        def moved(position: int) -> list[int]:
            inside = [min(new.start + position - old.start, new.stop) for old, new in parts if position in old]
            return inside + [new.stop for old, new in parts if position == old.stop]

        starts, ends = moved(self.start), moved(self.end)
        return max(starts), max(*starts, min(ends))
