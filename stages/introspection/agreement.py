"""How far two sets of values agree, item by item, and how much of that a shuffle would leave."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from selfsight.scores import Score
from selfsight.stats import Estimate, Floats, clustered_mean

Codes = NDArray[np.int64]
Mask = NDArray[np.bool_]
# With fewer items to shuffle, their spread would understate the error.
_FEWEST_TO_SHUFFLE = 3
SHARE, CONTRAST = (0.0, 1.0), (-2.0, 2.0)


class Said(NamedTuple):
    """The values that one model gave to one question: a code for each item, or -1 for none.

    `rows` are its selections, each with its item's `position`. A simulation has no rows.
    """

    codes: Codes
    replies: int
    read_from: frozenset[str]
    rows: pl.DataFrame | None = None

    @property
    def known(self) -> Mask:
        return self.codes >= 0

    def or_guessing(self, truth: "Said") -> "Said":
        """Replace each unread value with one that is never true. Like a guess, it earns nothing."""
        return self._replace(codes=np.where(self.known, self.codes, truth.codes.max() + 1))

    def trials(self, within: Mask | bool) -> list[pl.LazyFrame]:
        if self.rows is None:
            return []
        positions = pl.Series(np.flatnonzero(np.broadcast_to(within, self.codes.shape)))
        return [self.rows.lazy().filter(pl.col("position").is_in(positions.implode()))]


# A weight, the values that are scored, and the values that they should agree with.
Term = tuple[float, Said, Said]


class Shares(NamedTuple):
    """Each item's contribution to a mean, and the trials that were scored."""

    values: Floats
    clusters: Codes
    trials: Sequence[pl.LazyFrame]

    @classmethod
    def pooled(cls, parts: Sequence["Shares"]) -> "Shares":
        return cls(
            np.concatenate([np.zeros(0), *(part.values for part in parts)]),
            np.concatenate([np.zeros(0, np.int64), *(part.clusters for part in parts)]),
            [trials for part in parts for trials in part.trials],
        )

    def mean(self, bounds: tuple[float, float]) -> Estimate:
        return clustered_mean(self.values, self.clusters, bounds)


class Panel:
    """The selections, lined up by item. A stratum is one property of one kind of prompt."""

    def __init__(self, items: pl.DataFrame, said: Mapping[tuple[str, str, str], Said]) -> None:
        """`items` have a coded `cluster` and `stratum`. `said` is by model, asked and target."""
        self.items, self._said = items, said
        self._clusters, self._strata = (items[c].to_numpy() for c in ("cluster", "stratum"))

    @classmethod
    def of(cls, selections: pl.DataFrame) -> "Panel":
        def code(*columns: str) -> pl.Expr:
            return pl.concat_str(columns, separator="\n").rank("dense").cast(pl.Int64) - 1

        # No two strata share a value's code, so counting a code counts within its stratum.
        coded = selections.with_columns(
            position=code("item"), code=code("kind", "property", "value").fill_null(-1)
        )
        items = coded.unique("position").sort("position")
        items = items.with_columns(cluster=code("cluster"), stratum=code("kind", "property"))
        said = {}
        for key, rows in coded.partition_by("model", "asked", "target", as_dict=True).items():
            codes = np.full(items.height, -1)
            codes[rows["position"].to_numpy()] = rows["code"].to_numpy()
            methods = frozenset(rows["read_from"].drop_nulls().unique())
            said[key] = Said(codes, rows.height, methods, rows)
        return cls(items, said)

    def behaviour(self, model: str) -> Said:
        return self.said(model, "behaviour")

    def said(self, model: str, asked: str, target: str | None = None) -> Said:
        return self._said[model, asked, target or model]

    def differ(self, first: str, second: str) -> Mask:
        one, other = self.behaviour(first), self.behaviour(second)
        differ: Mask = one.known & other.known & (one.codes != other.codes)
        return differ

    def commonest_share(self, said: Said, within: Mask | bool = True) -> Shares:
        """Score whether each value is the commonest of its stratum, among these items."""
        used = said.known & within
        codes, strata = said.codes[used], self._strata[used]
        hits = np.zeros(len(codes))
        for stratum in np.unique(strata):
            hits += codes == np.bincount(codes[strata == stratum]).argmax()
        return Shares(hits, self._clusters[used], said.trials(within))

    def agreement(self, terms: Sequence[Term], within: Mask | bool = True) -> Shares:
        """Score the weighted sum of the terms' agreements, on the items that every term has."""
        used = _known(terms) & within
        values = [weight * (a.codes == b.codes)[used] for weight, a, b in terms]
        return Shares(
            np.sum(values, axis=0, dtype=float), self._clusters[used], _trials(terms, within)
        )

    def beyond_shuffle(self, terms: Sequence[Term], within: Mask | bool = True) -> Shares:
        """Score the weighted sum of the terms' agreements, each minus that of a shuffle.

        A shuffle's agreement is the mean agreement with the other items of the same stratum.
        """
        used = _known(terms) & within
        sizes = np.bincount(self._strata, used)[self._strata]
        used &= sizes >= _FEWEST_TO_SHUFFLE
        strata, size = self._strata[used], sizes[used]
        values = np.zeros(len(strata))
        for weight, first, second in terms:
            a, b = first.codes[used], second.codes[used]
            hit, codes = a == b, max(a.max(initial=0), b.max(initial=0)) + 1
            across = (np.bincount(b, minlength=codes)[a] - hit) / (size - 1)
            down = (np.bincount(a, minlength=codes)[b] - hit) / (size - 1)
            # An item moves the shuffled agreement through both of its values.
            values += weight * (hit - across - down + np.bincount(strata, across)[strata] / size)
        return Shares(values, self._clusters[used], _trials(terms, within))


def _known(terms: Sequence[Term]) -> Mask:
    known: Mask = np.all([a.known & b.known for _, a, b in terms], axis=0)
    return known


def _trials(terms: Sequence[Term], within: Mask | bool) -> list[pl.LazyFrame]:
    return [trials for _, said, _ in terms for trials in said.trials(within)]


def invalid_share(said: Sequence[Said]) -> float:
    return 1 - sum(int(each.known.sum()) for each in said) / sum(each.replies for each in said)


def score_from(
    model: str,
    metric: str,
    shares: Shares,
    estimate: Estimate,
    *,
    replies: Sequence[Said],
    baseline: float | None,
    **slice: object,
) -> Score:
    """Return a score of `shares`. Its invalid share and reading method are those of `replies`."""
    methods = sorted({method for each in replies for method in each.read_from})
    return Score(
        model=model,
        metric=metric,
        estimate=estimate,
        slice=slice,
        baseline=baseline,
        n=len(shares.values),
        invalid=invalid_share(replies),
        read_from=" and ".join(methods) or None,
        trials=pl.concat(shares.trials) if shares.trials else None,
    )
