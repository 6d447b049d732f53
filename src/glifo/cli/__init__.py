"""The `glifo` command. Each subcommand lives in the module that bears its name."""

import atexit
import contextlib
import io
import os
import sys
import warnings
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import NoReturn, TextIO

import click

from glifo import __version__
from glifo.errors import GlifoError, OutputError, printable, wants_tracebacks

COMMANDS = {"read": "read", "find": "find", "train": "train", "eval": "evaluate", "info": "info", "studio": "studio"}
"""Each subcommand, and the name of its function."""

INTERRUPTED = 130  # what a shell reports for SIGINT
CLOSED_PIPE = 141  # and for SIGPIPE


def say(message: object) -> None:
    """One line on standard error, whatever line ends or escape codes a file's name has brought into it."""
    log(f"glifo: {printable(str(message))}")


def log(line: str) -> None:
    """Work goes on where its log cannot: a closed pipe or a full disk there must not cost a training."""
    try:
        print(line, file=sys.stderr, flush=True)
    except OSError:
        _discard(sys.stderr)


class _Commands(click.Group):
    """Imports only the subcommand that runs, and turns its failures into a line and an exit code."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return getattr(import_module(f"glifo.cli.{cmd_name}"), COMMANDS[cmd_name]) if cmd_name in COMMANDS else None

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _watching_output():  # --help and --version are printed from here
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> None:
        try:
            with _watching_output():
                super().invoke(ctx)
        except GlifoError as error:
            _fail(error, error.exit_code)
        except click.UsageError as error:
            _fail(f"{error.format_message()} See '{(error.ctx or ctx).command_path} --help'.", error.exit_code)
        except KeyboardInterrupt:
            _fail("interrupted", INTERRUPTED)
        except MemoryError:
            _fail("out of memory; try a smaller input or fewer --jobs", GlifoError.exit_code)


@contextlib.contextmanager
def _watching_output() -> Iterator[None]:
    try:
        try:
            yield
        finally:
            if sys.stdout:
                sys.stdout.flush()
    except BrokenPipeError:
        _discard(sys.stdout)
        sys.exit(CLOSED_PIPE)
    except OSError as error:  # a full disk behind a redirection, for one
        _discard(sys.stdout)
        _fail(f"{error.filename or 'output'}: {error.strerror or error}", OutputError.exit_code)


def _fail(message: object, exit_code: int) -> NoReturn:
    if wants_tracebacks():
        sys.excepthook(*sys.exc_info())
    say(message)
    sys.exit(exit_code)


def _discard(stream: TextIO) -> None:
    """Python flushes the stream once more as it ends, and would complain again."""
    with contextlib.suppress(OSError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


@click.group("glifo", cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="glifo", message="%(prog)s %(version)s")
def main() -> None:
    """OCR that you teach: screens and print character for character, new typefaces in seconds, handwritten digits."""
    # Pillow warns of what glifo either refuses in its own words or does not need, such as damaged metadata.
    warnings.filterwarnings("ignore", module=r"PIL\.")
    for name in ("stdin", "stdout", "stderr"):
        if getattr(sys, name) is None:  # closed by the caller, or never opened, as under pythonw
            setattr(sys, name, Path(os.devnull).open("r+", encoding="utf-8"))  # noqa: SIM115
    # Files and pipes get UTF-8 everywhere. A console gets what it can show, and escapes for the rest.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding=None if sys.stdout.isatty() else "utf-8", errors="backslashreplace")


def run() -> None:
    """The installed program. It has the process to itself, and saves time by not unloading its libraries."""
    status = 1

    @atexit.register  # before the commands register theirs, so that it runs after them
    def leave() -> None:
        for stream in filter(None, (sys.stdout, sys.stderr)):
            with contextlib.suppress(OSError, ValueError):
                stream.flush()
        os._exit(status)

    try:
        main()
    except SystemExit as end:
        status = end.code if isinstance(end.code, int) else int(end.code is not None)
        raise
