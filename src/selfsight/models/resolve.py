"""From a model's settings to its card. This calls no model."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from selfsight.errors import SelfsightError, TransientError
from selfsight.models.card import TEMPLATE_DATE, Behaviour, Lineage, ModelCard
from selfsight.models.earlier_cards import earlier_cards
from selfsight.models.endpoints import at_same_endpoints, check_address_is_own
from selfsight.models.journal import open_journal
from selfsight.models.options import check_options
from selfsight.models.token_limits import answer_room, reasoning_room
from selfsight.study.params import LOCAL_PREFIX, ModelSettings
from selfsight.study.study import Study

FOLDER_REVISION = "sha256:"
_MODEL_FILES = (".safetensors", ".json", ".jinja", ".model", ".txt")
# What a model does depends on these, so a change to one calls for new trials.
_BEHAVIOUR_DEPENDS_ON = (
    *("api_base", "from_env", "options"),
    *("revision", "system", "reasoning_effort"),
)


class Resolved(NamedTuple):
    """With `needs_trials`, the card's limits and way of reading are a guess until they are made."""

    card: ModelCard
    needs_trials: bool


def card_from_settings(slug: str, settings: ModelSettings) -> ModelCard:
    """The card before anything is looked up or tried."""
    card = ModelCard(
        slug=slug,
        id=settings.id,
        api_base=settings.api_base,
        revision=settings.revision,
        asked_revision=settings.revision,
        read=settings.read or ("probabilities" if settings.local else "text"),
        system=settings.system,
        reasoning_effort=settings.reasoning_effort,
        reasoning_tokens=0,
        date=TEMPLATE_DATE if settings.local else None,
        options=settings.options,
        from_env=settings.from_env.model_dump(exclude_defaults=True),
    )
    if settings.moved and settings.moved.now == card.connection:
        return card.model_copy(update={"stored_at": settings.moved.before})
    return card


def resolve(study: Study, slug: str) -> Resolved:
    study.check_model(slug)
    check_new_options(study, slug)
    settings = study.params.models[slug]
    card = card_from_settings(slug, settings)
    with open_journal(study) as journal:
        earlier = earlier_cards(study, journal, slug)
        earlier = [each for each in earlier if _same(card, each, "id", "asked_revision")]
        last = earlier[0] if earlier else None
        with _naming(slug):
            card = _local(study, card, last) if settings.local else _hosted(card, last)
        check_address_is_own(study, journal, card, earlier)
        alike = at_same_endpoints(journal, card)
    fitting = (
        e for e in earlier if any(_same(c, e.as_stored, *_BEHAVIOUR_DEPENDS_ON) for c in alike)
    )
    old = next(fitting, None)
    if (old and old.behaviour) or settings.states_its_limits:
        return Resolved(fitted(card, settings, old.behaviour if old else None), False)
    card = fitted(card, settings, None)
    from selfsight.models.stored_limits import has_usable_replies

    if not (old and has_usable_replies(study, old)):
        return Resolved(card, True)
    # Trials would need a key, and other limits would ask the cut-off replies again.
    room = old.reasoning_tokens if settings.reasoning_tokens is None else card.reasoning_tokens
    return Resolved(card.model_copy(update={"reasoning_tokens": room}), False)


def fitted(card: ModelCard, settings: ModelSettings, seen: Behaviour | None) -> ModelCard:
    """The card with the token limits, and the way of reading choices, that suit the model."""
    room = reasoning_room(card, settings, seen)
    if card.local:
        writes_first = seen.opens_with_label is False if seen else room > 0
        read = settings.read or ("text" if writes_first else "probabilities")
        lacks = "thinks before it answers" if seen and seen.thinks else None
    else:
        read, lacks = card.read, "gives no logprobs" if seen and seen.top_logprobs == 0 else None
    if read == "probabilities" and lacks:
        raise SelfsightError(
            f"{card.slug} {lacks}, so its choices cannot be read from probabilities. Set "
            f"models.{card.slug}.read to text in params.yaml."
        )
    rooms = {"reasoning_tokens": room, "answer_tokens": answer_room(card, settings, seen)}
    return card.model_copy(update={"behaviour": seen, "read": read, **rooms})


