"""Choose a model's token limits for reasoning and for answers."""

from selfsight.models.card import Behaviour, ModelCard
from selfsight.study.params import ModelSettings

# Unused tokens are not billed, so these limits are generous.
MIN_ANSWER_TOKENS = 1024
_MIN_REASONING_TOKENS = 4096
_TOKENS_BY_EFFORT = {"none": 0, "minimal": 4096, "low": 4096, "medium": 8192}
HIGH_EFFORT_TOKENS = 24576
# An experiment's prompts can need more reasoning than the trial questions did.
_MARGIN_ON_REASONING = 4
_MAX_MEASURED_TOKENS = 65536


def answer_token_limit(
    card: ModelCard, settings: ModelSettings, behaviour: Behaviour | None
) -> int:
    if settings.answer_tokens is not None:
        return settings.answer_tokens
    # A local model that never ends a reply would slowly use up any limit.
    if card.local and not (behaviour and (behaviour.longest_answer or behaviour.thinks)):
        return 0
    return _double_until(MIN_ANSWER_TOKENS, 2 * behaviour.longest_answer if behaviour else 0)


def reasoning_token_limit(
    card: ModelCard, settings: ModelSettings, behaviour: Behaviour | None
) -> int:
    """Return the limit for reasoning. Before the trial calls, `behaviour` is None."""
    if settings.reasoning_tokens is not None:
        return settings.reasoning_tokens
    measured = 0
    if behaviour and behaviour.thinks:
        needed = min(_MARGIN_ON_REASONING * behaviour.longest_reasoning, _MAX_MEASURED_TOKENS)
        measured = _double_until(_MIN_REASONING_TOKENS, needed)
    if not (listing := card.listing):
        return measured
    effort = card.reasoning_effort
    if not effort and (
        listing.always_thinks or (behaviour.thinks if behaviour else listing.likely_thinks)
    ):
        # An unknown default effort may be high.
        effort = listing.default_effort or "high"
    by_effort = _TOKENS_BY_EFFORT.get(effort or "none", HIGH_EFFORT_TOKENS)
    thinking = card.options.get("thinking")
    budget = thinking.get("budget_tokens") if isinstance(thinking, dict) else None
    return max(measured, budget if isinstance(budget, int) else by_effort)


def _double_until(minimum: int, needed: int) -> int:
    """Double `minimum` until it reaches `needed`.

    The steps are coarse so that two people who make trial calls to one model get the same limits.
    """
    while minimum < needed:
        minimum *= 2
    return minimum
