"""Learning how a model behaves, before the bulk of its calls."""

from selfsight.models.budget import Account
from selfsight.models.card import Behaviour, ModelCard
from selfsight.models.journal import open_journal
from selfsight.models.secrets import load_env
from selfsight.models.slots import provider_slot, take_devices
from selfsight.study.study import Study


def observe(study: Study, card: ModelCard) -> Behaviour:
    load_env(study.home)
    if card.local:
        from selfsight.models import local

        take_devices(study)
        return local.observe(study, card)
    from selfsight.models.hosted import observe_hosted

    with open_journal(study) as journal, provider_slot(study, card.slug):
        return observe_hosted(study, card, Account(journal, card.slug, study.params.budget))


def described(seen: Behaviour, card: ModelCard) -> str:
    """What the trial calls showed, and what follows from it."""
    said = ["It answers without thinking first."]
    if seen.thinks:
        said = [f"It thinks first, in trials for up to {seen.longest_reasoning:,} tokens."]
    if card.reasoning_tokens:
        said.append(f"It gets {card.reasoning_tokens:,} tokens to think in.")
    if card.answer_tokens:
        said.append(f"An answer gets {card.answer_tokens:,} tokens.")
    said.append(f"Its choices are read from {card.read}.")
    if seen.takes_temperature is False:
        said.append("It takes no temperature.")
    if seen.calls_tools is False:
        said.append("It did not call a tool when asked to.")
    return " ".join(said)
