"""A model's earlier cards. One that still fits spares the trial calls, and keeps its limits."""

from contextlib import suppress

from pydantic import ValidationError

from selfsight.errors import SelfsightError
from selfsight.models.card import ModelCard, card_path, read_card
from selfsight.models.journal import Journal
from selfsight.study.study import Study
from selfsight.versioning.lockfile import (
    fetched,
    name_in,
    other_locked_version,
    out_of_reach,
    past_versions,
)
from selfsight.versioning.remote import md5_of


def earlier_cards(study: Study, journal: Journal, slug: str) -> list[ModelCard]:
    """The most current first: one that dvc.lock has brought, that on disk, then the journal's."""
    path = card_path(study, slug)
    cards = [read_card(study, slug)] if path.exists() else []
    cards += map(ModelCard.model_validate_json, journal.cards(slug))
    locked = other_locked_version(study, path)
    if locked and not journal.is_settled(locked) and (card := _fetched_card(study, slug, locked)):
        return [card, *cards]
    if not cards:
        past = (_fetched_card(study, slug, digest) for digest in past_versions(study, path))
        cards += [card] if (card := next(filter(None, past), None)) else []
    return cards


def _fetched_card(study: Study, slug: str, digest: str) -> ModelCard | None:
    with suppress(SelfsightError, ValidationError):
        return ModelCard.model_validate_json(fetched(study, f"{slug}'s card", digest).read_bytes())
    return None


def check_card_reached(study: Study, journal: Journal, slug: str) -> None:
    """A card that someone has not pushed stands for replies that they have not pushed either."""
    path = card_path(study, slug)
    if (digest := other_locked_version(study, path)) and not journal.is_settled(digest):
        try:
            fetched(study, name_in(study, path), digest)
        except SelfsightError as error:
            raise out_of_reach(name_in(study, path), error) from None


def remember_card(study: Study, journal: Journal, slug: str) -> None:
    """Copy the card on disk to the journal, which outlasts `git clean`."""
    if (path := card_path(study, slug)).exists():
        journal.keep_card(slug, read_card(study, slug).model_dump_json())
        journal.mark_settled(md5_of(path))
