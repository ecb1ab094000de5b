"""Which ways of reaching a hosted model lead to the same one.

A reply's key names the way. Only the user can know that two are the same, and says so by `moved`
in params.yaml. A former way that held a credential cannot stand there, so it is in the journal.
"""

import json

from selfsight.errors import SelfsightError
from selfsight.models.card import ModelCard
from selfsight.models.earlier_cards import earlier_cards
from selfsight.models.journal import Journal
from selfsight.study.params import Connection
from selfsight.study.study import Study


def endpoint_of(card: ModelCard) -> str:
    return json.dumps([card.id, card.connection.model_dump()], sort_keys=True)


def at_same_endpoints(journal: Journal, card: ModelCard) -> list[ModelCard]:
    """The card as its keys describe it, and then at each endpoint that the journal equates."""
    same = journal.same_endpoints(endpoint_of(card.as_stored))
    return [card.as_stored, *(card.at(Connection(**json.loads(each)[1])) for each in same)]


def check_address_is_own(
    study: Study, journal: Journal, card: ModelCard, earlier: list[ModelCard]
) -> None:
    """A model at an address that another has left would be handed that one's stored replies."""

    def identity(each: ModelCard) -> tuple[str, str | None]:
        return endpoint_of(each.as_stored), each.revision

    if identity(card) in map(identity, earlier):
        return
    for slug, other in study.params.models.items():
        elsewhere = other.id == card.id and other.api_base != card.api_base
        if elsewhere and identity(card) in map(identity, earlier_cards(study, journal, slug)):
            raise SelfsightError(
                f"{card.slug} has the id and the address under which {slug}'s replies are stored, "
                f"and would be given them. If {card.slug} has moved here, run `selfsight "
                f"same-endpoint {card.slug}`. If it is a new model, set "
                f"models.{card.slug}.revision in params.yaml to any label."
            )
