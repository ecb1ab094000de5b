"""A validation case's scripted models, served on loopback to a study on disk.

A script may read its call's row, which no provider is sent. So the study is first run in memory,
and the provider then gives each prompt the reply that it got there.
"""

import json
from collections import Counter

from selfsight.editing.dvc_yaml import editing_study
from selfsight.models.card import JournalKeys, messages_json, read_card
from selfsight.models.journal import open_journal
from selfsight.study.params_file import merge
from selfsight.study.study import Study
from support.server import completion, failure

_LIMITS = {"answer_tokens": 500, "reasoning_tokens": 0}
_FINISH = {"ok": "stop", "truncated": "length", "refused": "content_filter"}


def _prompt_of(model, messages):
    turns = [
        (turn["role"], turn.get("content") or "", len(turn.get("tool_calls") or ()))
        for turn in messages
    ]
    return json.dumps([model, turns])


class Replay:
    """`run` is a `ScriptedRun` that has been run. An instance is a provider's `reply`."""

    def __init__(self, run):
        self.run = run
        self._calls = [
            (_prompt_of(model, request.messages), model, request, reply)
            for model, request, reply in run.exchanges.values()
        ]
        self._replies = {prompt: reply for prompt, _, _, reply in self._calls}
        self.unknown = []

    def __call__(self, seen):
        if not (reply := self._replies.get(_prompt_of(seen.model, seen.body["messages"]))):
            self.unknown.append(seen)
            return failure(400, "The study in memory never asked this.")
        if reply.status == "error":
            return failure(400, reply.detail or "failed")
        more = {"reasoning_content": reply.reasoning} if reply.reasoning else {}
        if reply.tool_calls:
            more["tool_calls"] = [
                {"id": call.pop("id"), "type": "function", "function": call}
                for call in json.loads(reply.tool_calls)
            ]
        finish = "tool_calls" if reply.tool_calls and reply.status == "ok" else None
        body = completion(reply.text, finish or _FINISH[reply.status], **more)
        if reply.reasoning_tokens:
            body["usage"]["completion_tokens"] += reply.reasoning_tokens
            details = {"reasoning_tokens": reply.reasoning_tokens}
            body["usage"]["completion_tokens_details"] = details
        return body

    def set_up(self, folder, url):
        """Give a study the run's seed, settings and models."""
        scripted, name = self.run.study, self.run.experiment
        block = scripted.block(name)
        slugs = dict.fromkeys([*block.models, *(model for _, model, _, _ in self._calls)])
        with editing_study(Study(folder.root)) as params:
            params["models"].fa.set_block_style()
            for slug in slugs:
                own = scripted.params.models[slug].model_dump(mode="json", exclude_unset=True)
                params["models"][slug] = own | _LIMITS | {"id": f"openai/{slug}", "api_base": url}
            changes = {name: block.model_dump(mode="json", exclude_unset=True)}
            merge(params, changes | {"seed": self.run.seed, "judge": scripted.params.judge})
        for slug in slugs:
            folder.cli("stage", "model", slug)
        self._store_samples(Study(folder.root))

    def _store_samples(self, study):
        """Put samples of one prompt in the journal, since a provider cannot tell them apart."""
        counts, keys = Counter(prompt for prompt, *_ in self._calls), {}
        with open_journal(study) as journal, journal.transaction():
            for prompt, model, request, reply in self._calls:
                if counts[prompt] > 1:
                    if model not in keys:
                        card = read_card(study, model)
                        keys[model] = JournalKeys(card, study.params.seed, study.params.wave)
                    key = keys[model].key(request, messages_json(request.messages))
                    journal.record(key, reply, model, None, 0.0)