def check_new_options(study: Study, slug: str) -> None:
    """Options that a card already holds are in its replies' keys, so they are left alone."""
    settings = study.params.models[slug]
    if settings.options and not settings.local:
        with open_journal(study) as journal:
            held = {name for card in earlier_cards(study, journal, slug) for name in card.options}
        with _naming(slug):
            check_options(slug, settings.id, settings.options.keys() - held)


@contextmanager
def _naming(slug: str) -> Iterator[None]:
    try:
        yield
    except SelfsightError as error:
        raise type(error)(
            f"params.yaml: models.{slug}: {error} Mend it, or run `selfsight remove {slug}`."
        ) from None


def _same(card: ModelCard, old: ModelCard, *names: str) -> bool:
    return all(getattr(old, name) == getattr(card, name) for name in names)


def _hosted(card: ModelCard, old: ModelCard | None) -> ModelCard:
    if old and old.listing and _same(card, old, "api_base", "read", "reasoning_effort", "options"):
        listing = old.listing
    else:
        from selfsight.models.hosted.catalog import check_support

        listing = check_support(card)
    return card.model_copy(update={"listing": listing})


def _local(study: Study, card: ModelCard, old: ModelCard | None) -> ModelCard:
    folder = weights_folder(study, card)
    if folder.is_dir():
        revision, parameters = folder_revision(folder), None
    elif old:
        # The first resolution is a pin. It also serves a collaborator who lacks the folder.
        revision, parameters = old.revision or "", old.parameters
    else:
        revision, parameters = _hub_revision(card.id.removeprefix(LOCAL_PREFIX), card.revision)
    date = (old and old.date) or card.date
    return card.model_copy(update={"revision": revision, "parameters": parameters, "date": date})


def weights_folder(study: Study, card: ModelCard) -> Path:
    if card.finetune:
        return study.finetune_folder(card.slug) / "weights"
    if (lent := lent_weights(study, card)) and lent.is_dir():
        return lent
    return study.home / Path(card.id.removeprefix(LOCAL_PREFIX)).expanduser()


def lent_weights(study: Study, card: ModelCard) -> Path | None:
    """Where a cluster's worker keeps a model that is a folder on the coordinator."""
    digest = (card.revision or "").removeprefix(FOLDER_REVISION)
    return study.root / "lent" / digest if digest != (card.revision or "") else None


def folder_revision(folder: Path, lineage: Lineage | None = None) -> str:
    if not any(folder.glob("*.safetensors")):
        raise SelfsightError(f"{folder} holds no .safetensors weights.")
    # An adapter means something else on another base, so a finetune's key goes in too.
    digest = hashlib.sha256(lineage.key.encode() if lineage else b"")
    for path in sorted(folder.iterdir()):
        if path.suffix in _MODEL_FILES:
            with path.open("rb") as file:
                digest.update(path.name.encode() + hashlib.file_digest(file, "sha256").digest())
    return FOLDER_REVISION + digest.hexdigest()


def _hub_revision(name: str, revision: str | None) -> tuple[str, int | None]:
    from huggingface_hub import model_info, try_to_load_from_cache
    from huggingface_hub.errors import HFValidationError

    try:
        info = model_info(name, revision=revision, timeout=30)
    except HFValidationError:
        raise SelfsightError(f"{name} is neither a folder nor a name on the model hub.") from None
    except Exception as error:
        cached = try_to_load_from_cache(name, "config.json", revision=revision)
        if isinstance(cached, str):
            return Path(cached).parent.name, None
        status = getattr(getattr(error, "response", None), "status_code", None)
        cause = f"the model hub answered {status}" if status else "the model hub is out of reach"
        raise (SelfsightError if status and status < 429 else TransientError)(
            f"{name} is not a folder, and {cause}. Check the id; a gated model needs HF_TOKEN."
        ) from None
    return str(info.sha), info.safetensors.total if info.safetensors else None
