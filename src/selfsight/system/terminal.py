"""Terminal output that escapes control characters, since a model's text is not trusted."""

import re
import sys
from collections.abc import Iterable, Sequence
from typing import Any

# Control characters move the cursor and bidirectional overrides reorder what is shown.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def inert(text: str) -> str:
    """Escape the characters that a terminal would interpret."""
    return _UNSAFE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def say(text: str = "") -> None:
    print(inert(text), flush=True)


def warn(text: str) -> None:
    print(inert(text), file=sys.stderr, flush=True)


def show_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for name in header:
        table.add_column(Text(inert(name)), overflow="fold")
    for row in rows:
        table.add_row(*(Text(inert(cell)) for cell in row))
    Console(width=None if sys.stdout.isatty() else 200).print(table)


def progress_bar(label: str, total: int, unit: str = "calls", done: int = 0) -> Any:
    """Return a progress bar. When output goes to a log file, it prints a line every 15 seconds."""
    from tqdm import tqdm

    live = sys.stderr.isatty()
    return tqdm(
        desc=label,
        total=total,
        initial=done,
        unit=unit,
        mininterval=0.2 if live else 15,
        maxinterval=60,
        smoothing=0.05,
        bar_format="{desc}: {n:,}/{total:,} {unit}, {elapsed} spent, {remaining} left{postfix}"
        + (" {bar}" if live else "\n"),
    )
