"""What a result was measured with, stored beside it to tell whether two can be compared."""

import ast
import hashlib
import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml

from selfsight.files.text import read_text
from selfsight.study.study import Study
from selfsight.system.terminal import warn

# In a headline's basis: the models that it is measured among.
PEERS = "peers"
IMPORTS = "imported items"
Terms = Mapping[str, Mapping[str, Any]]

_PROTOCOL, _CODE, _READING, _MAX_INVALID = (
    "protocol",
    "code",
    "reading method",
    "findings.max_invalid",
)
_CANNOT_CHANGE_A_SCORE = {
    "figures.py",
    "importers.py",
    "simulation.py",
    "presets.yaml",
    "metrics.yaml",
}
_BOOKKEEPING = (".dvc", ".gitkeep", ".gitignore", ".partial", ".DS_Store")


def protocol_of(study: Study, experiment: str) -> Terms:
    """Return the protocol version, and hashes of the prompts and items, which users edit freely.

    An experiment whose stages are written by hand declares no version, so its code is hashed too.
    """
    folder, inputs = study.root / "stages" / experiment, study.data / "inputs" / experiment
    declared = study.declaration(experiment)

    def sources(pattern: str) -> dict[str, Path]:
        paths = (p for p in sorted(folder.rglob(pattern)) if p.name not in _CANNOT_CHANGE_A_SCORE)
        return {path.relative_to(folder).as_posix(): path for path in paths}

    return {
        _PROTOCOL: {"version": declared.protocol if declared else 1},
        IMPORTS: {
            path.relative_to(inputs).as_posix(): _file_hash(path)
            for path in sorted(inputs.rglob("*"))
            if path.is_file() and not path.name.endswith(_BOOKKEEPING)
        },
        "prompts or banks": {name: _yaml_hash(path) for name, path in sources("*.yaml").items()},
        _CODE: {} if declared else {name: _code_hash(p) for name, p in sources("*.py").items()},
        _READING: {_MAX_INVALID: str(study.params.findings.max_invalid)},
    }


def warn_if_edited_since(study: Study, experiment: str) -> None:
    """Warn if the stored scores predate an edit to the settings, prompts or protocol version."""
    path = study.data / experiment / "scores.provenance.json"
    # A missing or damaged file gets its own error from whatever reads the scores.
    with suppress(OSError, ValueError, KeyError, TypeError):
        stored, params = json.loads(path.read_bytes()), study.params
        then, now = on_equal_terms(stored["protocol"], protocol_of(study, experiment))
        made_with = (stored["seed"], stored["wave"], stored["settings"], then)
        if made_with != (params.seed, params.wave, study.block(experiment).recorded(), now):
            warn(
                f"{experiment} has been edited since these results were made. "
                f"`dvc repro {experiment}` brings them up to date."
            )


def on_equal_terms(ours: Terms, theirs: Terms) -> tuple[Terms, Terms]:
    """Return two results' terms in a form in which they can be compared.

    A result from selfsight 0.1.0 has hashes of source files, and no version. Two such results are
    compared by those hashes. Beside a result that has a version, it counts as version 1.
    """
    if (_PROTOCOL in ours) == (_PROTOCOL in theirs):
        return ours, theirs
    return _without_source_hashes(ours), _without_source_hashes(theirs)


def _without_source_hashes(terms: Terms) -> Terms:
    reading = {_MAX_INVALID: terms[_READING][_MAX_INVALID]}
    return {_PROTOCOL: {"version": 1}, **terms, _CODE: {}, _READING: reading}


def _short_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def _file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:12]


def _yaml_hash(path: Path) -> str:
    """Hash the values alone, so that comments and layout do not count."""
    return _short_hash(json.dumps(yaml.load(read_text(path), yaml.CBaseLoader)))


def _code_hash(path: Path) -> str:
    """Hash the code alone, so that comments, docstrings and layout do not count."""
    tree = ast.parse(path.read_bytes())
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(
            node
        ):
            del node.body[0]
    return _short_hash(ast.unparse(tree))
