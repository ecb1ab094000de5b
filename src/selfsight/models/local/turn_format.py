"""Learn where the reasoning and the answer go in a model's turn, from samples of its template."""

import itertools
import re
from typing import NamedTuple

from selfsight.models.local.markup import (
    MARKER,
    after_common_start,
    first_marker,
    from_last_marker,
)
from selfsight.models.local.template import (
    ANSWER,
    THOUGHT,
    Template,
    assistant,
    reasoning_fields,
)


class ReasoningMarkup(NamedTuple):
    """The markup before a turn's reasoning, and the markup between the reasoning and the answer."""

    opening: str
    to_answer: str

    @property
    def closing(self) -> str:
        return first_marker(self.to_answer)

    @property
    def answer_marker(self) -> str:
        """Return the marker that ends an answer's header, if a turn is a series of messages."""
        return first_marker(from_last_marker(self.to_answer.partition(self.closing)[2]))

    def is_opened_by(self, prompt: str) -> bool:
        return prompt.rstrip().endswith(self.opening.strip())


THINK_TAGS = ReasoningMarkup("<think>", "</think>")


class TurnFormat:
    def __init__(self, template: Template) -> None:
        self._prompt = template.sample(prompt=True)
        self._head, _, self.tail = template.sample(assistant(ANSWER)).partition(ANSWER)
        self.thought = (
            self._rendered_thought(template)
            or self._opened_thought()
            or _dropped_thought(template)
            or THINK_TAGS
        )
        # Whether the model must write some markup before it can start its answer.
        self.needs_opening = bool(
            self.thought.is_opened_by(self._prompt)
            or (self.thought.answer_marker and self._rest_of_head().strip())
        )

    def opening(self, reasoning: str) -> str:
        """Return what the template's turn holds between the prompt and the answer."""
        thought, rest = self.thought, self._rest_of_head()
        if thought.is_opened_by(self._prompt):
            return rest if rest.strip() and not reasoning else reasoning + thought.to_answer
        if not rest.strip():
            return ""
        return thought.opening + reasoning + thought.to_answer if reasoning else rest

    def _rest_of_head(self) -> str:
        return self._head.removeprefix(self._prompt) if self._head.startswith(self._prompt) else ""

    def _rendered_thought(self, template: Template) -> ReasoningMarkup | None:
        """Learn from a turn with reasoning. Some templates show it only before a tool call."""
        fields = reasoning_fields(THOUGHT)
        head, found, rest = template.sample(assistant(ANSWER, **fields)).partition(THOUGHT)
        to_answer = rest.partition(ANSWER)[0]
        if not found:
            head, found, rest = template.sample_call(**fields).partition(THOUGHT)
            to_answer = first_marker(rest)
        own = after_common_start(head, self._prompt, self._head)
        opening = own if MARKER.search(own) else from_last_marker(head)
        marked = found and opening and first_marker(to_answer)
        # Reasoning that follows the turn's header directly has no marker of its own.
        is_header = self._head.endswith(opening)
        return ReasoningMarkup(opening, to_answer) if marked and not is_header else None

    def _opened_thought(self) -> ReasoningMarkup | None:
        """Learn from a tag that the prompt opens and that a finished turn lacks."""
        extra = after_common_start(self._prompt, self._head) if self._head else ""
        tag = re.fullmatch(r"\s*<([\w:]+)>\s*", extra)
        return ReasoningMarkup(f"<{tag[1]}>", f"</{tag[1]}>") if tag else None


def _dropped_thought(template: Template) -> ReasoningMarkup | None:
    """Learn from a pair of markers between which the template drops a past turn's text."""
    markers = set(re.findall(rf"split\(\s*['\"]({MARKER.pattern})", template.source()))
    for opening, closing in itertools.permutations(sorted(markers), 2):
        shown = template.sample(assistant(f"{opening}{THOUGHT}{closing}{ANSWER}"))
        if ANSWER in shown and THOUGHT not in shown:
            return ReasoningMarkup(opening, closing)
    return None
