"""Reading dvc.yaml, and telling the parts that its user wrote from those that selfsight wrote."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import yaml

from selfsight.editing.pipeline import GATHERING, SHARED_DEPS, SHARED_STAGES, is_declared
from selfsight.editing.yaml_entries import Entry, dump_inline, split_entries
from selfsight.errors import SelfsightError
from selfsight.experiment.dag import ENGINE, GENERATED
from selfsight.study.conflicts import has_conflict_markers
from selfsight.study.study import Study

NAME = "dvc.yaml"
ANCHOR = "everything"
HEADER = """\
# selfsight writes this file from each stages/NAME/experiment.py and from params.yaml.
# `selfsight check` refreshes it, and `dvc repro` runs the stages that are stale.
#
# Stages marked `meta: generated` are replaced at each refresh, except for `frozen: true`.
# Anything else that you add is kept: your own stages, comments, plots and `vars`, and more
# lines under `deps: &everything`.
"""
MODELS_HEADING = "# The models"
GATHERING_HEADING = "# All experiments together"
DISABLED_NOTE = "# Disabled, so without stages: "
NO_MODELS_NOTE = "# Without models, so without stages: "
FROZEN_NOTE = "# To be frozen again when they return: "
_NOTES = "|".join(map(re.escape, (DISABLED_NOTE, NO_MODELS_NOTE, FROZEN_NOTE)))
_GENERATED_COMMENT = re.compile(
    rf"^({MODELS_HEADING}|{GATHERING_HEADING}|# .* \(stages/\w+/experiment\.py\)|({_NOTES}).*)\n+",
    re.MULTILINE,
)
# The second is the header of the dvc.yaml that earlier releases shipped.
_GENERATED_HEADER = re.compile(
    r"^# (selfsight writes this file|The whole pipeline, top to bottom).*\n(#.*\n)*\n*",
    re.MULTILINE,
)


@dataclass
class UserParts:
    """What a rewrite of dvc.yaml must keep, and what it needs to know of the old file.

    `texts` maps a place in the file and a name to YAML text. The places are:
    - "vars" and "plots", and "warehouse" and "report" for their `deps`: the items of those lists;
    - "stages" and "last stages": stages above and below the warehouse;
    - "first keys" and "last keys": other top-level keys, above and below `stages`;
    - "comments": those above the generated stage or top-level key of that name;
    - "frozen": the names of generated stages that are frozen, with no text.
    """

    texts: dict[tuple[str, str], str]
    # The experiments that had generated stages.
    experiments: set[str]

    def at(self, place: str) -> dict[str, str]:
        return {name: text for (where, name), text in self.texts.items() if where == place}


def dvc_yaml_text(study: Study) -> str:
    path = study.root / NAME
    with _explaining_errors():
        return path.read_text(encoding="utf-8-sig") if path.exists() else ""


def load_dvc_yaml(text: str) -> dict[str, Any]:
    return _parse(text)[1]


def body_of(stage: Mapping[str, Any]) -> Any:
    return stage.get("do", stage)


def is_generated(stage: Mapping[str, Any]) -> bool:
    """Return whether selfsight wrote a stage. A copy with another command is the user's."""
    body = body_of(stage)
    return body.get("meta") == GENERATED and str(body.get("cmd")).startswith("selfsight stage ")


def read_user_parts(study: Study, text: str, shipped: Mapping[str, Any] | None = None) -> UserParts:
    """Find the user's parts of dvc.yaml's text.

    `shipped` is the engine.lock of a release that shipped dvc.yaml with unmarked stages, and listed
    their names and plots.
    """
    shipped = shipped or {}
    root, document = _parse(text)
    stages = document.get("stages") or {}
    unmarked = {*SHARED_STAGES, *shipped.get("stages", ())}
    generated = {name for name, stage in stages.items() if name in unmarked or is_generated(stage)}
    if (expanded := _expand_lost_aliases(text, root, generated)) != text:
        return read_user_parts(study, expanded, shipped)
    commands = (str(body_of(stages[name]).get("cmd")) for name in generated)
    had_stages = {
        found[1] for cmd in commands if (found := re.match(r"selfsight stage (\w+)\.", cmd))
    }
    declared = had_stages | {name for name in study.experiments if is_declared(study, name)}
    parts = UserParts({}, had_stages)
    for names in re.findall(f"(?m)^ *{re.escape(FROZEN_NOTE)}(.*)", text):
        parts.texts |= {("frozen", name.strip()): "" for name in names.split(",")}
    lines, place = text.splitlines(keepends=True), "first keys"
    spans = _keys(root)
    for entry in split_entries(lines, root, document, 0, len(lines)) if root else ():
        key = next(iter(entry.value or [""]))
        comments = _GENERATED_HEADER.sub("", entry.comments)
        if key not in ("vars", "stages", "plots"):
            parts.texts[place, key] = comments + entry.text
            continue
        if comments := _GENERATED_COMMENT.sub("", comments):
            parts.texts["comments", f"{key}:"] = comments
        node, start = spans[key]
        items = split_entries(lines, node, document[key], start + 1, start + entry.text.count("\n"))
        if key == "stages":
            place = "last keys"
            _read_stages(parts, items, generated, declared)
            continue
        for item in items:
            name = item_name(item.value[0]) if item.value else ""
            if key == "vars" or not _is_generated_plot(item, declared, shipped):
                parts.texts[key, name if key == "vars" else item.text] = item.comments + item.text
    return parts


