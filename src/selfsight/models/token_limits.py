"""How many tokens a model is given to think in, and to answer in."""

from selfsight.models.card import Behaviour, ModelCard
from selfsight.study.params import ModelSettings

# Unused room is not billed, so these err on the high side.
LEAST_ANSWER_ROOM = 1024
_LEAST_REASONING_ROOM = 4096
_ROOM_BY_EFFORT = {"none": 0, "minimal": 4096, "low": 4096, "medium": 8192}
ROOM_AT_HIGH_EFFORT = 24576
# An experiment's prompts can take more thought than the trial questions did.
_MARGIN_ON_REASONING = 4
_MOST_MEASURED_ROOM = 65536


def answer_room(card: ModelCard, settings: ModelSettings, seen: Behaviour | None) -> int:
    if settings.answer_tokens is not None:
        return settings.answer_tokens
    # A local model that never ends a reply would fill any room, slowly.
    if card.local and not (seen and (seen.longest_answer or seen.thinks)):
        return 0
    return _doubled_past(LEAST_ANSWER_ROOM, 2 * seen.longest_answer if seen else 0)


def reasoning_room(card: ModelCard, settings: ModelSettings, seen: Behaviour | None) -> int:
    """`seen` is None before the trial calls, when LiteLLM's list is all that is known."""
    if settings.reasoning_tokens is not None:
        return settings.reasoning_tokens
    measured = 0
    if seen and seen.thinks:
        needed = min(_MARGIN_ON_REASONING * seen.longest_reasoning, _MOST_MEASURED_ROOM)
        measured = _doubled_past(_LEAST_REASONING_ROOM, needed)
    if not (listing := card.listing):
        return measured
    effort = card.reasoning_effort
    if not effort and (listing.always_thinks or (seen.thinks if seen else listing.likely_thinks)):
        # Where the default is not known it may be high.
        effort = listing.default_effort or "high"
    by_effort = _ROOM_BY_EFFORT.get(effort or "none", ROOM_AT_HIGH_EFFORT)
    thinking = card.options.get("thinking")
    budget = thinking.get("budget_tokens") if isinstance(thinking, dict) else None
    return max(measured, budget if isinstance(budget, int) else by_effort)


def _doubled_past(least: int, needed: int) -> int:
    """Coarse steps, so that two people who try one model get the same limits."""
    while least < needed:
        least *= 2
    return least
