"""Repair lines that fail a check, by trying their next likeliest readings in order."""

import heapq
import math
from collections.abc import Callable, Iterator, Sequence
from itertools import islice

import numpy as np

from glifo.recognition.decoding.draft import Draft

Check = Callable[[str], object]
"""Takes a line's text without its indent, and returns whether it is right. Raising ValueError means no."""

MAX_READINGS = 2000
LEAST_REPAIR_ODDS = 1e-5  # a check digit passes one wrong reading in ten, so far-fetched readings would pass by luck
RIVAL_ODDS = 1e-3  # once a reading has passed, those this much less likely no longer move a confidence

_Changes = dict[int, int]
"""Places, and the option that each takes instead of its choice."""


def repair(draft: Draft, lines: Sequence[range], check: Check) -> None:
    """Give the lines, joined by line ends, the likeliest reading that passes. If none does, they are suspect."""
    places = [place for line in lines for place in line]
    pieces = [draft.pieces(line) for line in lines]
    passing: list[tuple[float, _Changes]] = []
    readings = _readings(draft, places)
    for odds, changes in islice(readings, MAX_READINGS):
        if passing and odds < passing[0][0] * RIVAL_ODDS:
            readings = iter(())
            break
        if _passes(check, "\n".join(_text(draft, *line, changes) for line in zip(lines, pieces, strict=True))):
            passing.append((odds, changes))
    draft.passed |= dict.fromkeys(lines, bool(passing))
    if not passing:
        draft.suspect[places] = True
        return
    if next(readings, None) is None:  # every rival was tried
        _believe(draft, places, passing)
    for place, option in passing[0][1].items():
        draft.repaired[place], draft.choices[place] = int(draft.choices[place]), option


def _readings(draft: Draft, places: list[int]) -> Iterator[tuple[float, _Changes]]:
    """Every reading down to LEAST_REPAIR_ODDS, the likeliest first, with its odds against the present one."""
    beliefs, choices = draft.beliefs[places], draft.choices[places]
    rows = np.arange(len(places))
    costs = np.maximum(beliefs[rows, choices, None] - beliefs, 0)
    costs[rows, choices] = np.inf
    limit = -math.log(LEAST_REPAIR_ODDS)
    swaps = sorted((float(costs[row, option]), places[row], int(option)) for row, option in np.argwhere(costs < limit))
    yield 1.0, {}
    # Each set of swaps leads to two others: its last swap is followed, or else replaced, by the next dearer one.
    heap: list[tuple[float, tuple[int, ...]]] = [(swaps[0][0], (0,))] if swaps else []
    while heap and heap[0][0] < limit:
        cost, chosen = heapq.heappop(heap)
        changes = {swaps[index][1]: swaps[index][2] for index in chosen}
        if distinct := len(changes) == len(chosen):
            yield math.exp(-cost), changes
        if (following := chosen[-1] + 1) < len(swaps):
            extended = cost + swaps[following][0]
            heapq.heappush(heap, (extended - swaps[chosen[-1]][0], (*chosen[:-1], following)))
            if distinct:
                heapq.heappush(heap, (extended, (*chosen, following)))


def _text(draft: Draft, line: range, pieces: list[str], changes: _Changes) -> str:
    pieces = pieces.copy()
    for place in changes.keys() & line:
        pieces[place - line.start] = " " * draft.gaps[place] + draft.options[changes[place]]
    return "".join(pieces).strip(" ")


def _passes(check: Check, text: str) -> bool:
    try:
        return bool(check(text))
    except ValueError:
        return False


def _believe(draft: Draft, places: list[int], passing: list[tuple[float, _Changes]]) -> None:
    """Share belief among the readings that pass, and leave a little to those that were too unlikely to try."""
    shares = np.exp(draft.beliefs[places]) * RIVAL_ODDS * passing[0][0]
    for odds, changes in passing:
        shares[np.arange(len(places)), [changes.get(place, draft.choices[place]) for place in places]] += odds
    with np.errstate(divide="ignore"):
        draft.beliefs[places] = np.log(shares / shares.sum(axis=1, keepdims=True))
