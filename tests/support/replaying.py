"""A validation case's scripted replies, given to a study on disk.

A script may read its call's row, which no provider is sent. So the study is first run in memory,
and its replies go into the journal, where a stage finds one only by sending the very same request.
"""

from selfsight.editing.dvc_yaml import editing_study
from selfsight.experiment.memory import as_stored
from selfsight.models.card import JournalKeys, messages_json, read_card
from selfsight.models.journal import open_journal
from selfsight.stage import Stage
from selfsight.study.params_file import merge
from selfsight.study.study import Study

# Above any call's own limit, since calls that differ only in that share one reply in memory.
_LIMITS = {"answer_tokens": 5000, "reasoning_tokens": 0}


def replay(run, folder, url):
    """Give a study the seed, settings, models and replies of a `ScriptedRun` that has been run."""
    block = run.study.block(run.experiment)
    slugs = dict.fromkeys([*block.models, *(model for model, _, _ in run.exchanges.values())])
    with editing_study(Study(folder.root)) as params:
        params["models"].fa.set_block_style()
        for slug in slugs:
            own = run.study.params.models[slug].model_dump(mode="json", exclude_unset=True)
            params["models"][slug] = own | _LIMITS | {"id": f"openai/{slug}", "api_base": url}
        changes = {run.experiment: block.model_dump(mode="json", exclude_unset=True)}
        merge(params, changes | {"seed": run.seed, "judge": run.study.params.judge})
    study, keys = Study(folder.root), {}
    for slug in slugs:
        folder.cli("stage", "model", slug)
        keys[slug] = JournalKeys(read_card(study, slug), study.params.seed, study.params.wave)
    steps = run.study.declaration(run.experiment).steps.values()
    # An experiment that seals one table of replies seals them all.
    replies = next(table for step in steps for table in step.writes if table.holds_replies)
    with open_journal(study) as journal, journal.transaction():
        for model, request, reply in run.exchanges.values():
            key = keys[model].key(request, messages_json(request.messages))
            text = as_stored(replies, reply._asdict())["text"]
            journal.record(key, reply._replace(text=text), model, None, 0.0)
    _freeze_given_tables(run, folder)


def _freeze_given_tables(run, folder):
    """A case may bring its own questions, in place of those that a stage would write."""
    stage = Stage(Study(folder.root), run.experiment)
    for step in run.study.declaration(run.experiment).steps.values():
        if step.writes and {table.name for table in step.writes} <= run.provided:
            for table in step.writes:
                stage.write(table, run.read(table))
            name = f"{run.experiment}_{step.name}"
            folder.shell(f"dvc commit --force {name} && dvc freeze {name}")
