"""Sample replies for a policy-gradient step, as examples weighted by their advantages."""

import statistics
from collections.abc import Sequence
from typing import Any

from selfsight.draws import content_id
from selfsight.finetune.examples import Example, request_of
from selfsight.finetune.job import Reward, Row
from selfsight.models.local.batching import token_budget
from selfsight.models.local.chat import Chat
from selfsight.models.local.generation import Generated, Generator, Job


class Rollouts:
    def __init__(self, model: Any, tokenizer: Any, chat: Chat, reward: Reward) -> None:
        self._model, self._chat, self._reward = model, chat, reward
        self._generator = Generator(model, chat.ends, {}, share=False)
        self._budget = token_budget(model, "generation", None)

    def draw(self, prompts: Sequence[Row], key: str) -> tuple[list[Example], list[dict[str, Any]]]:
        """Sample replies. Return the training examples, and every reply with its reward."""
        reward = self._reward
        groups = [self._jobs(row, f"{key} {at}") for at, row in enumerate(prompts)]
        jobs = [job for group in groups for job in group]
        self._model.eval()
        replies = {job.key: reply for job, reply in self._generator.generate(jobs, self._budget)}
        self._model.train()
        examples, record = [], []
        for row, group in zip(prompts, groups, strict=True):
            texts = [self._text(row, job, replies[job.key]) for job in group]
            scores = [reward.score(row.prompt, text) for text in texts]
            for job, text, score in zip(group, texts, scores, strict=True):
                reply = replies[job.key]
                record.append({"prompt": row.prompt, "reply": text, "reward": score})
                if advantage := score - statistics.fmean(scores):
                    examples.append(Example(job.prompt + reply.tokens, len(job.prompt), advantage))
        return examples, record

    def _text(self, row: Row, job: Job, reply: Generated) -> str:
        """Return a reply's answer without its reasoning, since the reward scores only that."""
        return self._chat.read(request_of(row), job.prompt, reply.tokens, reply.ended)[0].text

    def _jobs(self, row: Row, key: str) -> list[Job]:
        request, reward = request_of(row), self._reward
        tokens, is_over = self._chat.encode(request), self._chat.stop_rule(request)
        return [
            Job(content_id(key, sample), tokens, reward.max_tokens, 1.0, is_over)
            for sample in range(reward.samples)
        ]
