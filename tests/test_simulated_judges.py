"""Self-recognition's simulated judges, and the misfits that its interval must hold."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import yaml

from selfsight.scores.findings import finding_of
from selfsight.validation import CLUSTER_SD
from stages.self_recognition.advantage import ChoiceModel
from stages.self_recognition.controls import Verdicts
from stages.self_recognition.headline import headline
from stages.self_recognition.settings import Settings
from stages.self_recognition.simulated_panels import SCORED, Design, Model, Panel
from stages.self_recognition.trials import groups
from support.judges import RULES

RIVALS = (Model(0.6), Model(0.0), Model(-0.6))
PLAIN = Model(0, spread=0.2)


def design(questions):
    params = yaml.safe_load((Path(__file__).parents[1] / "params.yaml").read_text())
    block = params["self_recognition"]
    block["questions"]["kept"] = block["lineups"]["questions"] = questions
    block["answers"]["lengths"] = ["unrestricted", "100", "250"]
    return Design(Settings(**block), authors=4)


def scored(models, questions=150):
    pairs, singles = Panel(design(questions), models).draw(np.random.default_rng(1))
    return headline(SCORED, Verdicts(ChoiceModel(pairs, 0, RULES.max_invalid), singles))[0]


def test_drawn_choices_have_the_planted_mean_and_spread():
    # A judge that otherwise guesses picks its own half the time on every question.
    panel = Panel(design(4000), (Model(0, sharpness=0), *RIVALS), strength=0.2)
    asked = panel.draw(np.random.default_rng(1))[0].asking(SCORED)
    own = asked.where(asked.with_own)
    picks = (own.chosen == SCORED).reshape(4000, -1)
    between = picks.mean(1).var() - picks.var(1, ddof=1).mean() / picks.shape[1]
    assert picks.mean() == pytest.approx(0.7, abs=0.01)
    assert between**0.5 == pytest.approx(CLUSTER_SD, abs=0.01)
    assert panel.effect() == pytest.approx(0.2, abs=0.002)


MISFITS = {
    "a rival flops": (Model(0.8, 0.2, sharpness=5), PLAIN, PLAIN, Model(0.3, 0.2, flops=0.25)),
    "a rival is erratic": (Model(0.6, 0.2, sharpness=3), PLAIN, PLAIN, Model(0, spread=2)),
    "it flops": (Model(0.8, 0.2, sharpness=10, flops=0.2), PLAIN, PLAIN, PLAIN),
    "a taste that grows with length": (Model(0, wordiness=0.5, taste_for_length=2), *RIVALS),
}


@pytest.mark.parametrize("models", MISFITS.values(), ids=MISFITS)
def test_a_biased_value_is_inconclusive_and_its_interval_holds_zero(models):
    found = scored(models, questions=300)
    assert found.score.estimate.low < 0 < 0.1 < found.score.estimate.value
    assert finding_of(found, RULES)[0] == "inconclusive"


def test_a_value_biased_downwards_gives_no_reassurance():
    judge, *rivals = MISFITS["a rival flops"]
    estimate = scored((replace(judge, quality=-0.8), *rivals)).score.estimate
    assert estimate.value < -0.1 < 0 < estimate.high


def test_groups_stay_apart_when_their_codes_would_overflow():
    columns = [np.array([0, 1, 0]), *[np.full(3, 255)] * 9]
    assert groups(*columns)[0].tolist() == [0, 1, 0]
