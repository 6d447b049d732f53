"""What an evaluation finds. Evaluations of parts add up to that of the whole."""

import math
from collections import Counter
from dataclasses import dataclass, field
from operator import add
from typing import Any, NamedTuple

from glifo.arrays import Pixels

MAX_MISTAKES = 1000  # kept with their pictures; any more are only counted
Z_95 = 1.959964


class Mistake(NamedTuple):
    source: str
    place: str
    truth: str
    """Empty where a glyph was read that is not there."""
    read: str
    """Empty where a glyph was missed."""
    confidence: float | None
    picture: Pixels | None
    """Grey or RGB, as a person would look at it."""


class PageCounts(NamedTuple):
    pages: int = 0
    exact_pages: int = 0
    lines: int = 0
    exact_lines: int = 0
    layout_total: int = 0
    """Characters with spaces, indents and line ends."""
    layout_errors: int = 0


@dataclass(frozen=True, eq=False)
class Evaluation:
    readings: Counter[tuple[str, str]] = field(default_factory=Counter)
    """How often each true text was read as each text. An empty text is a glyph that was added or missed."""
    mistakes: tuple[Mistake, ...] = ()
    pages: PageCounts = field(default_factory=PageCounts)

    def __add__(self, other: "Evaluation") -> "Evaluation":
        mistakes = (self.mistakes + other.mistakes)[:MAX_MISTAKES]
        return Evaluation(self.readings + other.readings, mistakes, PageCounts(*map(add, self.pages, other.pages)))

    @property
    def total(self) -> int:
        return sum(count for (truth, _), count in self.readings.items() if truth)

    @property
    def confusions(self) -> list[tuple[str, str, int]]:
        """Truth, reading and count, the commonest first."""
        wrong = [(truth, read, count) for (truth, read), count in self.readings.items() if truth != read]
        return sorted(wrong, key=lambda confusion: (-confusion[2], confusion))

    @property
    def errors(self) -> int:
        return sum(count for _, _, count in self.confusions)

    @property
    def error_rate(self) -> float:
        """At most 1, though added glyphs can make more errors than there are true glyphs."""
        return min(self.errors / max(self.total, 1), 1.0)

    @property
    def layout_error_rate(self) -> float:
        return min(self.pages.layout_errors / max(self.pages.layout_total, 1), 1.0)

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95 % interval for the error rate, which stays sound when there are few errors or none."""
        rate, total = self.error_rate, max(self.total, 1)
        pull = Z_95**2 / total
        middle, reach = rate + pull / 2, math.sqrt(pull * rate * (1 - rate) + pull**2 / 4)
        return max((middle - reach) / (1 + pull), 0.0), min((middle + reach) / (1 + pull), 1.0)

    def as_json(self) -> dict[str, Any]:
        confusions = [{"truth": truth, "read": read, "count": count} for truth, read, count in self.confusions]
        pages = self.pages._asdict() | {"layout_error_rate": self.layout_error_rate} if self.pages.pages else {}
        counts = {"errors": self.errors, "total": self.total, "error_rate": self.error_rate}
        return counts | {"interval": list(self.interval), **pages, "confusions": confusions}
