"""Regular expressions as automata that take one character at a time.

Each character test in the expression is a *position*, as in Glushkov's construction. A state is the set of positions
just matched, held as the bits of a number, and only the states that a page leads to are ever made. So no expression
can explode, as it does in libraries that build every state first, and none backtracks.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache, reduce
from operator import or_
from typing import NamedTuple

from glifo.constraints.regex_syntax import Alternation, Expression, Repeat, parse
from glifo.errors import UsageError

MAX_PATTERN_LENGTH = 2000
MAX_PARTS = 5000  # with every repeat written out
STEPS_REMEMBERED = 1 << 14

START, DEAD = 1, 0


class _Fragment(NamedTuple):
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
        self._tests: dict[re.Pattern[str], int] = {}  # with the positions that use each
        self._parts = 0
        try:
            tree = parse(unicodedata.normalize("NFC", pattern))
            self._accepting = self._join(_Fragment(START, START, False), self._part(tree)).last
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
        return sum(positions for test, positions in self._tests.items() if test.match(character))

    def _step(self, state: int, text: str) -> int:
        for character in text:
            state = reduce(or_, (self._followers[position] for position in _bits(state)), 0) & self.positions(character)
        return state

    def _part(self, node: Expression) -> _Fragment:
        self._parts += 1
        if self._parts > 2 * MAX_PARTS:  # groups and repeats count too
            raise UsageError(f"the pattern repeats too much: written out, it has over {MAX_PARTS} parts; use * or +")
        if isinstance(node, Repeat):
            return self._repeat(*node)
        if isinstance(node, Alternation):
            branches = (reduce(self._join, map(self._part, branch), _Fragment()) for branch in node.branches)
            firsts, lasts, optionals = zip(*branches, strict=True)
            return _Fragment(sum(firsts), sum(lasts), any(optionals))
        position = 1 << len(self._followers)
        self._followers.append(0)
        self._tests[node] = self._tests.get(node, 0) | position
        return _Fragment(position, position, False)

    def _repeat(self, node: Expression, least: int, most: int | None) -> _Fragment:
        rest = _Fragment()
        if most is None:
            loop = self._part(node)
            rest = self._join(loop, loop)._replace(optional=True)
        else:
            for _ in range(most - least):
                rest = self._join(self._part(node), rest)._replace(optional=True)
        for _ in range(least):
            rest = self._join(self._part(node), rest)
        return rest

    def _join(self, left: _Fragment, right: _Fragment) -> _Fragment:
        for position in _bits(left.last):
            self._followers[position] |= right.first
        return _Fragment(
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
