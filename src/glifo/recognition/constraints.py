"""What the user knows of the text beforehand: its characters, a pattern, a check."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from glifo.arrays import Floats, Mask
from glifo.charsets import parse_charset
from glifo.document import UNKNOWN
from glifo.errors import UsageError
from glifo.numerics import log_softmax
from glifo.recognition.automata import Automaton, automaton_of
from glifo.recognition.checks import Check, repair
from glifo.recognition.draft import Draft, are_glyphs
from glifo.recognition.mrz import LETTER_ODDS, find_zones
from glifo.recognition.patterns import SPACE_DROPPED, fit_pattern

# Prior odds, against an allowed character, of what else a place may hold.
BREACH = 1e-3  # a character that the constraints forbid
STRAY_PUNCTUATION = 1e-2  # forbidden punctuation, which is dropped: low enough that a likely | is still read as 1
SPARE_PUNCTUATION = 1e-4  # allowed punctuation for which a pattern has no room

PLAUSIBLE = 0.01  # a place is blanked or dropped only if the ink gives that this much, or a pattern leaves no choice
FAINTEST = 1e-13  # the least belief in an allowed glyph, so that a pattern can always take it
LAST_RESORT = 1e-18  # the belief that plain ink is to be dropped


@dataclass(frozen=True)
class Constraints:
    characters: frozenset[str] | None = None
    pattern: Automaton | None = None
    check: Check | Literal["mrz"] | None = None

    @classmethod
    def of(cls, charset: str | None, pattern: str | None, check: Check | str | None) -> "Constraints":
        """From the forms that users write."""
        if isinstance(check, str) and check != "mrz":
            raise UsageError(f"no check is named {check}; pass mrz, or from Python a function of a line's text")
        characters = None if charset is None else frozenset(parse_charset(charset))
        automaton = None if pattern is None else automaton_of(pattern)
        return cls(characters, automaton, "mrz" if isinstance(check, str) else check)

    def allowed(self, alphabet: tuple[str, ...]) -> Mask:
        """The classes that may appear somewhere. Blank ones always may."""
        glyphs = are_glyphs(alphabet)
        allowed = np.array([all(map(self._allows, text)) for text in alphabet]) & glyphs
        if not allowed.any():
            raise UsageError("the model knows no character that the charset and pattern allow; check them, or -m")
        return np.asarray(allowed | ~glyphs)

    def apply(self, free: Draft) -> Draft:
        """The likeliest reading that fits, and beliefs that weigh both the ink and the constraints."""
        ink, beliefs = _weigh(free, self.allowed(free.options))
        draft = replace(free, options=(*free.options, ""), beliefs=beliefs, choices=beliefs.argmax(axis=1))
        if self.pattern:
            for line in draft.lines:
                fit_pattern(draft, line, self.pattern)
        if self.check == "mrz":
            _check_zones(draft)
        elif callable(self.check):
            for line in draft.lines:
                if "".join(draft.pieces(line)).strip():
                    repair(draft, [line], _both(self.pattern, self.check))
        return replace(draft, beliefs=_admit_breaches(draft.beliefs, ink, free))

    def _allows(self, character: str) -> bool:
        in_charset = self.characters is None or character in self.characters or character == " "
        return in_charset and (self.pattern is None or self.pattern.positions(character) > 0)


def _weigh(free: Draft, allowed: Mask) -> tuple[Floats, Floats]:
    """Place × option, with a last option that drops the place: the ink's probabilities, and the beliefs."""
    glyphs = are_glyphs(free.options)
    marks = glyphs & np.array([text != UNKNOWN and not any(map(str.isalnum, text)) for text in free.options])
    ink = np.exp(free.beliefs, dtype=np.float64)
    blank, punctuation = ink @ ~glyphs, ink @ marks
    weights = np.maximum(ink, FAINTEST) * allowed
    weights[np.ix_(blank < PLAUSIBLE, ~glyphs)] = 0
    dropped = ink @ (marks * np.where(allowed, SPARE_PUNCTUATION, STRAY_PUNCTUATION)) * (punctuation > 0.5)
    dropped += blank * (blank >= PLAUSIBLE) * np.exp(-SPACE_DROPPED) + LAST_RESORT
    with np.errstate(divide="ignore"):
        beliefs = log_softmax(np.log(np.column_stack([weights, dropped])))
    return np.column_stack([ink, blank + ink @ (marks & ~allowed)]), beliefs


def _admit_breaches(beliefs: Floats, ink: Floats, free: Draft) -> Floats:
    """Pages break rules too. The less the ink is like an option, the more of its belief goes to what the ink says."""
    surplus = np.maximum(ink[:, :-1].max(axis=1, keepdims=True) - ink, 0)
    kept = np.exp(beliefs) * ink / (ink + BREACH * surplus)
    kept[np.arange(len(kept)), free.choices] += np.maximum(1 - kept.sum(axis=1), 0)
    with np.errstate(divide="ignore"):
        return np.asarray(np.log(kept))


def _check_zones(draft: Draft) -> None:
    for zone in find_zones(["".join(draft.pieces(line)) for line in draft.lines]):
        lines = draft.lines[zone.first : zone.first + len(zone.patterns)]
        for line in lines[zone.checked]:
            draft.beliefs[line] += np.log(LETTER_ODDS) * np.array([text.isalpha() for text in draft.options])
        for line, pattern in zip(lines, zone.patterns, strict=True):
            fit_pattern(draft, line, automaton_of(pattern))
        repair(draft, lines[zone.checked], _both(automaton_of("\n".join(zone.patterns[zone.checked])), zone.check))


def _both(pattern: Automaton | None, check: Check) -> Check:
    return check if pattern is None else lambda text: pattern.matches(text) and check(text)
