"""Models that run in this process, on transformers. Importing its modules loads torch."""

from collections.abc import Callable, Iterator
from importlib.util import find_spec

from selfsight.errors import SelfsightError
from selfsight.models.budget import Account
from selfsight.models.card import Behaviour, ModelCard
from selfsight.models.request import Call
from selfsight.study.study import Study


def require_torch(slug: str, why: str) -> None:
    if not (find_spec("torch") and find_spec("transformers")):
        raise SelfsightError(
            f"{slug} {why}, which needs torch. Install the local extra (`pip install '.[local]'` "
            f"in a clone of selfsight), or run `selfsight remove {slug}`."
        )


def open_local(
    study: Study, card: ModelCard, account: Account
) -> Callable[[Iterator[Call], Callable[[], object]], None]:
    require_torch(card.slug, "has calls to make, and runs in process")
    from selfsight.models.local.loading import load
    from selfsight.models.local.runner import Runner

    batch_tokens = study.model_settings(card.slug).limits.batch_tokens
    runner = Runner(card, *load(study, card), batch_tokens)
    return lambda calls, advance: runner.run(calls, account, advance)


def run_local_trials(study: Study, card: ModelCard) -> Behaviour:
    """Load the model, and learn how it behaves from a few short trial prompts."""
    require_torch(card.slug, "has to be tried out, and runs in process")
    from selfsight.models.local.loading import load
    from selfsight.models.local.trial import run_trials

    batch_tokens = study.model_settings(card.slug).limits.batch_tokens
    model, tokenizer = load(study, card)
    return run_trials(card, model, tokenizer, batch_tokens)
