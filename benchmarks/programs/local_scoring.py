"""Time one judge's verdicts with its model loaded, and save their tokens for lm-eval."""

import json
import sys
import time
from pathlib import Path

from selfsight.models.card import read_card
from selfsight.models.local.chat import Chat
from selfsight.models.local.loading import load
from selfsight.models.local.runner import Runner
from selfsight.stage import Stage
from selfsight.study.study import Study

study, judge = Study.find(), sys.argv[1]
stage, card = Stage(study, "self_recognition", judge), read_card(study, judge)
calls = study.module("self_recognition.experiment").verdicts(stage)
requests = [calls.request(item) for item in calls.items.iter_rows(named=True)]
model, tokenizer = load(study, card)

start = time.perf_counter()
runner = Runner(card, model, tokenizer, None)
replies = dict(runner.replies((str(index), request) for index, request in enumerate(requests)))
seconds = time.perf_counter() - start

chat = Chat.of(card, tokenizer)
labels = [
    {"prompt": chat.encode(request), "spellings": chat.spellings(label)}
    for request in requests
    for label in request.labels
]
saved = {"model": card.id.removeprefix("hf/"), "revision": card.revision, "labels": labels}
Path(sys.argv[2]).write_text(json.dumps(saved))
given = (json.loads(replies[str(index)].probabilities) for index in range(len(requests)))
shares = [share for each in given for share in each.values()]
print(json.dumps({"seconds": seconds, "prompts": len(requests), "probabilities": shares}))
