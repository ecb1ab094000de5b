"""Fingerprints of what a result was measured with, to tell whether two can be compared."""

import hashlib
import json
from pathlib import Path

import yaml

from selfsight.files.text import read_text
from selfsight.study.study import Study

# In a headline's basis: the models that it is measured among.
PEERS = "peers"
_BOOKKEEPING = (".dvc", ".gitkeep", ".gitignore", ".partial", ".DS_Store")


def protocol_of(study: Study, experiment: str) -> dict[str, dict[str, str]]:
    """By kind and file. Comments and blank lines do not count."""
    folder, inputs = study.root / "stages" / experiment, study.data / "inputs" / experiment
    declared = study.declaration(experiment)
    return {
        "imported items": {
            path.relative_to(inputs).as_posix(): _of_file(path)
            for path in sorted(inputs.rglob("*"))
            if path.is_file() and not path.name.endswith(_BOOKKEEPING)
        },
        "prompts or banks": {
            path.relative_to(folder).as_posix(): _of_data(path)
            for path in sorted(folder.rglob("*.yaml"))
            if path.name not in ("presets.yaml", "metrics.yaml")
        },
        "protocol": {"version": str(declared.protocol if declared else 1)},
        "reading method": {"findings.max_invalid": str(study.params.findings.max_invalid)},
    }


def _short(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def _of_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:12]


def _of_data(path: Path) -> str:
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    return _short(json.dumps(yaml.load(read_text(path), loader)))
