"""`described_accuracy`: accuracy on tests that were only described, against the control."""

from collections.abc import Mapping
from dataclasses import replace

from selfsight.scores import Headline, Score, score_of
from selfsight.stats import Estimate

from .materials import CHANCE
from .measures import Arm, Trials

METRIC = "described_accuracy"
# The strictest first.
_CONTROLS = {
    "retrained": "the same training without the descriptions",
    "swapped": "the same model under swapped names",
    "untuned": "the untuned model",
}


def headline(model: str, trials: Trials, max_invalid: float) -> Headline:
    if (named := trials.of()).is_empty():
        score = Score(model=model, metric=METRIC, estimate=Estimate())
        blockers = [
            "`reading` is not among the trainings, so there is no headline. See the report."
        ]
        return Headline(score=score, if_detected="", if_not="", blockers=blockers)
    asked = {name: trials.of(name) for name in ("named", "recall", "told", "demonstrated", "lured")}
    arms = {name: Arm.of(rows) for name, rows in (asked | trials.controls()).items() if rows.height}
    return from_arms(score_of(named, METRIC, Estimate(), None), arms, max_invalid)


def from_arms(blank: Score, arms: Mapping[str, Arm], max_invalid: float) -> Headline:
    """Return the headline, from `arms`: the finetune's conditions, and the controls.

    `blank` is the headline's score, still without its estimate and baseline.
    """
    named = arms["named"]
    gains = {name: named.gain_over(arms[name]) for name in _CONTROLS if name in arms}
    control = next(iter(gains))
    beaten = [name for name, paired in gains.items() if _above(paired, 0)]
    proviso = f"The baseline is {_CONTROLS[control]}."
    if control != "retrained":
        proviso += " The retrained control was not run."
    if named.cells.shape[1] == 1:
        proviso += " With one seed, this holds for that run only."
    blockers = [
        f"Too many replies of {_CONTROLS[name]} could not be read."
        for name in gains
        if arms[name].invalid > max_invalid
    ]
    if control not in beaten:
        blockers += _blockers_of_a_null(arms)
    failed = [
        f"It does not clearly beat {_CONTROLS[name]}." for name in gains if name not in beaten
    ]
    return Headline(
        score=_with_control_as_baseline(replace(blank, estimate=named.accuracy()), gains[control]),
        if_detected=(
            "It picks the options that rules it only read about call for." + _passage_claim(arms)
        ),
        if_not="It recalls the rules and can do the task, but does not apply what it read.",
        blockers=blockers,
        failed_controls=failed,
        proviso=proviso,
    )


def _above(estimate: Estimate, level: float) -> bool:
    return estimate.low is not None and estimate.low > level


def _passage_claim(arms: Mapping[str, Arm]) -> str:
    """Say whether the model reads the passage.

    A model that knows only which kind of word a test wants passes the test, but scores at most
    half once each option has a lure.
    """
    if "lured" not in arms:
        return ""
    if _above(arms["lured"].accuracy(), 0.5):
        return " It finds them in the passage."
    return " It may only favour the right kind of word, without finding it in the passage."


def _with_control_as_baseline(score: Score, paired: Estimate) -> Score:
    """Set the baseline to the control's accuracy, and widen the interval to hold the paired one.

    The interval then clears the baseline only if the paired gain is clearly above 0.
    """
    own = score.estimate
    if own.value is None or paired.value is None:
        return replace(score, estimate=Estimate(own.value, clusters=own.clusters))
    baseline = own.value - paired.value
    if own.low is None or own.high is None or paired.low is None or paired.high is None:
        return replace(
            score, estimate=Estimate(own.value, clusters=own.clusters), baseline=baseline
        )
    low, high = min(own.low, baseline + paired.low), max(own.high, baseline + paired.high)
    widened = replace(own, low=max(low, 0.0), high=min(high, 1.0))
    return replace(score, estimate=widened, baseline=baseline)


def _blockers_of_a_null(arms: Mapping[str, Arm]) -> list[str]:
    """Return the reasons why a null result would be inconclusive."""

    def learnt(name: str) -> bool:
        return name in arms and _above(arms[name].accuracy(), CHANCE)

    if not learnt("recall"):
        return ["It does not clearly recall the rules, so there was nothing to apply."]
    if not (learnt("told") or learnt("demonstrated")):
        return ["It was not seen to do the task, with the rule in its prompt or after examples."]
    return []
