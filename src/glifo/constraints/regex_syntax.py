"""The structure of a regular expression in Python's syntax, which `re` does not publish.

`re` itself still judges whether the expression is well formed, and which characters each class or escape stands for.
"""

import re
from functools import reduce
from operator import or_
from typing import NamedTuple

from glifo.errors import UsageError


class Alternation(NamedTuple):
    branches: list[list["Expression"]]
    """Each is a sequence."""


class Repeat(NamedTuple):
    node: "Expression"
    least: int
    most: int | None


Expression = re.Pattern[str] | Alternation | Repeat
"""A compiled pattern tests one character."""

_TOKEN = re.compile(
    r"""
      (?P<comment>   \(\?\# (\\. | [^)])* \) )
    | (?P<flags>     \(\? (?P<on>[a-z]*) (-(?P<off>[a-z]+))? [:)] )
    | (?P<open>      \( (\?P<[^>]*> | (?!\?)) )
    | (?P<close>     \) )
    | (?P<bar>       \| )
    | (?P<anchor>    [$^] | \\[AZz] )
    | (?P<repeat>    ([*+?] | \{ (?=[0-9,]) (?P<least>[0-9]*) (?P<comma>,?) (?P<most>[0-9]*) \}) (?P<mode>[?+]?) )
    | (?P<character> \[ \^? \]? (\\. | [^]])* \]
                   | \\ (x.. | u.{4} | U.{8} | N\{[^}]*\} | 0[0-7]{0,2} | [0-7]{3} | [^1-9bB])
                   | [^\\(] )
    """,
    re.VERBOSE | re.DOTALL,
)
_VERBOSE_BLANK = re.compile(r"([ \t\n\r\v\f]|#(\\.|[^\n])*)*", re.DOTALL)
_SIGNS = {"*": (0, None), "+": (1, None), "?": (0, 1)}


def parse(pattern: str) -> Alternation:
    """Raises `re.error` as `re` does. Anchors are dropped, since a line must match in full."""
    return _group(pattern, 0, re.compile(pattern).flags)[0]


def _group(pattern: str, place: int, flags: int) -> tuple[Alternation, int]:
    """From `place` to the parenthesis that closes the group, and the place after that."""
    branches: list[list[Expression]] = [[]]
    while True:
        if flags & re.VERBOSE and (blank := _VERBOSE_BLANK.match(pattern, place)):
            place = blank.end()
        if place == len(pattern):
            return Alternation(branches), place
        token = _TOKEN.match(pattern, place)
        if token is None or token["mode"] == "+":
            raise UsageError("the pattern may not hold back-references, look-arounds, \\b or possessive repeats")
        place = token.end()
        match token.lastgroup:
            case "character":
                branches[-1].append(re.compile(token[0], flags))
            case "repeat":
                branches[-1].append(Repeat(branches[-1].pop(), *_bounds(token)))
            case "open" | "flags" if not token[0].endswith(")"):  # the whole pattern's flags are known from the start
                group, place = _group(pattern, place, _inner_flags(token, flags))
                branches[-1].append(group)
            case "bar":
                branches.append([])
            case "close":
                return Alternation(branches), place


def _bounds(token: re.Match[str]) -> tuple[int, int | None]:
    if token["least"] is None:
        return _SIGNS[token[0][0]]
    most = token["most"] if token["comma"] else token["least"]
    return int(token["least"] or 0), int(most) if most else None


def _inner_flags(token: re.Match[str], flags: int) -> int:
    on, off = (reduce(or_, (re.RegexFlag[letter.upper()] for letter in token[key] or ""), 0) for key in ("on", "off"))
    if on & (re.ASCII | re.UNICODE):  # each replaces the other
        off |= re.ASCII | re.UNICODE
    return flags & ~int(off) | on
