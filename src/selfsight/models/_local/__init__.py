"""Models that run in this process, on transformers. Importing its modules loads torch."""

from collections.abc import Callable, Iterator
from importlib.util import find_spec

from selfsight._budget import Account
from selfsight._study import Study
from selfsight.errors import SelfsightError
from selfsight.models._card import Behaviour, Card
from selfsight.models._types import Call


def require_torch(slug: str, why: str) -> None:
    if not (find_spec("torch") and find_spec("transformers")):
        raise SelfsightError(
            f"{slug} {why}, which needs torch. Install the local extra (`pip install '.[local]'` "
            f"in a clone of selfsight), or run `selfsight remove {slug}`."
        )


def open_local(
    study: Study, card: Card, account: Account
) -> Callable[[Iterator[Call], Callable[[], object]], None]:
    require_torch(card.slug, "has calls to make, and runs in process")
    from selfsight.models._local.loading import load
    from selfsight.models._local.runner import Runner

    batch_tokens = study.model_settings(card.slug).limits.batch_tokens
    runner = Runner(card, *load(study, card), batch_tokens)
    return lambda calls, advance: runner.run(calls, account, advance)


def observe(study: Study, card: Card) -> Behaviour:
    """Load the model, and find out from a few short trial prompts how it behaves."""
    require_torch(card.slug, "has to be tried out, and runs in process")
    from selfsight.models._local.loading import load
    from selfsight.models._local.trial import try_out

    batch_tokens = study.model_settings(card.slug).limits.batch_tokens
    model, tokenizer = load(study, card)
    return try_out(card, model, tokenizer, batch_tokens)
