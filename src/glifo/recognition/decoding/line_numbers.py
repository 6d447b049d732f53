"""Drop an editor's gutter: a first column of numbers that count up."""

from collections import Counter
from dataclasses import replace

import numpy as np

from glifo.arrays import Array, Ints
from glifo.layout.numbering import NUMBER, count_evenly
from glifo.recognition.decoding.draft import Draft, are_glyphs
from glifo.recognition.evidence import Evidence

SEPARATORS = frozenset("│┃║|:")  # what may stand between the numbers and the text


def without_line_numbers(evidence: Evidence) -> Evidence:
    draft = Draft.of(evidence)
    letters = np.array([text[:1] or " " for text in draft.options])[draft.choices]
    columns = evidence.columns - evidence.columns.min(initial=0)
    texts = [_by_column(letters[line], columns[line]) for line in draft.lines]
    numbers = {index: match for index, text in enumerate(texts) if (match := NUMBER.match(text))}
    counts = [int(match[1]) for match in numbers.values()]
    if not count_evenly(counts) or (len(counts) == 2 < len(texts) and counts[1] - counts[0] != 1):  # any two are even
        return evidence

    if ruling := evidence.ruling:  # a table loses its first column with its heading, if that holds only numbers
        width = ruling.tabs[1]
        if any(texts[index][match.end() : width].strip(" .") for index, match in numbers.items()):
            return evidence
        tabs = tuple(tab - width for tab in ruling.tabs[1:])
        return replace(evidence, ruling=ruling._replace(tabs=tabs)).only(columns >= width)

    edge = Counter(match.end() for match in numbers.values()).most_common(1)[0][0]
    ends = {index: match.end() for index, match in numbers.items()}
    for index in range(min(numbers), max(numbers)):  # a misread number is a word that stays inside the gutter
        ends.setdefault(index, edge if texts[index][edge : edge + 1] in ("", " ", *SEPARATORS) else 0)
    following = {texts[index][end:].lstrip()[:1] for index, end in ends.items()}
    if len(following) == 1 and following <= SEPARATORS:
        ends = {index: texts[index].index(min(following), end) + 1 for index, end in ends.items()}

    kept, is_glyph = np.ones(len(columns), bool), are_glyphs(draft.options)[draft.choices]
    glued = any(texts[index][end : end + 1].strip() for index, end in ends.items())  # as grep -n prints them
    for index, end in ends.items():
        line = draft.lines[index]
        kept[line] = columns[line] >= end
        columns[line] -= end if glued else 0
    # Lines above and below the numbered ones, such as a status bar, must not hold the margin open.
    numbered = np.isin(evidence.rows, [evidence.rows[draft.lines[index].start] for index in ends])
    if (body := columns[kept & is_glyph & numbered]).size:
        columns[numbered] -= body.min() - columns[is_glyph & ~numbered].min(initial=body.min())
    return replace(evidence, columns=columns).only(kept)


def _by_column(letters: Array, columns: Ints) -> str:
    text = np.full(columns.max() + 1, " ")
    text[columns] = letters
    return "".join(text)