def item_name(item: Any) -> str:
    """Return the name of a list's item, which is text, or text mapped to its options."""
    return ", ".join(map(str, item)) if isinstance(item, dict) else str(item)


def _read_stages(
    parts: UserParts, entries: list[Entry], generated: Collection[str], declared: Collection[str]
) -> None:
    place = "stages"
    for entry in entries:
        comments = _GENERATED_COMMENT.sub("", entry.comments)
        name, stage = next(iter((entry.value or {"": {}}).items()))
        if name not in generated:
            if comments or entry.text:
                parts.texts[place, name] = comments + entry.text
            continue
        # The comments above a stage that a release shipped are that release's headings.
        if comments and is_generated(stage):
            parts.texts["comments", name] = comments
        if body_of(stage).get("frozen"):
            parts.texts["frozen", name] = ""
        if name in GATHERING:
            place = "last stages"
            ours = {ENGINE, *SHARED_DEPS, *(f"data/{each}/" for each in declared)}
            for dep in stage.get("deps") or ():
                if dep not in ours and dep not in ("engine.lock", "src/selfsight"):
                    parts.texts[name, str(dep)] = ""


def _is_generated_plot(entry: Entry, declared: Collection[str], shipped: Mapping[str, Any]) -> bool:
    if not entry.value:
        return False
    (plot,) = entry.value
    if (name := item_name(plot)) in shipped.get("plots", ()):
        return True
    found = re.fullmatch(r"data/(\w+)/plots/[^/]+\.csv", name)
    options = plot.get(name) if isinstance(plot, dict) else None
    if not (found and found[1] in declared and isinstance(options, dict)):
        return False
    usual = {"template": "bar_horizontal", "x": "value", "y": "model"}
    return options == {**usual, "title": options.get("title")} and ": " in str(options["title"])


def _keys(node: Any) -> dict[str, tuple[Any, int]]:
    """Return each key's value and first line."""
    pairs = node.value if isinstance(node, yaml.MappingNode) else ()
    return {key.value: (value, key.start_mark.line) for key, value in pairs}


def _expand_lost_aliases(text: str, root: Any, generated: Collection[str]) -> str:
    """Write out each alias whose anchor is in a generated stage, and so is about to go."""
    if not set(re.findall(r"&([\w-]+)", text)) - {ANCHOR} or "stages" not in _keys(root):
        return text
    tops = _keys(root)
    starts = {line: name for name, (_, line) in _keys(tops["stages"][0]).items()}
    starts |= {line: "" for _, line in tops.values()}

    def is_in_generated(token: Any) -> bool:
        above = [line for line in starts if line <= token.start_mark.line]
        return starts[max(above)] in generated

    tokens = list(yaml.scan(text, yaml.CSafeLoader))
    anchors = {t.value for t in tokens if isinstance(t, yaml.AnchorToken) and is_in_generated(t)}
    aliases = [t for t in tokens if isinstance(t, yaml.AliasToken) and not is_in_generated(t)]
    lines = text.splitlines(keepends=True)
    for alias in reversed(aliases):
        if alias.value in anchors - {ANCHOR}:
            value = yaml.load(f"{text}\n_value: *{alias.value}\n", yaml.CSafeLoader)["_value"]
            start, end = alias.start_mark, alias.end_mark
            line = lines[start.line]
            lines[start.line] = line[: start.column] + dump_inline(value) + line[end.column :]
    return "".join(lines)


def _parse(text: str) -> tuple[Any, dict[str, Any]]:
    if has_conflict_markers(text):
        raise SelfsightError(
            f"{NAME} holds git's conflict markers, so it was not changed. Run `selfsight merge`."
        )
    loader = yaml.CSafeLoader(text)
    with _explaining_errors():
        if (root := loader.get_single_node()) is None:
            return None, {}
        for node in (root, _keys(root).get("stages", (None,))[0]):
            pairs = node.value if isinstance(node, yaml.MappingNode) else ()
            for key, count in Counter(str(key.value) for key, _ in pairs).items():
                if count > 1:
                    raise ValueError(f"it has `{key}` {count} times")
        document = loader.construct_document(root)
        _check_shape(document)
    return root, document


def _check_shape(document: Any) -> None:
    if not isinstance(document, dict):
        raise ValueError("it must hold `key: value` entries")
    for key, kind in (("vars", list), ("stages", dict), ("plots", list)):
        if not isinstance(document.get(key) or kind(), kind):
            raise ValueError(f"`{key}` must be {'a list' if kind is list else 'a block of stages'}")
    for name, stage in (document.get("stages") or {}).items():
        if not (isinstance(stage, dict) and isinstance(body_of(stage), dict)):
            raise ValueError(f"the stage {name} must be a block with a `cmd`")
        if not isinstance(body_of(stage).get("deps") or [], list):
            raise ValueError(f"the `deps` of the stage {name} must be a list")


@contextmanager
def _explaining_errors() -> Iterator[None]:
    try:
        yield
    except (yaml.YAMLError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        where = f"{NAME}, line {mark.line + 1}" if mark else NAME
        raise SelfsightError(
            f"{where}: {getattr(error, 'problem', None) or error}. The file was not changed. Fix "
            "it or restore it with git. If it holds nothing of your own, you can delete it and run "
            "`selfsight check`."
        ) from None
