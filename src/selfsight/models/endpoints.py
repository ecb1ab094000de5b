"""Track which endpoints serve the same hosted model.

A journal key includes the endpoint, and only the user knows whether two endpoints serve the same
model. `selfsight same-endpoint` records that as `moved` in params.yaml. If the old endpoint held a
credential, which must not be committed, it records it in the journal instead.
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
    """Return the card at its keys' endpoint, then at each endpoint declared to be the same."""
    same = journal.same_endpoints(endpoint_of(card.as_stored))
    return [
        card.as_stored,
        *(card.with_connection(Connection(**json.loads(each)[1])) for each in same),
    ]


def check_address_not_reused(
    study: Study, journal: Journal, card: ModelCard, earlier: list[ModelCard]
) -> None:
    """Raise if the model has another model's former address, and so would get its replies."""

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
