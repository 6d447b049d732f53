"""Every failure that glifo expects. A message is one line: which file, what is wrong, what to do."""

import os


class GlifoError(Exception):
    """The base of glifo's errors; the command line ends with its `exit_code`."""

    exit_code = 1


class UsageError(GlifoError, ValueError):
    """Options or arguments that are wrong, or that contradict each other."""

    exit_code = 2


class ContradictionError(UsageError):
    """Options that contradict the model from which teaching goes on."""


class InputError(GlifoError):
    """A picture, font, sheet, transcript or glyph set that cannot be used."""

    exit_code = 3


class ModelError(GlifoError):
    """A model file that is missing, damaged, too new or no model at all."""

    exit_code = 4


class OutputError(GlifoError):
    """A result that cannot be written, or only by destroying something else."""

    exit_code = 5

    @classmethod
    def of(cls, path: object, cause: OSError) -> "OutputError":
        return cls(f"{path}: cannot be written ({cause.strerror}); choose another place")


class TrainingError(GlifoError):
    """Training that diverged."""

    exit_code = 6


class DoubtError(GlifoError):
    """Doubtful glyphs remain where the caller allowed none."""

    exit_code = 7


class MissingExtraError(GlifoError, ImportError):
    """An optional feature whose packages are not installed."""

    exit_code = 8

    @classmethod
    def of(cls, feature: str, extra: str) -> "MissingExtraError":
        return cls(
            f'{feature} needs more packages: install glifo again with its {extra} extra, as in pip install ".[{extra}]"'
        )


class NotFoundError(GlifoError):
    """`glifo find` found nothing."""

    exit_code = 9


def wants_tracebacks() -> bool:
    return bool(os.environ.get("GLIFO_DEBUG"))


def printable(text: str) -> str:
    """With line ends and a terminal's control codes written as escapes, since names and labels may hold any."""
    return "".join(character if character.isprintable() else repr(character)[1:-1] for character in text)
