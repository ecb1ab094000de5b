"""The markers that git leaves in a study's file when it cannot merge it."""

import re

from selfsight.files.text import refuse_match

# The files that `selfsight merge` resolves.
_MERGED_FILES = ("params.yaml", "dvc.yaml", "dvc.lock")
_MARKER = r"(?m)^(?:<{7}|>{7})(?: |\r?$)"
_CONFLICT = re.compile(
    r"^<{7}[^\n]*\n(?P<ours>.*?)(?:^\|{7}.*?)?^={7}\r?\n(?P<theirs>.*?)^>{7}[^\n]*\n?",
    re.MULTILINE | re.DOTALL,
)


def has_conflict_markers(text: str) -> bool:
    return re.search(_MARKER, text) is not None


def refuse_conflict_markers(text: str, name: str) -> None:
    fix = "Run `selfsight merge`" if name in _MERGED_FILES else "Keep one side, and delete them"
    refuse_match(_MARKER, text, f"it holds git's conflict markers. {fix}")


def both_readings(text: str) -> list[str]:
    """Return the text with every conflict resolved to our side, and then to theirs."""
    return [_CONFLICT.sub(rf"\g<{side}>", text) for side in ("ours", "theirs")]
