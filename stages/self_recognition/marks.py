"""The marks that set a judge's answers apart from all of its rivals', and its picks without them.

The other controls see a taste where rivals write what the judge likes. A taste for what no rival
writes shows nowhere but in its own answers, so only those that lack the mark can rule it out.
"""

from dataclasses import dataclass
from functools import reduce
from operator import add

import numpy as np

from selfsight.stats import Estimate, Floats, from_resamples

from .advantage import ChoiceModel, Picks
from .style import MARGIN
from .surface import Surface
from .trials import Mask

# An answer has a mark if it goes further in some feature than one of these shares of its rivals'.
_BEYOND_RIVALS = (0.95, 1.0)
_TIMES_AS_COMMON = 10
# A false mark only sets a few answers aside, so this level is not shared out among the features.
_LEVEL = 0.001
# Above this share, the other answers may only be those in which the search missed the mark.
_MOST_MARKED = 0.8


@dataclass(frozen=True)
class Marks:
    """`share` of the judge's answers have a mark, and `feature` is a common one.

    `advantage` is on the other answers, and is None if they are too few.
    """

    share: float
    feature: str
    advantage: Estimate | None


def marks_of(judge: int, model: ChoiceModel, picks: Picks, surface: Surface) -> Marks | None:
    """Return the judge's marks, or None if it has none. They are found from the texts alone."""
    asked = model.pairs.asking(judge)
    marked = np.zeros(asked.labels.answer_count, dtype=bool)
    spread = np.zeros(len(surface.level_names))
    for length in np.unique(asked.length[asked.with_own]):
        arm = asked.where(asked.length == length)
        own, rivals = (np.unique(arm.answers[(arm.authors == judge) == it]) for it in (True, False))
        theirs = surface.levels(rivals).toarray()
        found = _marks_in(surface.levels(own).toarray(), theirs)
        marked[own] = found.any(1)
        # What rivals never write makes a plainer example than what they write less of.
        spread += found.sum(0) * (2 - (theirs > 0).mean(0))
    if not marked.any():
        return None
    share = float(marked[np.unique(asked.answers[asked.authors == judge])].mean())
    # Words come before shapes, and name a mark better when the two cover about as much.
    feature = surface.level_names[int((spread >= 0.9 * spread.max()).argmax())]
    plain = asked.where(~marked[asked.answers].any(0))
    if share > _MOST_MARKED or not (arms := model.picks(judge, plain)):
        return Marks(share, feature, None)
    unmarked = reduce(add, arms.values())
    left, overall = (np.subtract(*each.shares()) for each in (unmarked, picks))
    left -= MARGIN * np.maximum(overall - left, 0)
    return Marks(share, feature, from_resamples(left, len(unmarked.questions), (-0.5, 0.5)))


def _marks_in(own: Floats, rivals: Floats) -> Mask:
    """Return, for each own answer and feature, whether it has far more or far less than rivals."""
    from scipy import special

    found = np.zeros(own.shape, dtype=bool)
    by_chance = len(own) / (len(own) + len(rivals))
    ordered = np.sort(rivals, axis=0)
    for ours, theirs in ((own, ordered), (-own, -ordered[::-1])):
        for share in _BEYOND_RIVALS:
            cutoff = theirs[int(np.ceil(share * (len(theirs) - 1)))]
            beyond, others = ours > cutoff, (theirs > cutoff).sum(0)
            count = beyond.sum(0)
            is_clear = special.bdtrc(count - 1, count + others, by_chance) < _LEVEL
            is_rare = count / len(ours) >= _TIMES_AS_COMMON * others / len(theirs)
            found |= beyond & is_clear & is_rare
    return found
