"""Mix a model's lessons with the rehearsal, and say what each text in them is to teach."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from glifo.arrays import Floats
from glifo.blocks import UNKNOWN
from glifo.recognition.alphabets import SHAPES
from glifo.recognition.lesson import Lesson, Strip
from glifo.recognition.model import NOTHING, load
from glifo.synthesis.examples.rows import UNTAUGHT
from glifo.synthesis.randomness import Random
from glifo.teaching.lessons import covering, groups, pieces, shown_by
from glifo.teaching.recipes.alphabet import Alphabet, priors
from glifo.teaching.recipes.augmentation import augment_strip, shuffled_lines
from glifo.teaching.recipes.rehearsal import rehearsal
from glifo.teaching.strips import features_of

REHEARSAL_SHARE = 0.2
FULL_LESSON = 12  # characters: with fewer, as in a single correction, pages get less of a say
SHUFFLED_SHARE = 0.5  # of the examples from pages are their glyphs in another order
COLUMNS_A_GLYPH = 24  # a strip with little text takes as long to learn as one with so much
SAMPLE_A_CLASS = 4
# Above this probability an untaught character resembles a taught one, and is ignored rather than taught as unknown.
LOOK_ALIKE = 0.03
RENAMED = 0.5  # above this, the lesson renames that shape, so its rehearsal examples are dropped


@dataclass(frozen=True, eq=False)
class Curriculum:
    strips: list[Strip]
    """In random order."""
    classes: dict[str, int]
    """For every text in the lessons and the rehearsal."""
    sample: list[Strip]
    """A few examples of each taught text."""
    priors: Floats
    """What is added to each output after training."""


def plan(lessons: Sequence[Lesson], alphabet: Alphabet, count: int, rng: Random) -> Curriculum:
    """About `count` glyphs. Each typeface gets an equal share, and so do all pages together."""
    strips, sample, share = [], [], (1 - REHEARSAL_SHARE) / max(len(groups(lessons)), 1)
    for group in groups(lessons):
        if own := [strip for lesson in group for strip in lesson.strips]:
            is_pages = group[0].kind == "page"
            say = np.clip(len(shown_by(group)) / FULL_LESSON, 1 / 4, 1) if is_pages else 1
            strips += _take(_varied(own, SHUFFLED_SHARE * is_pages, rng), count * share * say)
            arrays = rng.arrays()
            some = [piece for strip in covering(own, SAMPLE_A_CLASS, arrays) for piece in pieces(strip)]
            sample += covering(some, SAMPLE_A_CLASS, arrays)
    likeness = _likeness(sample, alphabet)
    renamed = [text for text, chance in likeness.items() if chance > RENAMED]
    for strip in _take(_varied(rehearsal(), 0, rng), count * REHEARSAL_SHARE):
        strips.append(replace(strip, unsure=strip.unsure | np.isin(strip.texts, renamed)))
    rng.shuffle(strips)

    # A text outside the alphabet is unknown, unless a taught glyph looks like it.
    texts = {text for strip in (*strips, *sample) for text in strip.texts.tolist()} | shown_by(lessons)
    unknown = alphabet.classes[UNKNOWN]
    strangers = {text: unknown if likeness.get(text, 0) < LOOK_ALIKE else UNTAUGHT for text in texts}
    return Curriculum(strips, strangers | alphabet.classes, sample, priors(alphabet, lessons))


def _varied(strips: Sequence[Strip], reset_share: float, rng: Random) -> Iterator[Strip]:
    """Each strip as it is, and then worn copies without end."""
    others, owed = shuffled_lines(strips, rng), 0.0
    is_first = True
    while True:
        for strip in rng.sample(strips, len(strips)):
            yield strip if is_first else augment_strip(strip, rng)
            owed += strip.width * reset_share / (1 - reset_share)
            while owed > 0:
                yield (other := augment_strip(next(others), rng))
                owed -= other.width
        is_first = False


def _take(strips: Iterator[Strip], count: float) -> list[Strip]:
    taken = []
    while count > 0:
        taken.append(strip := next(strips))
        count -= max(len(strip.texts), strip.width / COLUMNS_A_GLYPH)
    return taken


def _likeness(sample: list[Strip], alphabet: Alphabet) -> dict[str, float]:
    """For each built-in character, the highest chance that the built-in model reads another taught text as it."""
    if not sample:
        return {}
    base, whole = load("print"), Strip.joined(sample)
    features, names = features_of(sample, base.locator), base.locator.names
    outputs, likeness = np.array(base.alphabet[: names.output_size]), np.zeros(names.output_size)
    for text in set(whole.texts[whole.legible].tolist()).intersection(alphabet.texts):
        chances = names.predict(features[whole.legible & (whole.texts == text)]).mean(axis=0)
        likeness = np.maximum(likeness, chances * (outputs != SHAPES.get(text, text)))
    by_shape = dict(zip(outputs.tolist(), likeness.tolist(), strict=True)) | {NOTHING: 0}
    return by_shape | {twin: by_shape.get(shape, 0) for twin, shape in SHAPES.items()}
