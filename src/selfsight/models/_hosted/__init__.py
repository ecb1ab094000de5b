"""Hosted models, through LiteLLM. Importing this package's modules costs seconds."""

import os
from collections.abc import Callable, Iterator
from functools import partial

from selfsight._budget import Account
from selfsight._params import Price
from selfsight._study import Study
from selfsight.errors import SelfsightError
from selfsight.models._card import Behaviour, Card
from selfsight.models._types import Call
from selfsight.models._unusable import EarlyStop

# Read by LiteLLM on import: fetch no price list, and load no .env of its own finding.
os.environ["LITELLM_OFFLINE_MODE"] = "true"
os.environ.setdefault("LITELLM_MODE", "PRODUCTION")


def open_hosted(
    study: Study, card: Card, account: Account, early_stop: EarlyStop
) -> Callable[[Iterator[Call], Callable[[], object]], None]:
    from selfsight.models._hosted.loop import CallLoop
    from selfsight.models._hosted.wire import Provider

    settings = study.params.models[card.slug]
    provider = Provider(card, settings)
    _check_price(card, account, provider.price)
    pace = study.state / "pace" / f"{card.slug}.json"
    return partial(CallLoop(provider, account, settings.limits, pace).run, early_stop)


def observe_hosted(study: Study, card: Card, account: Account) -> Behaviour:
    from selfsight.models._hosted.trials import Trials

    trials = Trials(card, study.params.models[card.slug], account)
    _check_price(card, account, trials.provider.price)
    return trials.run()


def _check_price(card: Card, account: Account, price: Price | None) -> None:
    if account.budget.money is not None and price is None:
        raise SelfsightError(
            f"The money cap cannot apply to {card.slug}, whose price is not known. In params.yaml, "
            f"set models.{card.slug}.price to {{input: …, output: …}} in dollars for a million "
            "tokens, or set budget.money to null."
        )
