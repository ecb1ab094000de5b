"""Separate a reply's answer from the reasoning that came with it."""

import re
from collections.abc import Iterable, Iterator

from selfsight.replies.patterns import regex

# A part of a reply, and whether it is reasoning.
_Part = tuple[str, bool]

_OPENS = (
    r"(?i:<(?:seed:|mm:)?think(?:ing)?>)",  # DeepSeek, Qwen, GLM, Seed, MiniMax and most others
    r"\[THINK\]",  # Mistral
    r"<\|channel>(?:thought)?",  # Gemma
    r"<\|START_THINKING\|>",  # Cohere
    r"\u25c1think\u25b7",  # Kimi
    r"<\|begin_of_thought\|>",  # OpenThinker
    r"<\|inner_prefix\|>",  # Apertus
)
_CLOSES = (
    r"(?i:</(?:seed:|mm:)?think(?:ing)?>)",
    r"\[/THINK\]",
    r"<channel\|>",
    r"<\|END_THINKING\|>",
    r"\u25c1/think\u25b7",
    r"<\|end_of_thought\|>",
    r"<\|inner_suffix\|>",
)
_TAG = regex(f"{'|'.join(_OPENS)}|(?P<closing>{'|'.join(_CLOSES)})")
_AROUND_ANSWER = regex(r"<\|(?:(?:START|END)_(?:RESPONSE|TEXT)|(?:begin|end)_of_solution)\|>")
# GLM puts these around the gist of its answer.
_BOX = regex(r"<\|(?:begin|end)_of_box\|>")
# These are also ordinary markup and prose, so they count only where they open the reply.
_OPENING_BLOCK = regex(
    r"\s*(?:<(?P<tag>thought|reasoning)>|Here is my thought process:|Here are my reasoning steps:)"
    r"(?P<reasoning>.*?)"
    r"(?:(?(tag)</(?P=tag)>|(?:Here is my response:|\[BEGIN FINAL RESPONSE\]))"
    r"(?P<answer>.*?)(?:\[END FINAL RESPONSE\].*)?|(?(tag)|(?!)))\Z",
    re.DOTALL,
)

# gpt-oss, Muse and Inkling write a series of messages, each with a header that says what it is.
_BODY_STARTS = regex(r"<\|message\|>|(?=<\|content_\w{1,30}\|>)")
_MESSAGE_ENDS = regex(r"<\|(?:end|return|call|eom|eot|end_message|start|message_model)\|>")
_IN_MESSAGES = regex(r"<\|(?:channel|message|content_thinking|content_text)\|>")
_CONTENT_TYPE = regex(r"<\|content_(\w{1,30})\|>")
_NOT_FOR_THE_USER = regex(r"analysis|commentary|to=(?!user\b)")
_HEADER = regex(r"\s*(?:assistant|to=|<\|)")
# A server that drops special tokens joins the header's words to the text on both sides.
_BARE_HEADER = regex(r"assistant(final|analysis|commentary)")
# No ordinary reply runs "analysis" into a capital, except a name in code: "analysisResult = 3".
_BARE_FIRST_HEADER = regex(r"\s*(analysis|final)(?=[A-Z][a-z']*(?:[,:.]?\s+[^\s=]|\.?\Z))")


def split_reasoning(text: str) -> tuple[str, str]:
    """Return (answer, reasoning). Text with no reasoning markers is returned unchanged.

    The markers are those of the main model families: a pair of tags, such as <think> and
    </think>, or gpt-oss's channels. A lone closing tag ends reasoning that the chat template
    opened. Reasoning that was cut off runs to the end of the text, and leaves no answer.
    """
    parts: Iterable[_Part]
    text = _BOX.sub("", text)
    if _IN_MESSAGES.search(text):
        parts = _messages(text)
    elif _TAG.search(text):
        parts = _between_tags(_AROUND_ANSWER.sub("", text))
    elif _BARE_HEADER.search(text) or _BARE_FIRST_HEADER.match(text):
        parts = _messages_without_tokens(text)
    elif block := _OPENING_BLOCK.match(text):
        parts = [(block["reasoning"], True), (block["answer"] or "", False)]
    else:
        return text, ""
    answer: list[str] = []
    reasoning: list[str] = []
    for part, is_reasoning in parts:
        if part.strip():
            (reasoning if is_reasoning else answer).append(part.strip())
    return "\n".join(answer), "\n".join(reasoning)


def _between_tags(text: str) -> Iterator[_Part]:
    inside, start = False, 0
    for tag in _TAG.finditer(text):
        closing = bool(tag["closing"])
        # A repeated closing tag must not turn a finished answer into reasoning.
        opened_by_template = closing and start == 0
        yield text[start : tag.start()], inside or opened_by_template
        inside, start = not closing, tag.end()
    yield text[start:], inside


def _messages(text: str) -> Iterator[_Part]:
    """Yield each message. Only one to the user is answer text; tool calls count as reasoning."""
    for position, message in enumerate(_MESSAGE_ENDS.split(text)):
        header, *rest = _BODY_STARTS.split(message, maxsplit=1)
        if not rest:
            # The template wrote the first header. A later header with no body was cut off.
            if position == 0 and not _HEADER.match(header):
                yield header, True
        elif content := _CONTENT_TYPE.match(rest[0]):
            yield rest[0][content.end() :], content[1] != "text"
        else:
            yield rest[0], bool(_NOT_FOR_THE_USER.search(header))


def _messages_without_tokens(text: str) -> Iterator[_Part]:
    first, *rest = _BARE_HEADER.split(text)
    channel = "final" if first.lstrip().startswith("final") else "analysis"
    yield first.lstrip().removeprefix(channel), channel != "final"
    for channel, body in zip(rest[::2], rest[1::2], strict=True):
        yield body, channel != "final"
