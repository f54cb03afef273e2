"""Messages and progress on standard error, and data on standard output. Users' text is never markup."""

import io
import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from score2lead.errors import OutputError

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_PLAIN_LINE_SECONDS = 15
_CLOSED_PIPE = 141  # as a shell reports SIGPIPE


def prepare_streams() -> None:
    """What is piped is UTF-8, as from `emit`. A terminal gets escapes for what its own encoding lacks."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding=None if sys.stdout.isatty() else "utf-8", errors="backslashreplace")


def printable(text: object) -> str:
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], str(text))


def say(message: str) -> None:
    print(printable(message), file=sys.stderr, flush=True)  # noqa: T201


def emit(data: bytes) -> None:
    """Straight to the descriptor, since a progress bar takes over `sys.stdout`."""
    try:
        with open(1, "wb", closefd=False) as stream:
            stream.write(data)
    except BrokenPipeError:
        raise SystemExit(_CLOSED_PIPE) from None
    except OSError as error:
        raise OutputError(f"cannot write to standard output: {error.strerror}") from error


def show_table(title: str, headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(*headings, title=Text(printable(title)), title_justify="left", box=box.SIMPLE_HEAD)
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    Console(width=None if sys.stdout.isatty() else 200).print(table)


@contextmanager
def progress(label: str, total: int, shown: bool = True) -> Iterator[Callable[[int, str], None]]:
    """Gives a function to call with the count done and a remark: a bar on a terminal, otherwise a line now and then."""
    if not (shown and sys.stderr.isatty()):
        yield _PlainProgress(label, total)
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

    columns = (
        label,
        BarColumn(),
        MofNCompleteColumn(),
        TimeRemainingColumn(),
        TextColumn("{task.description}", markup=False),
    )
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=total)
        yield lambda done, remark: bar.update(task, completed=done, description=remark)


class _PlainProgress:
    def __init__(self, label: str, total: int) -> None:
        self.label, self.total = label, total
        self.first: tuple[float, int] | None = None
        self.said = time.monotonic()

    def __call__(self, done: int, remark: str) -> None:
        now = time.monotonic()
        began, done_then = self.first = self.first or (now, done)
        if now - self.said > _PLAIN_LINE_SECONDS and done > done_then:
            minutes, seconds = divmod(round((now - began) * (self.total - done) / (done - done_then)), 60)
            say(f"{self.label} {done}/{self.total}, {minutes}:{seconds:02} left  {remark}".rstrip())
            self.said = now
