"""Commands that decide which calls are made again: `retry`, `same-endpoint` and `write-off`."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import polars as pl
from pydantic import ValidationError

from selfsight.cli.model_card import write_card
from selfsight.cli.step import run_step
from selfsight.errors import SelfsightError
from selfsight.models.card import ModelCard
from selfsight.models.earlier_cards import earlier_cards
from selfsight.models.endpoints import endpoint_of
from selfsight.models.journal import open_journal
from selfsight.models.resolve import card_from_settings
from selfsight.models.unusable import is_empty_row
from selfsight.study.params import ModelSettings, Moved
from selfsight.study.params_file import suggestion
from selfsight.study.study import Study
from selfsight.system.terminal import say
from selfsight.versioning.lockfile import fetched, locked_outputs

_RETRIED = ("error", "truncated", "refused")
_HOLDS_REPLIES = re.compile(r"data/(models/[^/]+/card\.json|[^/]+/[^/]+/[^/]+\.parquet)")


def retry(study: Study, experiments: Sequence[str], listed: str) -> None:
    statuses = frozenset(status.strip() for status in listed.split(","))
    for unknown in sorted(statuses - set(_RETRIED)):
        raise SelfsightError(
            f"--status takes any of {', '.join(_RETRIED)}, and not {unknown!r}."
            f"{suggestion(unknown, _RETRIED)}"
        )
    for name in experiments:
        study.check_experiment(name)
    steps = list(_steps_with(study, experiments or study.experiments, statuses))
    for step, slug in steps:
        run_step(study, step, slug, retrying=statuses)
    none = "No hosted model's table on disk has such a reply. A clone needs `selfsight pull` first."
    say("Next: dvc repro" if steps else none)


def _steps_with(
    study: Study, experiments: Sequence[str], statuses: frozenset[str]
) -> Iterator[tuple[str, str]]:
    """The step and model of each stage whose table may have a reply to ask for again."""
    from dvc.repo import Repo

    hosted = [slug for slug, model in study.params.models.items() if not model.local]
    wanted = pl.col("status").is_in(statuses) | (is_empty_row() & ("error" in statuses))
    with Repo(str(study.root)) as repo:
        stages = [
            (str(s.cmd).split(), [Path(o.fs_path) for o in s.outs]) for s in repo.index.stages
        ]
    for words, outputs in stages:
        if words[:2] != ["selfsight", "stage"] or len(words) != 4:
            continue
        tables = [pl.scan_parquet(p, glob=False) for p in outputs if _is_reply_table(p)]
        found = (t.filter(wanted, pl.col("model").is_in(hosted)).head(1).collect() for t in tables)
        if words[2].partition(".")[0] in experiments and any(rows.height for rows in found):
            yield words[2], words[3]


def _is_reply_table(path: Path) -> bool:
    is_table = path.suffix == ".parquet" and path.exists()
    return is_table and {"status", "tool_calls"} <= pl.read_parquet_schema(path).keys()


def retry_trials(study: Study, slug: str) -> None:
    study.check_model(slug)
    if slug in study.finetunes:
        raise SelfsightError(f"{slug} is a finetune, and behaves as its base model was seen to.")
    write_card(study, slug, try_afresh=True)
    say("Next: selfsight plan, then dvc repro")


def same_endpoint(study: Study, slug: str) -> None:
    """Declare that the model's endpoint in params.yaml is the one that it last had."""
    study.check_model(slug)
    if study.model_settings(slug).local:
        raise SelfsightError(f"{slug} runs in process, and has no endpoint.")
    now = card_from_settings(slug, study.params.models[slug])
    with open_journal(study) as journal:
        earlier = earlier_cards(study, journal, slug)
        old = next((card for card in earlier if card.connection != now.connection), None)
        if old is None or old.id != now.id:
            raise SelfsightError(
                f"{slug} has had no other endpoint as {now.id}. First change its api_base or "
                "headers in params.yaml."
            )
        if _may_hold_credential(before := old.as_stored):
            journal.declare_same(endpoint_of(before), endpoint_of(now.as_stored))
        else:
            moved = Moved(before=before.connection, now=now.connection)
            with study.editing_params() as params:
                params["models"][slug]["moved"] = moved.model_dump(exclude_defaults=True)
    say(f"{slug} at {_host(now)} keeps the replies that it gave at {_host(old)}. Next: dvc repro")


def _may_hold_credential(card: ModelCard) -> bool:
    """Whether params.yaml would refuse the card's way of reaching its model."""
    try:
        ModelSettings(id=card.id, api_base=card.api_base, options=card.connection.options)
    except ValidationError:
        return True
    return False


def _host(card: ModelCard) -> str:
    """Without the query, which may hold a credential."""
    return (card.api_base or "its provider").partition("?")[0]


def write_off(study: Study) -> None:
    """Stop waiting for the tables and cards that dvc.lock names and that cannot be fetched."""
    lost = []
    with open_journal(study) as journal:
        for name, digest in locked_outputs(study).items():
            if _HOLDS_REPLIES.fullmatch(name) and not journal.is_settled(digest):
                try:
                    fetched(study, name, digest)
                except SelfsightError:
                    journal.mark_settled(digest)
                    lost.append(name)
    for name in lost:
        say(f"Written off: {name}")
    say("Their calls may now be made again." if lost else "Every table in dvc.lock is in reach.")
