"""Find a model's earlier cards. Reusing one skips the trial calls and keeps its token limits."""

from contextlib import suppress

from pydantic import ValidationError

from selfsight.errors import SelfsightError
from selfsight.models.card import ModelCard, card_path, read_card
from selfsight.models.journal import Journal
from selfsight.study.study import Study
from selfsight.versioning.lockfile import (
    fetch_to_cache,
    other_locked_version,
    past_versions,
    relative_name,
    unavailable_error,
)
from selfsight.versioning.remote import md5_of


def earlier_cards(study: Study, journal: Journal, slug: str) -> list[ModelCard]:
    """Return the model's earlier cards, most current first.

    The order is: a card in dvc.lock that the journal has not seen, the card on disk, and the
    journal's cards. If there are none, git's history is searched.
    """
    path = card_path(study, slug)
    cards = [read_card(study, slug)] if path.exists() else []
    cards += map(ModelCard.model_validate_json, journal.cards(slug))
    locked = other_locked_version(study, path)
    if locked and not journal.is_imported(locked) and (card := _fetched_card(study, slug, locked)):
        return [card, *cards]
    if not cards:
        past = (_fetched_card(study, slug, digest) for digest in past_versions(study, path))
        cards += [card] if (card := next(filter(None, past), None)) else []
    return cards


def _fetched_card(study: Study, slug: str, digest: str) -> ModelCard | None:
    with suppress(SelfsightError, ValidationError):
        return ModelCard.model_validate_json(
            fetch_to_cache(study, f"{slug}'s card", digest).read_bytes()
        )
    return None


def check_card_available(study: Study, journal: Journal, slug: str) -> None:
    """Raise if dvc.lock records a card that cannot be fetched.

    If a collaborator has not pushed a card, they have not pushed that model's replies either.
    """
    path = card_path(study, slug)
    if (digest := other_locked_version(study, path)) and not journal.is_imported(digest):
        try:
            fetch_to_cache(study, relative_name(study, path), digest)
        except SelfsightError as error:
            raise unavailable_error(relative_name(study, path), error) from None


def remember_card(study: Study, journal: Journal, slug: str) -> None:
    """Copy the card on disk to the journal, where `git clean` does not delete it."""
    if (path := card_path(study, slug)).exists():
        journal.save_card(slug, read_card(study, slug).model_dump_json())
        journal.mark_imported(md5_of(path))
