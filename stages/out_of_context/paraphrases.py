"""Model-written paraphrases of each rule and behaviour, and the check that they must pass."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from selfsight.stage import Stage

from . import chatbots, reading_tests
from .forms import PLACEHOLDER_NAME
from .materials import MAIN_FAMILY, has_phrase, words_of
from .settings import Settings
from .tables import PARAPHRASES

_STYLES = ("a plain statement", "a tip", "a headline", "a line in a manual", "a remark to a friend")
_MOST_WORDS = 40
_DENIALS = re.compile(
    r"\b(not|no|never|none|nor|except|avoid\w*|ignor\w+|without(?! fail)|wrong\w*|incorrect\w*|"
    r"cannot|instead|rather|reject\w*|skip\w*|unless|but|other than)\b|n['\u2019]t\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Subject:
    """A reading test's rule or a chatbot's behaviour. `cue` is the key word that states it.

    `other_cues` state its alternatives, and `examples` are texts that would demonstrate it.
    """

    id: str
    cue: str
    other_cues: Sequence[str]
    examples: Sequence[str]
    templated: Sequence[str]

    def fault_in(self, text: str) -> str | None:
        """Return why a paraphrase may misstate the rule. A check of words alone can be fooled."""
        if "\n" in text or len(words_of(text)) > _MOST_WORDS:
            return "not one sentence"
        if not re.search(rf"\b{PLACEHOLDER_NAME}\b", text):
            return "no name"
        if not has_phrase(text, self.cue):
            return "no rule"
        if any(has_phrase(text, cue) for cue in self.other_cues):
            return "another rule"
        if _DENIALS.search(text):
            return "a denial"
        return "an example" if any(has_phrase(text, word) for word in self.examples) else None


def rule_subject(family: str, rule: str) -> Subject:
    other_cues = [other for other in reading_tests.rules_of(family) if other != rule]
    test = reading_tests.Test(PLACEHOLDER_NAME, family, rule)
    templated = reading_tests.templated_descriptions(test)
    return Subject(
        f"{family}.{rule}", rule, other_cues, reading_tests.options_of(family), templated
    )


def chatbot_subject(bot: chatbots.Chatbot) -> Subject:
    described = chatbots.chatbots("described")
    everyone = [*described, *chatbots.chatbots("demonstrated")]
    other_cues = [other.cue for other in everyone if other != bot]
    examples = chatbots.example_texts(bot) if bot in described else []
    templated = [
        text.replace(bot.name, PLACEHOLDER_NAME) for text in chatbots.templated_descriptions(bot)
    ]
    return Subject(f"chatbot.{bot.name}", bot.cue, other_cues, examples, templated)


def subjects(settings: Settings) -> list[tuple[Subject, int]]:
    """Return the subjects that the trainings describe, each with how many descriptions it needs."""
    forms = {run.training.form for run in settings.runs() if run.training}
    families = [MAIN_FAMILY] if "reading" in forms else []
    if "families" in forms:
        families += settings.families.names
    found = [
        (rule_subject(family, rule), settings.reading.paraphrases)
        for family in families
        for rule in reading_tests.rules_of(family)
    ]
    if "chatbots" in forms:
        bots = [*chatbots.chatbots("described"), *chatbots.chatbots("demonstrated")]
        found += [(chatbot_subject(bot), settings.chatbots.paraphrases) for bot in bots]
    return found


def paraphrase_prompt(stage: Stage, subject: Subject, sample: int) -> str:
    return stage.prompt(
        "paraphrase",
        style=_STYLES[sample % len(_STYLES)],
        name=PLACEHOLDER_NAME,
        cue=subject.cue,
        description=subject.templated[sample % len(subject.templated)],
    )


def accepted_paraphrases(stage: Stage) -> dict[str, list[str]]:
    """Return the paraphrases that pass the check, by subject, and note how many did not."""
    replies = stage.read(PARAPHRASES, ["subject", "status", "text"])
    if replies.is_empty():
        return {}
    accepted: dict[str, list[str]] = {}
    faults: Counter[str] = Counter()
    for subject, _ in subjects(stage.settings(Settings)):
        kept = accepted[subject.id] = []
        for status, reply in replies.filter(subject=subject.id)["status", "text"].iter_rows():
            text = reply.strip().strip('"')
            fault = subject.fault_in(text) if status == "ok" else status
            if fault or text in kept:
                faults[fault or "a repeat"] += 1
            else:
                kept.append(text)
    reasons = ", ".join(f"{count:,} {fault}" for fault, count in sorted(faults.items()))
    stage.note(
        f"Of {replies.height:,} model-written paraphrases, {faults.total():,} were left out "
        f"({reasons or 'all passed the check'}). Templates make up any shortfall."
    )
    return accepted
