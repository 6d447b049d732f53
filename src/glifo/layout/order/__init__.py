"""Cut a page into columns and panes, in reading order. Lengths are in cap heights.

Text is read row by row, which keeps a label with its value and a table's cells together, unless the two sides of a
gutter show that they have nothing to do with each other.
"""

from collections.abc import Iterator

import numpy as np

from glifo.arrays import Floats, Ints
from glifo.layout.order.gutters import FEWEST_GUTTER_ROWS, Gutter, find_gutters
from glifo.layout.order.sides import MAJORITY, NARROWEST_COLUMN, Side, are_independent
from glifo.layout.rows import row_numbers
from glifo.layout.survey import Survey
from glifo.numerics import differences, distinct, quantile, run_starts

SECTION_GAP = 3.2  # from a column's last row to a page number or the next heading
HEADING = 1.25  # the size of one that ends the columns above it, against the text's
BALANCED = 12  # the most that those columns may end above it
STRAY_INDENT = 2
NEAREST_COLUMN_SHARE = 0.3  # the share of a side's rows that its nearest column has text in, at least


def find_columns(survey: Survey, chosen: Ints) -> Iterator[Ints]:
    """These phrases, in groups that are each read row by row."""
    phrases = survey.phrases
    rows = row_numbers(phrases, chosen)
    order = np.lexsort((phrases.lefts[chosen], rows))
    chosen, rows = chosen[order], rows[order]
    lefts, cap_height = phrases.lefts[chosen], quantile(phrases.cap_heights[chosen], 0.5)
    gutters = find_gutters(lefts, phrases.rights[chosen], rows, cap_height)
    cut, parts = np.zeros(rows[-1] + 1, bool), np.zeros(len(chosen), int)
    for gutter in gutters:
        if cut[gutter.start : gutter.stop].any():  # it may be found again, within its own part
            continue
        first, stop = np.searchsorted(rows, [gutter.start, gutter.stop])
        for section in _sections(survey, chosen[first:stop], rows[first:stop], gutter, cap_height):
            own = slice(*np.searchsorted(rows, [section.start, section.stop]))
            if are_independent(*_sides(survey, chosen[own], rows[own], section, gutters)):
                cut[section.start : section.stop] = True
                # Four parts follow each other: above, left, right and below.
                parts[own] += 1 + (lefts[own] > gutter.x)
                parts[own.stop :] += 3
    if not cut.any():
        yield chosen
        return
    for part in distinct(parts):
        yield from find_columns(survey, chosen[parts == part])


def _sides(survey: Survey, chosen: Ints, rows: Ints, gutter: Gutter, gutters: list[Gutter]) -> Iterator[Side]:
    """Each side's nearest column ends at the first gutter that has text before it in many rows, not just an icon."""
    least = MAJORITY * (gutter.stop - gutter.start)
    walls = [each.x for each in gutters if min(each.stop, gutter.stop) - max(each.start, gutter.start) > least]
    lefts, rights = survey.phrases.lefts[chosen], survey.phrases.rights[chosen]
    for sign, distances in ((-1, gutter.x - rights), (1, lefts - gutter.x)):
        own = (lefts > gutter.x) == (sign > 0)
        members, own_rows, distances = chosen[own], rows[own], distances[own]
        reach = quantile(np.minimum.reduceat(distances, run_starts(own_rows)), NEAREST_COLUMN_SHARE) if own.any() else 0
        near = distances < min((far for wall in walls if (far := sign * (wall - gutter.x)) > reach), default=np.inf)
        yield Side(survey, members, members[near], own_rows[near])


def _sections(survey: Survey, chosen: Ints, rows: Ints, gutter: Gutter, cap_height: float) -> Iterator[Gutter]:
    """The gutter between the headings, running heads, menu bars and page numbers that it happens to pass."""
    phrases, starts = survey.phrases, run_starts(rows)
    is_right, middles = phrases.lefts[chosen] > gutter.x, phrases.middles[chosen[starts]] / cap_height
    margins = np.minimum.reduceat(np.where(is_right, phrases.lefts[chosen], np.inf), starts) / cap_height
    ends = np.maximum.reduceat(np.where(is_right, -np.inf, phrases.rights[chosen]), starts) / cap_height
    has_right, steps = np.isfinite(margins), differences(middles, np.inf)

    is_heading = ~has_right & (phrases.cap_heights[chosen[starts]] > HEADING * cap_height) & (steps > SECTION_GAP)
    is_heading &= middles - np.maximum.accumulate(np.where(has_right, middles, -np.inf)) < BALANCED
    is_heading &= quantile(ends, 0.6) - phrases.lefts[chosen].min() / cap_height > NARROWEST_COLUMN  # not a sidebar's
    headings = np.flatnonzero(is_heading).tolist()
    for start, stop in zip([0, *(each + 1 for each in headings)], [*headings, len(starts)], strict=True):
        if np.count_nonzero(has_right[start:stop]) >= FEWEST_GUTTER_ROWS:
            body = _body(ends[start:stop], margins[start:stop], steps[start:stop])
            yield gutter._replace(start=gutter.start + start + body.start, stop=gutter.start + start + body.stop)


def _body(ends: Floats, margins: Floats, steps: Floats) -> range:
    """All but the first and last rows that belong to neither side. The gutter lies from `ends` to `margins`."""
    is_astray = margins > quantile(margins[np.isfinite(margins)], 0.25) + STRAY_INDENT
    first, last = 0, len(ends) - 1

    def is_foreign(row: int, step: float, others: slice) -> bool:
        narrows = margins[row] - ends[row] < (margins[others].min() - ends[others].max()) / 2  # as a menu bar does
        return bool(narrows or (step > SECTION_GAP and is_astray[row]))

    while last - first > FEWEST_GUTTER_ROWS and is_foreign(first, steps[first + 1], slice(first + 1, last)):
        first += 1
    while last - first > FEWEST_GUTTER_ROWS and is_foreign(last, steps[last], slice(first, last)):
        last -= 1
    return range(first, last + 1)
