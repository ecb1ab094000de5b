"""`selfsight stage`: the one entry through which DVC runs every stage."""

import json

from selfsight._commands.template import engine_drifted
from selfsight._faults import CapReached, ToolsRefused
from selfsight._interrupts import stopping_whole_run
from selfsight._study import Study
from selfsight._terminal import warn
from selfsight.errors import SelfsightError


def run_step(
    study: Study, name: str, slug: str | None, retrying: frozenset[str] = frozenset()
) -> None:
    """`retrying` are the statuses of the stored replies to ask for again."""
    with stopping_whole_run(study.state):
        study.params  # noqa: B018  A slip anywhere in params.yaml stops the first stage.
        if slug:
            study.check_model(slug)
        if engine_drifted(study.root):
            warn(
                "The installed selfsight is not the one in engine.lock. `selfsight init . "
                "--upgrade` pins it, so that DVC reruns what it may change."
            )
        if name in ("model", "finetune") and slug:
            if (slug in study.finetunes) != (name == "finetune"):
                raise SelfsightError(f"{slug} is not a {name} in params.yaml.")
            (_write_card if name == "model" else _finetune)(study, slug)
            return
        module = study.module(name)
        if not module or not hasattr(module, "run"):
            raise SelfsightError(f"There is no stages/{name.replace('.', '/')}.py with a `run`.")
        if "." in name:
            from selfsight.stage import Stage

            experiment = name.partition(".")[0]
            study.check_experiment(experiment)
            try:
                module.run(Stage(study, experiment, slug, retrying))
            except ToolsRefused as error:
                advice = study.block(experiment).without_tools()
                raise SelfsightError(f"{error}\n{advice}".strip()) from None
            except CapReached as error:
                raise CapReached(f"{error}\n{_progress(study)}") from None
        else:
            module.run()


def _write_card(study: Study, slug: str) -> None:
    from selfsight._commands.card import write_card

    write_card(study, slug)


def _progress(study: Study) -> str:
    """Which experiments have findings for the study as it is now set."""
    finished = []
    for name in study.experiments:
        provenance, block = study.data / name / "scores.provenance.json", study.block(name)
        if block.models and provenance.exists():
            made = json.loads(provenance.read_bytes())
            scored = {card["slug"] for card in made["models"]} >= set(block.models)
            settings = block.model_dump(mode="json", exclude={"models"})
            if scored and (made["wave"], made["settings"]) == (study.params.wave, settings):
                finished.append(name)
    rest = "`selfsight plan` shows what the rest costs."
    if not finished:
        return f"No experiment is finished yet. {rest}"
    return f"Finished: {', '.join(finished)}. `selfsight show` gives their findings, and {rest}"


def _finetune(study: Study, slug: str) -> None:
    from selfsight.finetune._job import Job
    from selfsight.finetune._store import provide

    provide(Job.read(study, slug))
