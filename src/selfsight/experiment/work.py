"""The work that a plan counts, and the models' cards as the next run will write them."""

from dataclasses import dataclass

from selfsight.finetune.job import Job, Reward, Row, read_rows
from selfsight.finetune.store import valid_record
from selfsight.models.card import ModelCard
from selfsight.models.request import CHARACTERS_IN_TOKEN
from selfsight.models.resolve import resolve
from selfsight.study.study import Study

# Until a reasoning model has been tried, it is taken to use this share of its room at a stated
# effort, and otherwise this many tokens.
_SHARE_OF_REASONING_ROOM = 0.25
_USUAL_REASONING = 1024


@dataclass
class Work:
    """What one model still has to do in one step. `most_` figures are upper bounds."""

    done: int = 0
    calls: int = 0
    input_tokens: float = 0
    output_tokens: float = 0
    most_input_tokens: float = 0
    most_output_tokens: float = 0
    estimated: bool = False
    trained_tokens: float = 0


def likely_reasoning(card: ModelCard) -> float:
    if card.behaviour:
        return card.behaviour.longest_reasoning
    share = _SHARE_OF_REASONING_ROOM * card.reasoning_tokens
    return share if card.reasoning_effort else min(share, _USUAL_REASONING)


def trial_work(card: ModelCard) -> Work:
    """Estimate a hosted model's trial calls: four short prompts, if its first limit suffices."""
    calls, read, written = 4, 60, 100 + likely_reasoning(card)
    most = card.answer_tokens + card.reasoning_tokens
    return Work(0, calls, calls * read, calls * written, calls * read, calls * most, True)


class PlannedCards(dict[str, ModelCard]):
    """Each model's card as the next run will write it."""

    def __init__(self, study: Study) -> None:
        self._study = study
        self.untried: list[str] = []
        self.training: dict[tuple[str, str], Work] = {}

    def __missing__(self, slug: str) -> ModelCard:
        study = self._study
        if slug not in study.finetunes:
            self[slug], needs_trials = resolve(study, slug)
            if needs_trials:
                self.untried.append(slug)
        elif (study.root / study.finetunes[slug].data).exists():
            self.finetune(slug, read_rows(study, slug), None)
        else:
            self[slug] = self[study.finetunes[slug].base].model_copy(update={"revision": slug})
        return self[slug]

    def finetune(self, slug: str, rows: list[Row], reward: Reward | None) -> None:
        study = self._study
        job = Job(study, slug, self[study.finetunes[slug].base], rows, reward)
        record = valid_record(study.finetune_folder(slug), job) or valid_record(job.cached, job)
        if record:
            self[slug] = job.card(record["revision"], record["parameters"])
            work = Work()
        else:
            self[slug] = job.card(job.key, job.base.parameters)
            recipe = job.settings.recipe
            characters = sum(len(row.prompt + row.completion) for row in rows)
            epoch = characters / CHARACTERS_IN_TOKEN + len(rows)
            tokens = recipe.tokens or epoch * (recipe.epochs or 1)
            replies = tokens / epoch * len(rows) * reward.samples if reward else 0
            if reward:
                tokens = tokens * reward.samples + replies * reward.max_tokens
            work = Work(trained_tokens=tokens)
        self.training[slug, "training"] = work
