"""What a user adds to dvc.yaml for an experiment of their own, which an upgrade must keep."""

from collections.abc import Mapping
from typing import Any

# These stages gather every experiment, so a new one adds to their `deps`.
_GATHERING = ("warehouse", "report")


def shipped_names(pipeline: Any) -> dict[str, list[str]]:
    """For engine.lock. Without them, what a later version drops would look like the user's."""
    lists = {where: list(map(_name, entries)) for where, entries in _lists(pipeline).items()}
    return {"stages": list(pipeline["stages"]), **lists}


def keep_additions(pipeline: Any, own: Any, formerly_shipped: Mapping[str, Any]) -> None:
    """Add to a new `pipeline` the stages, deps and plots that the user put in their `own`."""
    for name, stage in own["stages"].items():
        if name not in formerly_shipped["stages"] and name not in pipeline["stages"]:
            pipeline["stages"][name] = stage
    own_lists = _lists(own)
    # In place, since stages may share one list through an anchor.
    for where, entries in _lists(pipeline).items():
        for entry in own_lists[where]:
            if _name(entry) not in (*formerly_shipped.get(where, ()), *map(_name, entries)):
                entries.append(entry)


def _lists(pipeline: Any) -> dict[str, list[Any]]:
    stages = pipeline["stages"]
    deps = {f"{name}.deps": stages.get(name, {}).get("deps") or [] for name in _GATHERING}
    return {**deps, "plots": pipeline.get("plots") or []}


def _name(entry: Any) -> str:
    """A plot is a path, or a path with its options."""
    return ", ".join(map(str, entry)) if isinstance(entry, Mapping) else str(entry)
