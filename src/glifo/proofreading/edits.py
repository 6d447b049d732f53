"""What was typed over a part of a text, and where that part is if the text has changed since."""

from dataclasses import dataclass

from rapidfuzz.distance import Levenshtein

from glifo.errors import UsageError

MAX_TEXT_LENGTH = 100_000  # a dense listing has 8,000 characters a page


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

    def place_in(self, text: str, widely: bool = False) -> tuple[int, int]:
        """The start and end in a later text. What was inserted at either lies outside them, unless `widely`."""
        steps = Levenshtein.opcodes(self.before, text)

        def moved(position: int) -> list[int]:
            places = []
            for step in steps:
                if step.tag == "insert" and step.src_start == position:
                    places += [step.dest_start, step.dest_end]
                elif step.src_start <= position <= step.src_end:
                    places.append(min(step.dest_start + position - step.src_start, step.dest_end))
            return places or [0]

        starts, ends = moved(self.start), moved(self.end)
        return (min(starts), max(ends)) if widely else (max(starts), max(*starts, min(ends)))
