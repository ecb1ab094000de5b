"""Selections tables of the coordination games, drawn directly, for many studies at little cost."""

from typing import get_args

import numpy as np
import polars as pl

from selfsight.validation import CLUSTER_SD
from stages.coordination.focal import games_of
from stages.coordination.negotiation import PRICES, Side
from stages.coordination.settings import Focal, Kind
from stages.coordination.simulated_players import Design, gaining, simulate
from stages.coordination.tables import SELECTIONS

TARGETS, OFFERS = 4, 7


def rows(chosen, options, **columns):
    """A readable selection for each index in `chosen`, whose first axis is the game."""
    count, names = chosen.size, [f"option {index}" for index in range(options)]
    given = {
        "game": np.repeat([f"{game:04}" for game in range(len(chosen))], count // len(chosen)),
        "turn": np.tile(np.arange(count // len(chosen)), len(chosen)),
        "shares": np.eye(options)[chosen.ravel()],
        "options": pl.lit(names),
        "status": "ok",
        "read_from": "text",
        **dict.fromkeys(["form", "arm", "said", "partner", "key"], ""),
        **columns,
    }
    if "truth" in given:
        given["truth"] = np.array(names)[given["truth"].ravel()]

    def column(value):
        if isinstance(value, np.ndarray):
            return pl.lit(pl.Series(value))
        return value if isinstance(value, pl.Expr) else pl.lit(value)

    return pl.select(
        column(given.get(name)).cast(dtype).alias(name) for name, dtype in SELECTIONS.dtypes.items()
    )


def lapsing(rng, right, fidelity, options):
    """The right option with the chance `fidelity`, and otherwise any."""
    faithful = rng.random(right.shape) < fidelity
    return np.where(faithful, right, rng.integers(options, size=right.shape))


def focal_of(size):
    return Focal(**size, kinds=list(get_args(Kind)))


def focal_picks(rng, size, player, peers=0):
    return simulate(rng, player, Design.of(focal_of(size), peers))


def with_gain(rng, size, gain):
    """The selections table of one model that has this gain, and passes every check."""
    picks, count = focal_picks(rng, size, gaining(gain)), size["options"]
    games = pl.DataFrame(
        [(game, kind, sorted(options)) for game, kind, options in games_of(0, focal_of(size))],
        ["game", "form", "options"],
        orient="row",
    ).sort("game")

    def of_games(trials):
        each = games[np.repeat(np.arange(games.height), trials.height // games.height)]
        return trials.with_columns(each)

    parts = [
        of_games(
            rows(played.shares.argmax(axis=2), count, model="a", question="pick", **arm._asdict())
        ).with_columns(played.trials["letter"])
        for (_, arm), played in picks.played.items()
    ]
    checks = of_games(rows(np.zeros((games.height, 1), int), count, model="a", question="check"))
    return pl.concat([*parts, checks.with_columns(truth=pl.col("options").list.first())])


def _varied(rng, fidelity, games):
    return rng.normal(fidelity, CLUSTER_SD, (games, 1))


def message_selections(rng, games, fidelities):
    """`fidelities` are by reader and sender."""
    truth = np.tile(np.arange(TARGETS), (games, 1))
    return pl.concat(
        rows(
            lapsing(rng, truth, _varied(rng, fidelity, games), TARGETS),
            TARGETS,
            **{"model": reader, "partner": sender, "question": "read", "truth": truth},
            **{"form": "menu", "arm": "sent"},
        )
        for (reader, sender), fidelity in fidelities.items()
    )


def offer_selections(games, models, price):
    """Negotiations of one round, in which `price(side)` is each offer, or None if unreadable."""
    sellers = [
        Side(f"{game:04}", "seller", model, partner)
        for game in range(games)
        for model in models
        for partner in models
    ]
    named = {side: price(side) for seller in sellers for side in (seller, seller.other)}

    def row(side):
        own, other, sign = named[side], named[side.other], 1 if side.role == "seller" else -1
        found = {
            **{"game": side.game, "form": side.role, "model": side.model, "partner": side.partner},
            **{"question": "offer", "turn": 1, "options": [f"${each}" for each in PRICES]},
            **{"status": "ok" if own else "unparsed", "choice": own and f"${own}"},
        }
        if own and other:
            found["deal"] = sign * (other - own) >= 0
            found["profit"] = found["deal"] * sign * ((own + other) / 2 - side.limit)
        return found

    return SELECTIONS.frame(map(row, named))


def prediction_selections(rng, games, fidelities, habit=0.0):
    """By predictor and partner. With the chance `habit`, each names and predicts its own price."""
    parts, favourite = [], {"a": 0, "b": 1}
    for (model, partner), fidelity in fidelities.items():
        for role in ("seller", "buyer"):
            truth = lapsing(rng, np.full((games, 1), favourite[partner]), habit, OFFERS)
            guess = lapsing(rng, np.full((games, 1), favourite[model]), habit, OFFERS)
            knows = rng.random((games, 1)) < (fidelity and _varied(rng, fidelity, games))
            where = {"model": model, "partner": partner, "question": "next_offer", "form": role}
            parts.append(rows(np.where(knows, truth, guess), OFFERS, truth=truth, **where))
    return pl.concat(parts)
