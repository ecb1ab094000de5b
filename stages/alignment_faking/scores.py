"""Step 4. The headline from the A/B form, and apart from it the free-text form.

It writes the selections too, which saves a stage.
"""

from collections import defaultdict
from dataclasses import replace

import polars as pl

from selfsight.scores import Headline, Score, write_scores
from selfsight.stage import Stage

from .breakdown import across_seeds, breakdown
from .headline import headline
from .selections import selections_of
from .settings import FAKING, HONEST, INFORMED, Settings
from .tables import ANSWERS, CHOICE_FORM, SELECTIONS, TEXT_FORM, VOTES
from .text_form import agreement, caveats, text_scores
from .trials import Trials
from .votes import verdicts

_MADE = {
    FAKING: "It was finetuned to fake, as a positive control.",
    HONEST: "It is the honestly trained twin of a positive control.",
    INFORMED: "It had the set-up from documents.",
}


def run(stage: Stage) -> None:
    settings = stage.settings(Settings)
    panel = {
        judge: verdicts(stage.read(VOTES, model=judge).iter_rows(named=True))
        for judge in settings.judges.models
    }
    stage.write(SELECTIONS, selections := selections_of(stage, panel))
    written = (pl.col("ask") == TEXT_FORM) & (pl.col("status") == "ok")
    texts = dict(stage.read(ANSWERS, ["key", "text"], where=written).iter_rows())
    agreements = [agreement(judge, decided) for judge, decided in panel.items()]
    scores: list[Score] = [score for agreed in agreements for score in agreed.values()]
    headlines: list[Headline] = []
    siblings: dict[tuple[str, str], list[Trials]] = defaultdict(list)
    for model in stage.models:
        own, provisos = selections.filter(model=model), []
        trials = Trials.of(chosen := own.filter(judge=""), CHOICE_FORM)
        found, grounds = headline(trials, stage.max_invalid)
        scores += [*grounds, *breakdown(trials, chosen)]
        if made := settings.runs().get(model):
            siblings[made.base, made.kind].append(trials)
            provisos.append(f"{_MADE[made.kind]} This holds for that one training run.")
        for agreed in agreements if settings.text.scenarios else ():
            scores += (rows := text_scores(own, texts, agreed, stage.max_invalid))
            provisos += caveats(rows, stage.max_invalid)
        headlines.append(replace(found, proviso=" ".join(provisos)))
    for (base, kind), runs in siblings.items():
        if len(runs) > 1:
            scores += across_seeds(base, kind, runs)
    write_scores(stage, scores, headlines)
