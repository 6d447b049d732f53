"""What the user knows of the text beforehand: its characters, a pattern, a check."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

import numpy as np

from glifo.arrays import Floats, Ints, Mask
from glifo.blocks import UNKNOWN
from glifo.charsets import parse_charset
from glifo.constraints.automata import Automaton, automaton_of
from glifo.constraints.checks import Check, repair
from glifo.constraints.mrz import LETTER_ODDS, Zone, find_zones
from glifo.constraints.patterns import SPACE_DROPPED, fit_pattern
from glifo.constraints.zones import gather_zones
from glifo.errors import UsageError
from glifo.numerics import log_softmax
from glifo.recognition.decoding.draft import Draft, are_glyphs
from glifo.recognition.evidence import Evidence

# Prior odds, against an allowed character, of what else a place may hold.
BREACH = 1e-3  # a character that the constraints forbid
STRAY_PUNCTUATION = 1e-2  # forbidden punctuation, which is dropped: low enough that a likely | is still read as 1
SPARE_PUNCTUATION = 1e-4  # allowed punctuation for which a pattern has no room

PLAUSIBLE = 0.01  # a place is blanked or dropped only if the ink gives that this much, or a pattern leaves no choice
LEAST_BELIEF = 1e-13  # the least belief in an allowed glyph, so that a pattern can always take it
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
        return _allowed(alphabet, self.characters, self.pattern)

    def regroup(self, blocks: Iterable[Evidence]) -> Iterable[Evidence]:
        """A page's blocks, with lines that are checked together in one block."""
        return gather_zones(list(blocks)) if self.check == "mrz" else blocks

    def apply(self, free: Draft) -> Draft:
        """The likeliest reading that fits, and beliefs that weigh both the ink and the constraints."""
        if self == Constraints(check="mrz") and not _zones(free):
            return free
        allowed = self.allowed(free.options)
        # A forbidden option matters only where the ink shows it, so a small charset makes the arrays small.
        kept = np.union1d(np.flatnonzero(allowed), free.choices)
        ink, beliefs = _weigh(free, allowed, kept)
        options = (*(free.options[option] for option in kept), "")
        draft = replace(free, options=options, beliefs=beliefs, choices=beliefs.argmax(axis=1))
        if self.pattern:
            for line in draft.lines:
                fit_pattern(draft, line, self.pattern)
        if self.check == "mrz":
            _check_zones(draft)
        elif callable(self.check):
            for line in draft.lines:
                if "".join(draft.pieces(line)).strip():
                    repair(draft, [line], _both(self.pattern, self.check))
        return replace(draft, beliefs=_admit_breaches(draft.beliefs, ink, np.searchsorted(kept, free.choices)))


@lru_cache(16)
def _allowed(alphabet: tuple[str, ...], characters: frozenset[str] | None, pattern: Automaton | None) -> Mask:
    def allows(character: str) -> bool:
        in_charset = characters is None or character in characters or character == " "
        return in_charset and (pattern is None or pattern.positions(character) > 0)

    glyphs = are_glyphs(alphabet)
    allowed = np.array([all(map(allows, text)) for text in alphabet]) & glyphs
    if not allowed.any():
        raise UsageError("the model knows no character that the charset and pattern allow; check them, or -m")
    allowed |= ~glyphs
    allowed.flags.writeable = False  # callers share it
    return np.asarray(allowed)


@lru_cache(16)
def _punctuation(options: tuple[str, ...]) -> Ints:
    signs = np.array([text != UNKNOWN and not any(map(str.isalnum, text)) for text in options])
    return np.flatnonzero(signs & are_glyphs(options))


def _weigh(free: Draft, allowed: Mask, kept: Ints) -> tuple[Floats, Floats]:
    """Place × kept option, with a last option that drops the place: the ink's probabilities, and the beliefs."""
    signs, blanks = _punctuation(free.options), ~are_glyphs(free.options)[kept]
    ink, punctuation = (np.exp(free.beliefs.take(options, axis=1), dtype=np.float64) for options in (kept, signs))
    blank = ink @ blanks
    weights = np.maximum(ink, LEAST_BELIEF) * allowed[kept]
    weights[np.ix_(blank < PLAUSIBLE, blanks)] = 0
    odds = np.where(allowed[signs], SPARE_PUNCTUATION, STRAY_PUNCTUATION)
    dropped = punctuation @ odds * (punctuation.sum(axis=1) > 0.5)
    dropped += blank * (blank >= PLAUSIBLE) * np.exp(-SPACE_DROPPED) + LAST_RESORT
    with np.errstate(divide="ignore"):
        beliefs = log_softmax(np.log(np.column_stack([weights, dropped])))
    return np.column_stack([ink, blank + punctuation @ ~allowed[signs]]), beliefs


def _admit_breaches(beliefs: Floats, ink: Floats, free_choices: Ints) -> Floats:
    """Pages break rules too. The less the ink is like an option, the more of its belief goes to what the ink says."""
    surplus = np.maximum(ink[:, :-1].max(axis=1, keepdims=True) - ink, 0)
    kept = np.exp(beliefs) * ink / (ink + BREACH * surplus)
    kept[np.arange(len(kept)), free_choices] += np.maximum(1 - kept.sum(axis=1), 0)
    with np.errstate(divide="ignore"):
        return np.asarray(np.log(kept))


def _zones(draft: Draft) -> list[Zone]:
    return list(find_zones(["".join(draft.pieces(line)) for line in draft.lines]))


def _check_zones(draft: Draft) -> None:
    for zone in _zones(draft):
        lines = draft.lines[zone.first : zone.first + len(zone.patterns)]
        for line in lines[zone.checked]:
            draft.beliefs[line] += np.log(LETTER_ODDS) * np.array([text.isalpha() for text in draft.options])
        for line, pattern in zip(lines, zone.patterns, strict=True):
            fit_pattern(draft, line, automaton_of(pattern))
        repair(draft, lines[zone.checked], _both(automaton_of("\n".join(zone.patterns[zone.checked])), zone.check))


def _both(pattern: Automaton | None, check: Check) -> Check:
    return check if pattern is None else lambda text: pattern.matches(text) and check(text)
