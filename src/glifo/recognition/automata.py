"""Regular expressions as automata that take one character at a time.

Python parses the expression, so it means what it means to `re`. Each character test in it is a *position*, as in
Glushkov's construction. A state is the set of positions just matched, held as the bits of a number, and only the
states that a page leads to are ever made. So no expression can explode, and none backtracks.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache, reduce
from operator import or_
from re import _compiler, _parser  # type: ignore[attr-defined]
from typing import Any, NamedTuple

from glifo.errors import UsageError

MAX_PATTERN_LENGTH = 2000
MAX_PARTS = 5000  # with every repeat written out
STEPS_REMEMBERED = 1 << 14

START, DEAD = 1, 0

_CHARACTER_TESTS = {"LITERAL", "NOT_LITERAL", "ANY", "IN"}
_LINE_ENDS = {"AT_BEGINNING", "AT_BEGINNING_STRING", "AT_END", "AT_END_STRING"}


class _Part(NamedTuple):
    """The positions at which a part of the expression may begin and end, and whether it may be empty."""

    first: int = 0
    last: int = 0
    optional: bool = True


class Automaton:
    """Accepts the texts that a regular expression matches in full."""

    def __init__(self, pattern: str) -> None:
        if not 0 < len(pattern) <= MAX_PATTERN_LENGTH:
            raise UsageError(f"a pattern must have 1 to {MAX_PATTERN_LENGTH} characters")
        self._followers = [0]  # for each position, those that may come next; position 0 is the start
        self._tests: dict[tuple[str, int], tuple[re.Pattern[str], int]] = {}  # with the positions that use each
        self._parts = 0
        try:
            tree = _parser.parse(unicodedata.normalize("NFC", pattern))
            self._accepting = self._join(_Part(START, START, False), self._sequence(tree, tree.state.flags)).last
        except (re.error, OverflowError, RecursionError) as cause:
            raise UsageError(f"the pattern is no usable regular expression: {cause}") from cause
        self.positions = lru_cache(STEPS_REMEMBERED)(self._positions)
        self.step = lru_cache(STEPS_REMEMBERED)(self._step)

    def accepts(self, state: int) -> bool:
        return bool(state & self._accepting)

    def matches(self, text: str) -> bool:
        return self.accepts(reduce(self.step, text, START))

    def _positions(self, character: str) -> int:
        """Those whose test the character passes."""
        return sum(positions for test, positions in self._tests.values() if test.match(character))

    def _step(self, state: int, text: str) -> int:
        for character in text:
            state = reduce(or_, (self._followers[position] for position in _bits(state)), 0) & self.positions(character)
        return state

    def _sequence(self, nodes: Any, flags: int) -> _Part:
        self._parts += 1 + len(nodes)
        if self._parts > 2 * MAX_PARTS:
            raise UsageError(f"the pattern repeats too much: written out, it has over {MAX_PARTS} parts; use * or +")
        return reduce(self._join, (self._part(kind, value, flags) for kind, value in nodes), _Part())

    def _part(self, kind: Any, value: Any, flags: int) -> _Part:
        if kind.name in _CHARACTER_TESTS:
            return self._position((kind, value), flags)
        if kind.name == "SUBPATTERN":
            _, added, removed, nodes = value
            return self._sequence(nodes, (flags | added) & ~removed)
        if kind.name == "BRANCH":
            firsts, lasts, optionals = zip(*(self._sequence(nodes, flags) for nodes in value[1]), strict=True)
            return _Part(sum(firsts), sum(lasts), any(optionals))
        if kind.name in ("MAX_REPEAT", "MIN_REPEAT"):
            least, most, nodes = value
            return self._repeat(least, most, nodes, flags)
        if kind.name == "AT" and value.name in _LINE_ENDS:
            return _Part()
        raise UsageError("the pattern may not hold back-references, look-arounds, \\b or possessive repeats")

    def _position(self, node: Any, flags: int) -> _Part:
        position = 1 << len(self._followers)
        self._followers.append(0)
        if (key := (repr(node), flags)) not in self._tests:
            self._tests[key] = _compiler.compile(_parser.SubPattern(_parser.State(), [node]), flags), 0
        test, positions = self._tests[key]
        self._tests[key] = test, positions | position
        return _Part(position, position, False)

    def _repeat(self, least: int, most: int, nodes: Any, flags: int) -> _Part:
        rest = _Part()
        if most == _parser.MAXREPEAT:
            loop = self._sequence(nodes, flags)
            rest = self._join(loop, loop)._replace(optional=True)
        else:
            for _ in range(most - least):
                rest = self._join(self._sequence(nodes, flags), rest)._replace(optional=True)
        for _ in range(least):
            rest = self._join(self._sequence(nodes, flags), rest)
        return rest

    def _join(self, left: _Part, right: _Part) -> _Part:
        for position in _bits(left.last):
            self._followers[position] |= right.first
        return _Part(
            left.first | right.first * left.optional,
            right.last | left.last * right.optional,
            left.optional and right.optional,
        )


@lru_cache(16)
def automaton_of(pattern: str) -> Automaton:
    return Automaton(pattern)


def _bits(number: int) -> Iterator[int]:
    while number:
        position = number.bit_length() - 1
        yield position
        number ^= 1 << position
