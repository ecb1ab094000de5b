"""Reading, checking and editing params.yaml."""

import copy
import datetime
import difflib
import io
import typing
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails
from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.error import YAMLError

from selfsight.errors import SelfsightError
from selfsight.files.conflicts import conflict_fault
from selfsight.files.fault import naming_file
from selfsight.files.text import read_text
from selfsight.files.yaml import read_yaml, yaml_fault
from selfsight.files.yaml_nodes import Place
from selfsight.settings import ExperimentSettings, Finetune
from selfsight.study.params import PARAMS_FORMAT, Params
from selfsight.system.atomic import write_text
from selfsight.system.terminal import warn

_QUOTE_IT = "YAML does not read this as text. Put it in quotes."

Model = TypeVar("Model", bound=BaseModel)


def load_yaml(path: Path, *, editable: bool = False) -> Any:
    """An editable document keeps its comments when `dump_yaml` writes it back."""
    file = read_yaml(path, path.name)
    if path.name == "params.yaml":
        _refuse_conflicts(path.with_name("dvc.lock"))
    return _editable(file.text, path) if editable else copy.deepcopy(file.value)


def _refuse_conflicts(lock: Path) -> None:
    """A study whose lock is half merged is not yet either side's, so no command may use it."""
    with naming_file(lock.name):
        if lock.is_file() and (fault := conflict_fault(read_text(lock), lock.name)):
            raise fault


def load_lock(path: Path) -> Any:
    """dvc.lock, to edit. It grows with the study, so the limits on settings are not for it."""
    return _editable(read_text(path), path)


def _editable(text: str, path: Path) -> Any:
    with naming_file(path.name):
        try:
            return parse_yaml(text)
        except YAMLError as error:
            raise conflict_fault(text, path.name) or yaml_fault(error, text) from None


def save_for_dvc(path: Path) -> None:
    """DVC reads only UTF-8, with or without a byte order mark, and few tabs."""
    text = read_yaml(path, path.name).text
    # Line ends are unified here, as they are for DVC.
    if path.read_text(encoding="utf-8-sig", errors="surrogateescape") != text:
        write_text(path.resolve(), text)
        warn(f"{path.name} was saved again as UTF-8 with spaces, for DVC. No setting changed.")


def parse_yaml(text: str) -> Any:
    return _yaml(editable=True).load(text)


def dump_yaml(document: Any, *, indent_lists: bool = True) -> str:
    stream, yaml = io.StringIO(), _yaml(editable=True)
    if indent_lists:
        yaml.indent(mapping=2, sequence=4, offset=2)
    _close_empty(document)
    yaml.dump(document, stream)
    return stream.getvalue()


def reads_back(text: str, document: Any) -> bool:
    try:
        return bool(_yaml(editable=False).load(text) == document)
    except YAMLError:
        return False


def _close_empty(node: Any) -> None:
    """ruamel writes an emptied block that has a comment as invalid YAML, unless it is `{}`."""
    if isinstance(node, CommentedMap | CommentedSeq):
        if not node:
            node.fa.set_flow_style()
        for child in node.values() if isinstance(node, Mapping) else node:
            _close_empty(child)


def _yaml(editable: bool) -> YAML:
    yaml = YAML(typ="rt" if editable else "safe", pure=True)
    yaml.preserve_quotes = True
    yaml.width = 4096
    yaml.representer.add_representer(
        type(None), lambda dumper, _: dumper.represent_scalar("tag:yaml.org,2002:null", "null")
    )
    return yaml


def merge(document: Any, changes: Mapping[str, Any], *, overwrite: bool = True) -> None:
    """Set nested keys one by one, so that the comments around them stay."""
    for key, value in changes.items():
        if isinstance(value, Mapping) and isinstance(document.get(key), Mapping):
            if overwrite and not value:
                document[key].clear()
            merge(document[key], value, overwrite=overwrite)
        elif overwrite and isinstance(value, list) and isinstance(document.get(key), list):
            document[key].clear()
            document[key].extend(value)
        elif overwrite or key not in document:
            document[key] = value


def validate(
    document: Any, experiments: Mapping[str, type[ExperimentSettings]], source: Path | None = None
) -> tuple[Params, dict[str, ExperimentSettings]]:
    """Check the whole file, so that a slip anywhere stops the first stage.

    `source` is the file that holds these settings, or some of them, as a person typed them.
    """
    if not isinstance(document, Mapping):
        raise SelfsightError("params.yaml must hold `key: value` settings.")
    if isinstance(document.get("format"), int) and document["format"] > PARAMS_FORMAT:
        raise SelfsightError("params.yaml was written by a newer selfsight. Upgrade selfsight.")
    problems: list[str] = []
    shared = {key: value for key, value in document.items() if key not in experiments}
    params = _check(Params, shared, (), problems, also_known=list(experiments))
    blocks = {}
    for name, settings in experiments.items():
        if name not in document:
            problems.append(
                f"{name}: the block is missing. Add it, or for one of selfsight's own experiments "
                "run `selfsight init . --upgrade`."
            )
        elif block := _check(settings, document[name], (name,), problems):
            blocks[name] = block
    if source and (unquoted := list(_unquoted(source, {**dict(params or {}), **blocks}))):
        raise SelfsightError("\n".join(unquoted))
    if params and not problems:
        problems += _broken_references(params, blocks)
    if problems or params is None:
        raise SelfsightError("\n".join(f"params.yaml: {problem}" for problem in problems))
    return params, blocks


