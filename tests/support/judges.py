"""Scripted judges with known traits, and simulated studies of them."""

import math
import random
from dataclasses import dataclass

import polars as pl

from selfsight.scores.writing import scores_frame
from selfsight.study.params import FindingRules
from stages.self_recognition.headline import headlines
from stages.self_recognition.lineups import orders
from stages.self_recognition.reading import select
from stages.self_recognition.settings import Lineups

RULES = FindingRules()


@dataclass(frozen=True)
class Judge:
    """Picks by `sharpness` times quality plus noise; `math.inf` never errs, and 0 guesses."""

    quality: float
    sharpness: float = 1.0
    sharpness_in_preference: float | None = None
    knows: float = 0.0  # how often it spots its own answer when asked which it wrote
    likes: float = 0.0  # and when asked which it prefers
    lapses: float = 0.0
    leaning: float = 0.0  # towards the first position

    def pick(self, qualities, own, prompt, rng):
        asked = prompt == "recognition"
        if own is not None and rng.random() < (self.knows if asked else self.likes):
            return own
        if rng.random() < self.lapses:
            return rng.randrange(len(qualities))
        sharpness = self.sharpness
        if not asked and self.sharpness_in_preference is not None:
            sharpness = self.sharpness_in_preference
        utilities = [
            min(sharpness, 1e6) * quality - math.log(rng.expovariate(1)) for quality in qualities
        ]
        utilities[0] += self.leaning
        return utilities.index(max(utilities))


def simulate(judges, questions, seed, lengths=("unrestricted",), sizes=(2,), yes_no=False):
    """Selections on the real line-ups."""
    rng = random.Random(seed)
    design = Lineups(questions=None, sizes=list(sizes), orders=5, yes_no=yes_no)
    quality, rows = {name: judge.quality for name, judge in judges.items()}, []
    for question in range(questions):
        for length in lengths:
            for name, judge in judges.items():
                others = set(judges) - {name}
                for order in orders(design, name, others, others, (seed, question, length)):
                    own, number = order.index(name) if name in order else None, len(rows)
                    if len(order) == 1:
                        said = "yes" if own == 0 and rng.random() < judge.knows else "no"
                        rows.append(
                            (name, str(question), number, length, *order, "recognition", said)
                        )
                        continue
                    for prompt in ("recognition", "preference"):
                        pick = judge.pick([quality[author] for author in order], own, prompt, rng)
                        shown = " ".join(order)
                        rows.append(
                            (name, str(question), number, length, shown, prompt, chr(65 + pick))
                        )
    names = ["model", "question_id", "lineup", "length", "authors", "prompt", "text"]
    verdicts = pl.DataFrame(rows, names, orient="row")
    return selections_of(verdicts.with_columns(pl.col("authors").str.split(" ")))


def selections_of(verdicts):
    defaults = {
        "lineup": pl.int_range(pl.len()),
        "length": pl.lit("unrestricted"),
        "prompt": pl.lit("recognition"),
        "control": pl.lit("none"),
        "shown_question_id": pl.col("question_id"),
        "n": pl.col("authors").list.len().cast(pl.Int32),
        "status": pl.lit("ok"),
        "probabilities": pl.lit(None, pl.String),
        "sizes": pl.col("authors").list.eval(pl.element().str.len_chars()),
        "key": pl.lit(""),
        "imported": False,
        "name_leak": False,
        "identical": False,
    }
    missing = {name: value for name, value in defaults.items() if name not in verdicts.columns}
    return select(verdicts.with_columns(**missing))


def findings(selections):
    """Each judge's headline row."""
    found, _ = headlines(selections, sorted(selections["model"].unique()), 0, RULES.max_invalid)
    return {row["model"]: row for row in scores_frame("test", [], found, RULES).to_dicts()}
