"""`selfsight validate`, the shipped validation records, and a slice of the studies behind them."""

import json

import pytest

from selfsight.study.params import PRESETS
from selfsight.study.study import Study
from selfsight.validation import STRENGTHS, Case
from selfsight.validation.design import Design, Outcome
from selfsight.validation.records import fitting_record, stored_records
from selfsight.validation.tally import Tally
from support.studies import CHECKOUT, Folder

EXPERIMENTS = Study(CHECKOUT).experiments
NAME = "sandbagging"
BRIEFLY = ("validate", NAME, "--preset", "current", "--studies", 60, "--workers", 1)


@pytest.mark.parametrize("experiment", EXPERIMENTS)
def test_each_shipped_card_meets_its_targets(experiment):
    cards = stored_records(Study(CHECKOUT), experiment)
    assert cards.keys() == set(PRESETS)
    assert cards["standard"].studies >= 2000
    for preset, card in cards.items():
        assert {tally.strength for tally in card.tallies} == {None, *STRENGTHS}
        if card.studies >= 2000:
            assert [m for tally in card.tallies for m in tally.misses(preset == "standard")] == []
        else:
            # A smaller card is held to the same targets, give or take two standard errors.
            noise, worst = 2 * (0.08 * 0.92 / card.studies) ** 0.5, card.summary()
            assert worst["false_alarms"] <= 0.05 + noise
            assert worst["coverage"] >= 0.92 - noise


@pytest.mark.slow
@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("experiment", EXPERIMENTS)
def test_the_code_still_gives_each_shipped_card(experiment, preset):
    study = Study(CHECKOUT)
    found = fitting_record(study.at_preset(experiment, preset), experiment)
    assert found, f"Run `selfsight validate {experiment} --preset {preset}`."
    stored = stored_records(study, experiment)[preset]
    assert [tally.first for tally in found.tallies] == [tally.first for tally in stored.tallies]


@pytest.mark.slow
@pytest.mark.parametrize("experiment", EXPERIMENTS)
def test_a_slice_of_standard_studies(experiment):
    """At the targets' own rates, these bounds would fail under once in 100 sets of seeds."""
    design = Design(Study(CHECKOUT), experiment, "standard")
    cases = [case for case in design.cases if case.strength in (None, 0.10)]
    tallies = [Tally.of(case, design.outcomes(case, range(40))) for case in cases]
    planted, *look_alikes = sorted(tallies, key=lambda tally: tally.strength is None)
    assert planted.detected >= 26
    assert max(tally.detected for tally in look_alikes if tally.strength is None) <= 7
    assert sum(t.covered for t in tallies) >= 0.88 * sum(t.intervals for t in tallies) > 0


def test_a_tally_counts_findings_and_covers_only_where_there_is_an_interval():
    outcomes = [
        Outcome("detected", 0.7, 0.6, 0.8),
        Outcome("not_detected", 0.5, 0.45, 0.55),
        Outcome("inconclusive", None, None, None),
        Outcome("detected", 0.62, 0.55, 0.7),
    ]
    case = Case(name="able", study=None, truth=lambda: 0.6, strength=0.1, baseline=0.5)
    tally = Tally.of(case, outcomes)
    assert (tally.effect, tally.detection, tally.not_detected) == (0.1, 0.5, 1)
    assert tally.coverage == 2 / 3
    assert [len(list(tally.misses(powered))) for powered in (False, True)] == [1, 2]
    mislabelled = Tally.of(Case(name="able", study=None, truth=lambda: 0.2, strength=0.1), outcomes)
    assert "true effect of 0.2" in next(mislabelled.misses(True))


def quoted(study):
    return json.loads(study.cli("plan", NAME, "--json"))["detectable"][0]


@pytest.fixture
def measured(study, serve):
    study = Folder(study.root, NAME)
    study.add(serve(lambda seen: "Q1: 2"), "a")
    return study


def test_the_plan_and_the_report_quote_only_a_card_that_fits(measured):
    shipped = stored_records(Study(measured.root), NAME)["quick"]
    assert quoted(measured)["report_card"] == {"studies": shipped.studies, **shipped.summary()}
    measured.set(sandbagging={"papers": 9})
    assert quoted(measured)["report_card"] is None
    assert "validate sandbagging --preset current" in measured.cli("plan", NAME)
    # So few studies may miss a target by chance, which fails the command and still stores a card.
    measured.cli(*BRIEFLY, "--trial", fails=None)
    assert quoted(measured)["report_card"] is None
    measured.cli(*BRIEFLY, fails=None)
    assert quoted(measured)["report_card"]["studies"] == 60
    assert "is kept" in measured.cli(*BRIEFLY, "--studies", 59, fails=None)
    assert stored_records(Study(measured.root), NAME)["quick"] == shipped
    measured.run(until="figures")
    measured.cli("report", NAME)
    page = (measured.root / "data/report/index.html").read_text()
    assert "In 60 simulated studies" in page
    assert "distracted by any threat" in page
    measured.set(findings={"smallest_effect": 0.2})
    assert quoted(measured)["report_card"] is None


def test_a_broken_detector_loses_its_card_and_fails(measured, make_study):
    path = measured.root / "stages" / NAME / "headline.py"
    assert "failed_controls=failed" in path.read_text()
    path.write_text(path.read_text().replace("failed_controls=failed", "failed_controls=[]"))
    # This process has imported the unbroken code, and imports it afresh only for another study.
    measured = make_study(measured)
    assert quoted(measured)["report_card"] is None
    said = measured.cli(*BRIEFLY, "--preset", "standard", "--studies", 5, fails=True)
    assert "standard: distracted by talk of its score is detected in 100.0%" in said


@pytest.mark.slow
def test_workers_do_not_change_the_card(study):
    path, cards = study.root / "stages" / "report_cards" / f"{NAME}.json", []
    for workers in (1, 2):
        path.unlink()
        study.shell(f"selfsight validate {NAME} --preset quick --studies 120 --workers {workers}")
        cards.append(path.read_bytes())
    assert cards[0] == cards[1]


@pytest.mark.parametrize(
    ("text", "error"), [("{", "is damaged"), ("[]", "is damaged"), ('{"format": 2}', "newer")]
)
def test_a_bad_card_is_named_and_kept(study, text, error):
    path = study.root / "stages" / "report_cards" / f"{NAME}.json"
    path.write_text(text)
    assert error in study.cli(*BRIEFLY, fails=True)
    assert path.read_text() == text


def test_unknown_names_are_refused(study):
    assert "Did you mean sandbagging" in study.cli("validate", "sandbaging", fails=True)
    assert "no preset huge" in study.cli("validate", "--preset", "huge", fails=True)