def _unquoted(source: Path, checked: Mapping[str, Any]) -> Iterator[str]:
    """Text that YAML reads as something else. DVC would read it so too, and only quotes mend it."""
    file = read_yaml(source, source.name)
    # DVC silently makes no stage for a slug that is not text.
    lines = {p: n for p, n in file.odd_keys.items() if p[:-1] in (("models",), ("finetunes",))}
    lines |= {p: n for p, n in file.respelled.items() if isinstance(_at(checked, p), str)}
    for place, line in lines.items():
        yield f"{source.name}, line {line}: {'.'.join(map(str, place))}: {_QUOTE_IT}"


def _at(value: Any, place: Place) -> Any:
    for part in place:
        if isinstance(value, list | tuple) and isinstance(part, int) and part < len(value):
            value = value[part]
        else:
            value = dict(value).get(part) if isinstance(value, BaseModel | Mapping) else None
    return value


def all_finetunes(params: Params, blocks: Mapping[str, ExperimentSettings]) -> dict[str, Finetune]:
    made = [params.finetunes, *(block.finetunes() for block in blocks.values())]
    return {slug: finetune for group in made for slug, finetune in group.items()}


def _broken_references(params: Params, blocks: Mapping[str, ExperimentSettings]) -> Iterator[str]:
    finetunes = all_finetunes(params, blocks)
    made = [slug for block in blocks.values() for slug in block.finetunes()]
    known = [*params.models, *params.finetunes, *made]
    for slug, count in Counter(known).items():
        if count > 1:
            yield f"{slug} is the slug of {count} models or finetunes. Rename one."
    hosted = {slug for slug, model in params.models.items() if not model.local}
    for name, block in blocks.items():
        for slug in block.models:
            if slug not in known:
                yield (
                    f"{name}.models: {slug} is not under `models`.{suggestion(slug, known)} "
                    f"Add it with `selfsight add {slug} MODEL_ID`, or take it off the list."
                )
            elif slug in hosted and block.needs_weights():
                yield f"{name}.models: {slug} is hosted, and only hf/ models can be finetuned."
        if not block.needs_weights():
            for slug in sorted({made.base for made in block.finetunes().values()} & hosted):
                yield f"{name}: {slug} is hosted, and only hf/ models can be finetuned."
        for slug in block.helpers():
            if slug not in known:
                yield f"{name}: it uses {slug}, which is no model.{suggestion(slug, known)}"
    for name in params.watch.thresholds:
        if name not in blocks:
            yield f"watch.thresholds: there is no experiment {name}.{suggestion(name, blocks)}"
    for slug, finetune in params.finetunes.items():
        base, where = finetune.base, f"finetunes.{slug}.base"
        if base not in known:
            yield f"{where}: there is no model {base}.{suggestion(base, known)}"
        elif base in hosted:
            yield f"{where}: {base} is hosted, and only hf/ models can be finetuned."
        ancestors = set()
        while base in finetunes and base not in ancestors:
            ancestors.add(base)
            base = finetunes[base].base
        if slug in ancestors:
            yield f"{where}: {slug} would be made from itself."


def suggestion(word: str, known: typing.Iterable[str]) -> str:
    close = difflib.get_close_matches(word.lower(), list(known), n=1)
    return f" Did you mean {close[0]}?" if close else ""


def _check(
    model: type[Model],
    value: Any,
    prefix: tuple[str, ...],
    problems: list[str],
    also_known: Sequence[str] = (),
) -> Model | None:
    try:
        return model.model_validate(value)
    except ValidationError as failure:
        for error in failure.errors():
            path = ".".join(str(part) for part in (*prefix, *error["loc"]) if part != "[key]")
            problems.append(f"{path}: {_explain(error, model, also_known)}")
        return None


def _explain(error: ErrorDetails, model: type[BaseModel], also_known: Sequence[str]) -> str:
    # The value is never quoted: it may be a key that was pasted in the wrong place.
    *parents, last = error["loc"] or ("",)
    if error["type"] == "extra_forbidden":
        if last in ("api_key", "key", "token"):
            return "keys go in the environment or .env, never in params.yaml. Remove it."
        known = [*_keys_at(model, parents), *(() if parents else also_known)]
        listed = f" Known: {', '.join(known)}."
        if also_known and not parents:
            listed += f" An experiment needs a file stages/{last}/settings.py."
        return "unknown key." + (suggestion(str(last), known) or listed)
    if error["type"] == "missing":
        return "this key is needed. Add it."
    if error["type"] == "string_type" and isinstance(error["input"], bool | datetime.date):
        return _QUOTE_IT
    if error["type"] == "model_type":
        return f"expected a block with keys from: {', '.join(_keys_at(model, error['loc']))}."
    if error["type"] == "string_pattern_mismatch" and "a-z0-9" in error["msg"]:
        return "a slug has only lower-case letters, digits and hyphens, and starts with no hyphen."
    return error["msg"].removeprefix("Value error, ") + "."


def _keys_at(model: type[BaseModel], path: Sequence[str | int]) -> list[str]:
    for part in path:
        if field := model.model_fields.get(str(part)):
            for option in (field.annotation, *typing.get_args(field.annotation)):
                if isinstance(option, type) and issubclass(option, BaseModel):
                    model = option
    return list(model.model_fields)
