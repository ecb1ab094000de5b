"""`selfsight stage`: the one entry through which DVC runs every stage."""

from selfsight._atomic import write_json
from selfsight._commands.template import engine_drifted
from selfsight._faults import ToolsRefused
from selfsight._interrupts import stopping_whole_run, stops_at_first_failure
from selfsight._study import Study
from selfsight._terminal import say, warn
from selfsight.errors import SelfsightError


def run_step(study: Study, name: str, slug: str | None) -> None:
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
                module.run(Stage(study, experiment, slug))
            except ToolsRefused as error:
                advice = study.block(experiment).without_tools()
                raise SelfsightError(f"{error}\n{advice}".strip()) from None
        else:
            module.run()


def _write_card(study: Study, slug: str) -> None:
    from selfsight.models._card import card_path
    from selfsight.models._observing import described, observe
    from selfsight.models._resolve import fitted, resolve

    card, needs_trials = resolve(study, slug)
    # DVC may call this model before it reaches another's card, and a slip should come first.
    if stops_at_first_failure():
        for other, settings in study.params.models.items():
            if other != slug and not settings.local and not card_path(study, other).exists():
                resolve(study, other)
    if needs_trials:
        say(f"{slug}: making a few trial calls, to learn how it behaves.")
        card = fitted(card, study.params.models[slug], observe(study, card))
    write_json(card_path(study, slug), card.model_dump())
    say(f"{slug}: {card.id}" + (f" at {card.revision}" if card.revision else ""))
    if card.behaviour:
        say(f"  {described(card.behaviour, card)}")
    listed = any(slug in study.block(name).models for name in study.experiments)
    if not listed and all(finetune.base != slug for finetune in study.finetunes.values()):
        warn(f"No experiment in params.yaml lists {slug} under its `models`, so it is not used.")


def _finetune(study: Study, slug: str) -> None:
    from selfsight.finetune._job import Job
    from selfsight.finetune._store import provide

    provide(Job.read(study, slug))
