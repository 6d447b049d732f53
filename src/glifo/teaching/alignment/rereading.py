"""Study pages again with a model that has learnt from them, until their transcripts fit."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import PurePath

from numpy.random import Generator

from glifo.errors import InputError
from glifo.recognition.lesson import Lesson
from glifo.recognition.model import Model
from glifo.recognition.windows import Geometry
from glifo.teaching.alignment.study import Study, study
from glifo.teaching.progress import Note, Progress, Step
from glifo.teaching.sources import Sources
from glifo.teaching.transcripts import Page

READINGS = 4
TARGET_FIT = 0.97  # stop once this share of the characters aligns; the rest are typing errors
SMALL_CORPUS = 1000  # up to so many characters, all must fit: one line out of step spoils a symbol, and a pass is cheap
WORTH_ANOTHER = 0.005  # a reading must make this much more of them fit than the one before
LEAST_FIT = 0.55  # below this share, the transcript is taken to belong to another picture
SHORT_TRANSCRIPT = 100  # characters: a line's picture, of which a collection may have a few bad ones


def lessons_of_pages(
    sources: Sources,
    reader: Model,
    judge: Model,
    learn: Callable[[Sequence[Lesson]], Model],
    rng: Generator,
    progress: Progress,
) -> list[Lesson]:
    """A lesson for each page. `learn` makes a better reader from the lessons so far."""
    best: list[Study] = []
    for reading in range(1, READINGS + 1):
        studies = list(study(_counted(sources, reading, progress), reader, judge, rng))
        gain = _fit(studies) - _fit(best)
        best = studies if gain > 0 or not best else best
        useful = [each for each in best if _belongs(each)] or [each for each in best if any(map(str.strip, each.texts))]
        enough = TARGET_FIT if sum(each.tokens for each in best) > SMALL_CORPUS else 1
        if _fit(best) >= enough or gain < WORTH_ANOTHER or reading == READINGS or not useful:
            break
        reader = learn([_lesson(each, judge) for each in useful])
    _report(best, progress)
    return [_lesson(each, judge) for each in best if _belongs(each)]


def _lesson(page: Study, model: Model) -> Lesson:
    lesson = Lesson(PurePath(page.name).name, "page", key=page.key, pairs=page.pairs, has_margins=page.has_margins)
    if isinstance(model.geometry, Geometry):
        return replace(lesson, strips=page.strips)
    return replace(lesson, texts=page.texts, windows=page.windows)


def _counted(sources: Sources, reading: int, progress: Progress) -> Iterator[Page]:
    stage = "reading the pages" + " again" * (reading > 1)
    for done, page in enumerate(sources.pages()):
        progress(Step(stage, done, max(done + 1, len(sources.transcribed))))
        yield page


def _fit(studies: Sequence[Study]) -> float:
    return sum(each.fitting for each in studies) / max(sum(each.tokens for each in studies), 1)


def _belongs(page: Study) -> bool:
    return page.fitting > LEAST_FIT * page.tokens


def _report(studies: Sequence[Study], progress: Progress) -> None:
    strays = [each for each in studies if not _belongs(each)]
    for stray in strays:
        problem = f"{stray.name}: only {stray.fitting} of its {stray.tokens} characters fit the picture"
        if 2 * len(strays) > len(studies) or (stray.tokens > SHORT_TRANSCRIPT and stray.lines > 1):
            raise InputError(f"{problem}; check that it is the transcript of this page")
        progress(Note(f"{problem}, so it is left out", warning=True))
    for each in filter(_belongs, studies):
        for misfit in each.misfits:
            progress(Note(f"{misfit}; left out", warning=True))
