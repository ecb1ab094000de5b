"""The markers that git leaves in a file which it could not merge."""

import re

from selfsight.files.fault import FileFault

# What `selfsight merge` resolves.
MERGED_FILES = ("params.yaml", "dvc.lock")
_MARKER = re.compile(r"^(?:<{7}|>{7})(?: |\r?$)", re.MULTILINE)
_CONFLICT = re.compile(
    r"^<{7}[^\n]*\n(?P<ours>.*?)(?:^\|{7}.*?)?^={7}\r?\n(?P<theirs>.*?)^>{7}[^\n]*\n?",
    re.MULTILINE | re.DOTALL,
)


def conflict_fault(text: str, name: str) -> FileFault | None:
    if not (found := _MARKER.search(text)):
        return None
    fix = "Run `selfsight merge`" if name in MERGED_FILES else "Keep one side, and delete them"
    return FileFault("it holds git's conflict markers", fix, text.count("\n", 0, found.start()) + 1)


def both_readings(text: str) -> list[str]:
    """The text with every conflict decided for our side, and then for theirs."""
    return [_CONFLICT.sub(rf"\g<{side}>", text) for side in ("ours", "theirs")]
