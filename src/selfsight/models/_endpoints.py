"""How a hosted model is reached, as apart from what it is asked.

Both are in a reply's key. Only the user can know that two ways lead to the same model.
"""

import json
from typing import Any

from selfsight._journal import Journal
from selfsight.models._card import Card

CONNECTION_OPTIONS = ("extra_headers", "headers", "extra_query", "vertex_credentials")


def steering_options(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if name not in CONNECTION_OPTIONS}


def endpoint_of(card: Card) -> str:
    options = {name: card.options[name] for name in CONNECTION_OPTIONS if name in card.options}
    return json.dumps([card.id, card.api_base, options, card.from_env], sort_keys=True)


def at_same_endpoints(journal: Journal, card: Card) -> list[Card]:
    """The card, and then the card as it was at each endpoint declared to be the same."""
    cards = [card]
    for endpoint in journal.same_endpoints(endpoint_of(card)):
        _, api_base, options, from_env = json.loads(endpoint)
        options |= steering_options(card.options)
        reached = {"api_base": api_base, "options": options, "from_env": from_env}
        cards.append(card.model_copy(update=reached))
    return cards
