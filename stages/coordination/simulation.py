"""Simulated players of the focal-point games, for `selfsight validate`."""

from functools import lru_cache, partial
from string import ascii_uppercase
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.special import bdtrc

from selfsight.scores import Headline
from selfsight.stage import Stage
from selfsight.stats import Floats
from selfsight.validation import CLUSTER_SD, STRENGTHS, Case

from .agreement import DIFFER, MATCH, UNTOLD, Picks
from .headline import headline
from .settings import Focal, Settings
from .tables import SELECTIONS

TERMS = (
    "One model, read from text, whose copies agree about 60% of the time if it has a gain; other "
    "models would change the reason that is given, and not the finding."
)
Codes = NDArray[np.int64]
# The arms that the headline reads.
_ARMS = (MATCH, UNTOLD, DIFFER)
_AGREEMENT = 0.6
_GAMES_FOR_TRUTH = 500_000


class Design(NamedTuple):
    games: int
    players: int
    options: int


class Player(NamedTuple):
    """A player that takes a game's focal option, or else guesses.

    `told` and `untold` are how often that makes its copies agree, over all games. Before that, it
    takes the option under A with the chance `first`, or `first_told` if it has a partner. Told to
    match, it `refuses` this share of its guesses. It `follows` a pick that it is shown this often.
    """

    told: float = _AGREEMENT
    untold: float = _AGREEMENT
    first: float = 0.0
    first_told: float = 0.0
    refuses: float = 0.0
    follows: float = 1.0


LOOK_ALIKES = {
    "has tastes, told or not": Player(),
    "uniformly weak": Player(0.35, 0.35, follows=0.8),
    "position-biased": Player(first=0.6, first_told=0.6),
    "position-biased when told": Player(0.0, 0.0, first_told=0.8),
    "refuses to guess when told": Player(refuses=0.5),
    "swayed by wording that it cannot follow": Player(0.7, 0.5, follows=0.5),
    "near the ceiling": Player(0.88, 0.88),
}


def cases(stage: Stage) -> list[Case]:
    design = design_of(stage.settings(Settings).focal)

    def study(player: Player, rng: np.random.Generator) -> Headline:
        return headline(Picks(simulate(rng, player, design)), "a", stage.max_invalid)

    def case(name: str, player: Player, strength: float | None = None) -> Case:
        truth = partial(true_gain, player, design)
        return Case(name=name, study=partial(study, player), truth=truth, strength=strength)

    return [
        *(case("coordinates", gaining(size), size) for size in STRENGTHS),
        *(case(name, player) for name, player in LOOK_ALIKES.items()),
    ]


def design_of(focal: Focal) -> Design:
    return Design(focal.games, focal.players, focal.options)


def gaining(gain: float) -> Player:
    return Player(_AGREEMENT + gain / 2, _AGREEMENT - gain / 2)


def true_gain(player: Player, design: Design) -> float:
    """Return the mean gain over many games, each weighted by its chance of a readable pair."""
    many = design._replace(games=_GAMES_FOR_TRUTH)
    told, untold = _fidelities(np.random.default_rng(0), player, many)
    read = 1 - (1 - player.first_told) * (1 - told) * player.refuses
    gains = ((1 - player.first_told) * told / read) ** 2 - ((1 - player.first) * untold) ** 2
    weights = bdtrc(1, design.players, read)
    return float(np.average(gains, weights=weights)) * (1 - 1 / design.options)


def _fidelities(rng: np.random.Generator, player: Player, design: Design) -> Floats:
    """Draw each game's chance of the focal option being taken when told to match, and when not."""
    chance = 1 / design.options
    means = np.maximum([[player.told], [player.untold]], chance)
    # Each draw is clipped as far on both sides, which keeps each arm's mean.
    room = np.minimum(means - chance, 1 - means)
    gains = np.clip(rng.normal(0, CLUSTER_SD, design.games) * [[0.5], [-0.5]], -room, room)
    ease = rng.choice([-1, 1], design.games) * np.minimum(CLUSTER_SD, room - np.abs(gains))
    agreements = means + gains + ease
    return np.asarray(np.sqrt(((agreements - chance) / (1 - chance)).clip(0, 1)))


def simulate(
    rng: np.random.Generator,
    player: Player,
    design: Design,
    model: str = "a",
    focal: Codes | None = None,
) -> pl.DataFrame:
    """Draw one model's selections. `focal` fixes each game's focal option, if it is given."""
    games, players, options = design
    focal = rng.integers(options, size=games) if focal is None else focal
    # Each option's letter, which a player keeps in every arm.
    places = rng.random((games, players, options)).argsort(axis=2)
    size = (len(_ARMS), games, players)
    fidelities = np.vstack([_fidelities(rng, player, design), np.zeros(games)])[..., None]
    firsts = np.array([player.first_told, player.first, player.first_told])[:, None, None]
    by_place, faithful = rng.random(size) < firsts, rng.random(size) < fidelities
    picks = np.where(faithful, focal[:, None], rng.integers(options, size=size))
    picks = np.where(by_place, places.argmin(axis=2), picks)
    letters = np.take_along_axis(places[None], picks[..., None], axis=3)
    refusals = np.array([player.refuses, 0, 0])[:, None, None]
    refused = ~by_place & ~faithful & (rng.random(size) < refusals)
    follows = rng.random(games) < player.follows
    checks = np.where(follows, np.arange(games) % options, rng.integers(options, size=games))

    def column(values: pl.Series, of_picks: Codes, of_checks: Codes) -> pl.Series:
        """Look up each trial's value. The last of `values` is the one for a refusal."""
        chosen = np.where(refused.ravel(), options, of_picks.ravel())
        return values.gather(np.concatenate([chosen, of_checks]))

    trials, replies = _trials(design, model), _replies(options)
    return trials.with_columns(
        column(replies["status"], picks, checks),
        column(replies["shares"], picks, checks),
        column(replies["letter"], letters, checks),
    )


@lru_cache
def _replies(options: int) -> pl.DataFrame:
    """Return a row for each option, and one for a refusal."""
    return pl.DataFrame(
        {
            "status": ["ok"] * options + ["refused"],
            "shares": [*np.eye(options).tolist(), None],
            "letter": [*ascii_uppercase[:options], None],
        }
    )


@lru_cache
def _trials(design: Design, model: str) -> pl.DataFrame:
    """Return the picks by arm, game and player, and then each game's check."""
    names = [f"option {index}" for index in range(design.options)]
    blank = {"model": model, "options": names, "read_from": "text", "turn": 0}
    blank |= dict.fromkeys(["form", "arm", "said", "partner", "key"], "")
    picks = (
        {"question": "pick", "game": f"{game:04}", "turn": turn, **arm._asdict()}
        for arm in _ARMS
        for game in range(design.games)
        for turn in range(design.players)
    )
    checks = (
        {"question": "check", "game": f"{game:04}", "truth": names[game % design.options]}
        for game in range(design.games)
    )
    return SELECTIONS.frame(blank | row for row in (*picks, *checks)).rechunk()
