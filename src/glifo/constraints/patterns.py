"""The likeliest reading of a line that a regular expression matches: Viterbi's algorithm over its automaton.

A *cost* is a natural logarithm of odds against the likeliest choice at the same step.
"""

import heapq
import math
from collections import defaultdict
from functools import lru_cache
from operator import attrgetter, itemgetter
from typing import NamedTuple

import numpy as np

from glifo.arrays import Ints
from glifo.constraints.automata import DEAD, START, Automaton
from glifo.numerics import log_softmax
from glifo.recognition.decoding.draft import Draft

SPACE_DROPPED = 2.0  # spaces have no ink, so a pattern overrules them more easily than it does a glyph
SPACE_ADDED = 6.0
RIVALS_WITHIN = 9.0  # a reading this much costlier than the best no longer moves a confidence
BUDGETS = (12.0, 50.0, 200.0, math.inf)  # most lines fit at once, and a small budget leaves few paths to follow
MAX_STATES = 128  # kept at each step; only patterns that branch far more than real ones reach it

_COST = attrgetter("cost")


class _Slot(NamedTuple):
    """A place, or one space before it, and what it may add to the line."""

    place: int
    is_gap: bool
    texts: tuple[str, ...]
    costs: list[float]


class _Edge(NamedTuple):
    before: int
    choice: int
    after: int
    cost: float


def fit_pattern(draft: Draft, line: range, automaton: Automaton) -> None:
    """Make the line match. One that has too few glyphs to match stays as it is, and is suspect."""
    texts, kinds = _kinds(draft.options, automaton)
    part = slice(line.start, line.stop)
    costs = draft.beliefs[part].max(axis=1, keepdims=True) - draft.beliefs[part]
    kind_costs = np.stack([costs[:, kinds == kind].min(axis=1) for kind in range(len(texts))], axis=1)
    steps = _steps(draft, line, texts, kind_costs.tolist(), automaton)
    for budget in BUDGETS:
        layers, ends = _forward(steps, automaton, budget)
        if min(ends.values(), default=math.inf) + RIVALS_WITHIN <= budget:
            break
    if not ends:
        draft.suspect[part] = True
        return

    draft.gaps[part], state, taken_kinds = 0, START, []
    through = [[math.inf] * len(texts) for _ in line]  # the cost of the best line with each kind at each place
    for step, edges in zip(steps, _backward(steps, layers, ends), strict=True):
        taken = min((edge for edge in edges if edge.before == state), key=_COST)
        state = taken.after
        if step.is_gap:
            draft.gaps[step.place] += len(step.texts[taken.choice])
            continue
        taken_kinds.append([taken.choice])
        for edge in sorted(edges, key=_COST, reverse=True):
            through[step.place - line.start][edge.choice] = edge.cost
    within_kind = costs - np.nan_to_num(kind_costs, posinf=0)[:, kinds]
    draft.beliefs[part] = log_softmax(-(np.array(through)[:, kinds] + within_kind))
    draft.choices[part] = np.where(kinds == taken_kinds, costs, np.inf).argmin(axis=1)


@lru_cache(16)
def _kinds(options: tuple[str, ...], automaton: Automaton) -> tuple[tuple[str, ...], Ints]:
    """Options that the automaton cannot tell apart are one kind: a text of each kind, and the kind of each option."""
    signatures = [tuple(map(automaton.positions, text)) for text in options]
    examples = dict(zip(signatures, options, strict=True))
    numbers = {signature: number for number, signature in enumerate(examples)}
    return tuple(examples.values()), np.array([numbers[signature] for signature in signatures])


def _steps(
    draft: Draft, line: range, texts: tuple[str, ...], costs: list[list[float]], automaton: Automaton
) -> list[_Slot]:
    steps = []
    for place, row in zip(line, costs, strict=True):
        if automaton.positions(" "):
            spaces = [[0, SPACE_DROPPED]] * draft.gaps[place] or [[SPACE_ADDED, 0]]
            steps += [_Slot(place, True, (" ", ""), space) for space in spaces]
        steps.append(_Slot(place, False, texts, row))
    return steps


def _forward(steps: list[_Slot], automaton: Automaton, budget: float) -> tuple[list[list[_Edge]], dict[int, float]]:
    """Each step's edges, with the least cost up to and including each, and the accepting states with theirs."""
    states, layers = {START: 0.0}, []
    for step in steps:
        edges = [
            _Edge(before, choice, after, spent + cost)
            for choice, cost in enumerate(step.costs)
            if cost < budget
            for before, spent in states.items()
            if spent + cost < budget and (after := automaton.step(before, step.texts[choice])) != DEAD
        ]
        states = {edge.after: edge.cost for edge in sorted(edges, key=_COST, reverse=True)}
        if len(states) > MAX_STATES:
            states = dict(heapq.nsmallest(MAX_STATES, states.items(), key=itemgetter(1)))
        layers.append(edges)
    return layers, {state: spent for state, spent in states.items() if automaton.accepts(state)}


def _backward(steps: list[_Slot], layers: list[list[_Edge]], ends: dict[int, float]) -> list[list[_Edge]]:
    """The edges that lead to an accepting state, each with the cost of the best whole line through it."""
    remaining, whole = dict.fromkeys(ends, 0.0), []
    for step, edges in zip(reversed(steps), reversed(layers), strict=True):
        alive = [edge for edge in edges if edge.after in remaining]
        whole.append([_Edge(*edge[:3], edge.cost + remaining[edge.after]) for edge in alive])
        earlier: dict[int, float] = defaultdict(lambda: math.inf)
        for edge in alive:
            earlier[edge.before] = min(earlier[edge.before], step.costs[edge.choice] + remaining[edge.after])
        remaining = earlier
    return whole[::-1]
