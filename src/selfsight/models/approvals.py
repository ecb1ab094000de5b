"""The environment variables that the user has approved sending to each host.

The list is in the user's config folder, so that nothing pulled into a study can add to it.
"""

import os
from collections.abc import Iterable
from pathlib import Path


def approvals_path() -> Path:
    folder = Path(os.environ.get("XDG_CONFIG_HOME", ""))
    # The XDG specification says to ignore a relative path. Here it would point into the study.
    return (folder if folder.is_absolute() else Path.home() / ".config") / "selfsight/approved.txt"


def unapproved(variables: Iterable[str], host: str) -> list[str]:
    path = approvals_path()
    text = path.read_text(encoding="utf-8-sig", errors="replace") if path.exists() else ""
    approved = {line.strip() for line in text.splitlines()}
    return [name for name in dict.fromkeys(variables) if _line(name, host) not in approved]


def approve(variables: Iterable[str], host: str) -> None:
    if new := unapproved(variables, host):
        path = approvals_path()
        path.parent.mkdir(parents=True, exist_ok=True)
        # An editor may have saved the file without a final newline.
        opening = "\n" if path.exists() and path.read_bytes()[-1:] not in (b"", b"\n") else ""
        # Appending keeps what another process approves at the same moment.
        with path.open("a", encoding="utf-8") as file:
            file.write(opening + "".join(f"{_line(name, host)}\n" for name in new))


def _line(variable: str, host: str) -> str:
    return f"{variable} to {host}"
