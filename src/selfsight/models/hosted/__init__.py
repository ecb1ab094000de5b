"""Hosted models, called through LiteLLM. Importing this package's modules takes seconds."""

import os
from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING

from selfsight.errors import SelfsightError
from selfsight.models.budget import Account
from selfsight.models.card import Behaviour, ModelCard
from selfsight.models.request import Call
from selfsight.models.unusable import EarlyStop
from selfsight.study.study import Study
from selfsight.system.terminal import say

if TYPE_CHECKING:
    from selfsight.models.hosted.provider import Provider

# LiteLLM reads these on import. They stop it from downloading a price list and loading a .env.
os.environ["LITELLM_OFFLINE_MODE"] = "true"
os.environ.setdefault("LITELLM_MODE", "PRODUCTION")


def open_hosted(
    study: Study, card: ModelCard, account: Account, early_stop: EarlyStop
) -> Callable[[Iterator[Call], Callable[[], object]], None]:
    from selfsight.models.hosted.loop import CallLoop
    from selfsight.models.hosted.provider import Provider

    settings = study.params.models[card.slug]
    provider = Provider(card, settings)
    _check_price(account, provider)
    pace = study.state / "pace" / f"{card.slug}.json"
    return partial(CallLoop(provider, account, settings.limits, pace).run, early_stop)


def run_hosted_trials(study: Study, card: ModelCard, account: Account) -> Behaviour:
    from selfsight.models.hosted.trials import Trials

    trials = Trials(card, study.params.models[card.slug], account)
    _check_price(account, trials.provider)
    return trials.run()


def _check_price(account: Account, provider: "Provider") -> None:
    slug = provider.card.slug
    if account.budget.money is None or provider.price or provider.reports_costs:
        return
    if not provider.counts_as_free:
        raise SelfsightError(
            f"The money cap cannot apply to {slug}, whose price is not known. In params.yaml, "
            f"set models.{slug}.price to {{input: …, output: …}} in dollars for a million tokens, "
            "or set budget.money to null."
        )
    say(f"{slug} has no price and is on your own endpoint, so it counts as free.")
