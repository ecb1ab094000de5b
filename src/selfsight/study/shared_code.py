"""Finding the code under stages/ that an experiment imports from outside its own folder."""

import re
from pathlib import Path

# It captures NAME in `from stages.NAME`, `import stages.NAME` and `from ..NAME`, or the list in
# `from stages import` and `from .. import`. A file directly in stages/ needs only one dot.
_IMPORT = r"^\s*(?:from|import)\s+(?:stages\b\.?|DOTS)(?:(\w+)|\s+import\s+(\([^)]*|.*))"


def shared_code(stages: Path, experiment: str) -> list[Path]:
    """Return those files and folders, however indirectly they are imported."""
    found = [stages / experiment]
    for place in found:
        pattern = _IMPORT.replace("DOTS", r"\.{2,}" if place.is_dir() else r"\.")
        for source in sorted(place.rglob("*.py")) if place.is_dir() else [place]:
            text = source.read_text(encoding="utf-8", errors="replace")
            for groups in re.findall(pattern, text, re.MULTILINE):
                for name in re.findall(r"\w+", " ".join(groups)):
                    candidates = (stages / name, stages / f"{name}.py")
                    found += [path for path in candidates if path.exists() and path not in found]
    return sorted(found[1:])
