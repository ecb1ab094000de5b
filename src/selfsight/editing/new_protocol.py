"""What happens when an experiment's protocol is newer than its stored results.

The old tables are kept as a wave, and the user sees what the new prompts cost, before any stage
replaces the one or buys the other.
"""

import json
from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import Any

from selfsight.editing.outputs import locked_stages
from selfsight.errors import SelfsightError
from selfsight.scores.protocol import outdated_version
from selfsight.study.study import Study
from selfsight.study.waves import keep_wave, new_name
from selfsight.system.atomic import write_json

_SEEN = "protocols-planned.json"
_PROVENANCE = "scores.provenance.json"


def outdated_experiments(study: Study) -> list[str]:
    return [name for name in study.active_experiments if outdated_version(study, name)]


def check_cost_was_seen(study: Study, experiment: str) -> None:
    """Stop a stage that would put new prompts to a hosted model before the user has seen a plan."""
    block = study.block(experiment)
    is_paid = any(not study.model_settings(m).local for m in (*block.models, *block.helpers()))
    old = outdated_version(study, experiment) if is_paid else None
    if old and _seen(study).get(experiment) != _version(study, experiment):
        raise SelfsightError(
            f"{experiment} now has protocol {_version(study, experiment)}, and its stored results "
            f"have {old}, so it may need new calls. None was made. Run `selfsight plan`, which "
            "keeps the old results and shows the cost. Then run this again."
        )


def keep_outdated_results(study: Study, experiments: Collection[str]) -> str:
    """Keep these experiments' tables as a wave, unless one has them. Return a sentence on it."""
    if unkept := [name for name in experiments if not _waves_with(study, name)]:
        _restore_deleted_tables(study, unkept)
        keep_wave(study, [], new_name(study, f"{study.params.wave}-earlier-protocol"))
    waves = sorted({_waves_with(study, name)[0] for name in experiments})
    return (
        f"The protocol has changed in: {', '.join(experiments)}. New results will not be "
        f"comparable with the old, which are kept in {', '.join(waves)}."
    )


def record_cost_as_seen(study: Study, experiments: Collection[str]) -> None:
    versions = {name: _version(study, name) for name in experiments}
    write_json(study.state / _SEEN, _seen(study) | versions)


def cost_in_words(planned: Mapping[str, Any], study: Study) -> str:
    """Return a sentence on what a plan's calls to hosted models cost."""
    rows = [row for row in planned["rows"] if not study.model_settings(row["model"]).local]
    if not (calls := sum(row["calls"] for row in rows)):
        return "The new protocols need no new call to a hosted model."
    money = sum(row["money"] or 0 for row in rows)
    unpriced = sorted({row["model"] for row in rows if row["calls"] and row["money"] is None})
    rest = f", apart from {', '.join(unpriced)}, whose price is not known" if unpriced else ""
    return (
        f"The new prompts need about {calls:,} calls to hosted models, for about ${money:,.2f}"
        f"{rest}. None has been made. `selfsight plan` has the details, and `selfsight disable "
        "EXPERIMENT` leaves one as it is."
    )


def _version(study: Study, experiment: str) -> int:
    declared = study.declaration(experiment)
    return declared.protocol if declared else 1


def _seen(study: Study) -> dict[str, int]:
    with suppress(OSError, ValueError):
        return dict(json.loads((study.state / _SEEN).read_bytes()))
    return {}


def _waves_with(study: Study, experiment: str) -> list[str]:
    """Return the folders of the kept waves that hold this experiment's present results."""
    now = (study.data / experiment / _PROVENANCE).read_bytes()
    folders = (pointer.with_suffix("") for pointer in sorted(study.data.glob("waves/*.dvc")))
    return [
        folder.relative_to(study.root).as_posix()
        for folder in folders
        if (path := folder / experiment / _PROVENANCE).exists() and path.read_bytes() == now
    ]


def _restore_deleted_tables(study: Study, experiments: Collection[str]) -> None:
    """DVC deletes a stage's outputs before it runs it, even if the stage then stops at once."""
    folders = tuple(f"data/{name}/" for name in experiments)
    paths = (
        out["path"] for stage in locked_stages(study).values() for out in stage.get("outs", ())
    )
    if missing := [p for p in paths if p.startswith(folders) and not (study.root / p).exists()]:
        from selfsight.versioning.workspace import restore_from_cache

        restore_from_cache(study.root, missing)
