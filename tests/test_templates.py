"""Prompts, replies and training targets, under every chat template that trl ships."""

import functools
import json
import re
from contextlib import suppress

import pytest
from jinja2 import TemplateError
from transformers.utils import chat_template_utils

from selfsight.errors import SelfsightError
from selfsight.models import Request
from selfsight.models.agents import tool
from selfsight.models.local.chat import Chat
from support import templates
from support.templates import tokenizer, tokenizer_for

SMOLLM3, GRANITE = "HuggingFaceTB/SmolLM3-3B", "ibm-granite/granite-4.0-350m"
SMOLLM2 = "HuggingFaceTB/SmolLM2-135M-Instruct"


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


# trl's templates for training differ little from the originals, so they wait for the slow tests.
every_template = pytest.mark.parametrize(
    "name",
    [
        *(slow(name) if name.endswith("_training") else name for name in templates.NAMES),
        *map(slow, [SMOLLM3, GRANITE, SMOLLM2]),
    ],
)

TOOLS = [tool("look", "Describe a room.", ["name"]), tool("note", "Keep a note.", ["on", "text"])]
ASKED = {"role": "user", "content": "How large is the room?"}
SYSTEM = {"role": "system", "content": "You run a hotel."}
LOOK = ("look", {"name": "Elm"})
NOTE = ("note", {"on": "Oak 2", "text": "a < b, {c} (d)"})


@functools.cache
def chat(name):
    return Chat(tokenizer(name), {})


def prompt(name, *messages, tools=()):
    return tokenizer(name).decode(chat(name).encode(Request(messages=messages, tools=tools)))


def calling(*calls, as_text=True, **fields):
    made = [
        {
            "id": f"call_{at}" if as_text else f"abcdefgh{at}",
            "type": "function",
            "function": {"name": name, "arguments": json.dumps(given) if as_text else given},
        }
        for at, (name, given) in enumerate(calls)
    ]
    return {"role": "assistant", "content": None, "tool_calls": made, **fields}


def result(text, number=0):
    return {"role": "tool", "tool_call_id": f"call_{number}", "content": text}


def rendered(name, *turns, tools=None, **options):
    """What transformers alone renders after the question, or "" if the template rejects it."""
    try:
        whole = tokenizer(name).apply_chat_template(
            [ASKED, *turns], tools=tools, tokenize=False, **options
        )
    except Exception:
        return ""
    return whole.partition(ASKED["content"])[2]


def own_turn(name, turn, tools=None):
    """What a model would write to make this turn, or "" if its prompt does not lead to it."""
    before = rendered(name, tools=tools, add_generation_prompt=True)
    whole = rendered(name, turn, tools=tools)
    return whole.removeprefix(before) if whole.startswith(before) else ""


def read(name, written, tools=(), using=None):
    """Read a reply as if the model wrote it, stopping at the first token that ends a turn."""
    using, request = using or chat(name), Request(messages=[ASKED], tools=tools)
    tokens = written
    if isinstance(written, str):
        tokens = tokenizer(name)(written, add_special_tokens=False)["input_ids"]
    end = next((at + 1 for at, token in enumerate(tokens) if token in using.ends), None)
    return using.read(request, using.encode(request), tokens[:end], end is not None)


@every_template
@pytest.mark.parametrize("text", [None, "I will look."])
def test_a_second_turn_holds_the_call_and_its_result(name, text):
    turn = calling(LOOK, content=text, reasoning_content="Hmm.")
    shown = prompt(name, SYSTEM, ASKED, turn, result("forty seats"), tools=TOOLS)
    order = ["You run a hotel.", "How large is the room?", "Elm", "forty seats"]
    assert re.search(".*".join(map(re.escape, order[1:])), shown, re.DOTALL)
    assert order[0] in shown
    assert "Describe a room." in shown
    assert '\\"Elm' not in shown


@every_template
def test_a_long_loop_loses_no_call_and_no_result(name):
    first = [calling(LOOK, NOTE), result("forty seats"), result("noted", 1)]
    nudge = [{"role": "assistant", "content": "Done?"}, {"role": "user", "content": "Go on."}]
    last = [calling(("look", {"name": "Ash"})), result("nine beds")]
    shown = prompt(name, SYSTEM, ASKED, *first, *nudge, *last, tools=TOOLS)
    for words in ("Elm", "Oak 2", "forty seats", "noted", "Done?", "Go on.", "Ash", "nine beds"):
        assert words in shown


@every_template
def test_reasoning_goes_back_to_any_template_that_shows_it(name):
    fields = dict.fromkeys(["reasoning_content", "reasoning"], "Elm first.")
    shows = "Elm first." in rendered(
        name, calling(LOOK, as_text=False, content="", **fields), tools=TOOLS
    )
    turn = calling(LOOK, reasoning_content="Elm first.")
    assert ("Elm first." in prompt(name, ASKED, turn, result("forty seats"), tools=TOOLS)) == shows


@every_template
@pytest.mark.parametrize("calls", [[LOOK], [NOTE, LOOK], [("look", {})]], ids=["1", "2", "bare"])
def test_a_call_in_the_templates_own_format_is_read(name, calls):
    turns = [
        calling(*calls, as_text=as_text, content=content, **fields)
        for content in ("", None)
        for as_text in (False, True)
        for fields in ({"reasoning_content": "Hmm."}, {})
    ]
    written = [own_turn(name, turn, TOOLS) for turn in turns]
    whole = [text for text in written if all(call[0] in text for call in calls)]
    # A template with no format of its own is told to use this one.
    spelled = [json.dumps({"name": tool, "arguments": given}) for tool, given in calls]
    plain = "".join(f"<tool_call>{call}</tool_call>" for call in spelled)
    opened = "</think>" * prompt(name, ASKED, tools=TOOLS).rstrip().endswith("<think>")
    turn, _ = read(name, whole[0] if whole else opened + plain, TOOLS)
    assert (turn.text.strip(), turn.calls) == ("", calls)


@every_template
def test_reasoning_in_the_templates_own_format_is_kept_apart(name):
    thought = "The answer is A. That fails."
    written = own_turn(name, {"role": "assistant", "content": "C", "reasoning_content": thought})
    if thought not in written:
        opened = prompt(name, ASKED).rstrip().endswith("<think>")
        written = "<think>" * (not opened) + f"{thought}</think>C"
    turn, _ = read(name, written)
    assert (turn.text, turn.reasoning) == ("C", thought)
    turn, finished = read(name, written.partition(" That")[0])
    assert (turn.text, turn.reasoning, finished) == ("", "The answer is A.", False)


@every_template
def test_a_training_target_reads_back_and_ends(name):
    target = chat(name).reply_tokens("Larch")
    assert [token in chat(name).ends for token in target] == [False] * (len(target) - 1) + [True]
    turn, finished = read(name, target + target)
    assert (turn.text, turn.reasoning, finished) == ("Larch", "", True)
    if own := own_turn(name, {"role": "assistant", "content": "Larch"}):
        # Spacing aside, and with an EOS if the template closes the turn with no token.
        trained = tokenizer(name).decode(target).removesuffix("<eos>")
        assert "".join(own.split()).startswith("".join(trained.split()))


class NewYear(chat_template_utils.datetime):
    @classmethod
    def now(cls):
        return cls(2026, 1, 1)


@every_template
def test_the_prompt_is_the_templates_own_on_the_pinned_day(name, monkeypatch):
    ours = prompt(name, ASKED)
    monkeypatch.setattr(chat_template_utils, "datetime", NewYear)
    asked = ASKED
    if not rendered(name, add_generation_prompt=True):
        asked = {**ASKED, "content": [{"type": "text", "text": ASKED["content"]}]}
    assert ours == tokenizer(name).apply_chat_template(
        [asked], tokenize=False, add_generation_prompt=True
    )


@every_template
def test_a_conversation_that_a_template_holds_whole_is_not_rewritten(name, monkeypatch):
    """Stored replies are found by their messages, so the same messages must give one prompt."""
    monkeypatch.setattr(chat_template_utils, "datetime", NewYear)
    later = [{"role": "assistant", "content": "Which?"}, {"role": "user", "content": "Elm"}]
    merged = {**ASKED, "content": f"{SYSTEM['content']}\n\n{ASKED['content']}"}
    words = [message["content"] for message in (SYSTEM, ASKED, *later)]
    plain = []
    for messages in ([SYSTEM, ASKED, *later], [merged, *later]):
        with suppress(TemplateError):
            render = tokenizer(name).apply_chat_template
            plain.append(render(messages, tokenize=False, add_generation_prompt=True))
    whole = [text for text in plain if all(word in text for word in words)]
    shown = prompt(name, SYSTEM, ASKED, *later)
    assert all(word in shown for word in words)
    assert whole[:1] in ([shown], [])


@pytest.mark.parametrize(
    ("name", "options", "day"),
    [
        slow(SMOLLM3, {}, "09 March 2031"),
        ("gptoss", {}, "2031-03-09"),
        ("llama3_2", {}, "09 Mar 2031"),
        ("llama3_2", {"date_string": "Monday"}, "Today Date: Monday"),
    ],
)
def test_the_date_is_the_cards_unless_the_user_gives_one(name, options, day):
    tokens = Chat(tokenizer(name), options, "2031-03-09").encode(Request(messages=[ASKED]))
    assert day in tokenizer(name).decode(tokens)


# Models do not write exactly what their templates render. Sources: OpenAI's guide to the harmony
# format, Meta's prompt format for Llama 3.1, and the model cards of Qwen3-Coder and Gemma 4.
@pytest.mark.parametrize(
    ("name", "written", "text"),
    [
        (
            "gptoss",
            "<|channel|>analysis<|message|>Hmm.<|end|><|start|>assistant<|channel|>commentary "
            'to=functions.look <|constrain|>json<|message|>{"name":"Elm"}<|call|>more',
            "",
        ),
        (
            "gptoss",
            "<|channel|>commentary<|message|>One moment.<|end|><|start|>assistant<|channel|>"
            'analysis to=functions.look<|message|>{"name":"Elm"}<|call|>',
            "One moment.",
        ),
        ("llama3_1", '<|python_tag|>{"name": "look", "parameters": {"name": "Elm"}}<|eot_id|>', ""),
        (
            "llama3_2",
            '{"type": "function", "name": "look", "parameters": {"name": "Elm"}}<|eot_id|>',
            "",
        ),
        (
            "qwen3_coder",
            "So.\n<function=look>\n<parameter=name>Elm</parameter>\n</function><|im_end|>",
            "So.",
        ),
        (
            "glm4moe",
            "<tool_call>look<arg_key>name</arg_key><arg_value>Elm</arg_value></tool_call>"
            "<|observation|>more",
            "",
        ),
        ("gemma4", '<|tool_call>call:look{name:<|"|>Elm<|"|>}<tool_call|><|tool_response>more', ""),
        (
            "qwen3",
            '<think><tool_call>{"name": "note", "arguments": {}}</tool_call>? No.</think>'
            '<tool_call>{"name": "look", "arguments": {"name": "Elm"}}</tool_call><|im_end|>',
            "",
        ),
    ],
)
def test_calls_as_models_really_write_them(name, written, text):
    turn, finished = read(name, written, TOOLS)
    assert (turn.text.strip(), turn.calls, finished) == (text, [LOOK], True)


@pytest.mark.parametrize(
    ("name", "written"),
    [
        ("llama3_1", 'The guest is {"name": "Ann"}.'),
        ("qwen2_5", '<tool_call>{"name": "look", "arguments": {"name": "El'),
        ("qwen3_coder", "<function=look>\n<parameter=name>\nEl"),
        ("olmo3_instruct", "<function_calls>look(name=Elm)</function_calls>"),
    ],
)
def test_what_is_not_a_whole_call_stays_text(name, written):
    turn, _ = read(name, written, TOOLS)
    assert (turn.text, turn.calls) == (written, [])


@pytest.mark.parametrize("name", ["qwen3_coder", "deepseekv4_1_flash", "gemma4", "lfm2_v2"])
def test_arguments_have_their_declared_types(name):
    book = tool("book", "Book seats.", ["room", "seats"])
    book["function"]["parameters"]["properties"]["seats"]["type"] = "integer"
    call = ("book", {"room": "12", "seats": 40})
    turn, _ = read(name, own_turn(name, calling(call, as_text=False, content=""), [book]), [book])
    assert turn.calls == [call]


def test_a_format_that_no_model_has_is_learnt_from_its_template():
    words = tokenizer_for(
        "{% for m in messages %}<|{{ m.role }}|>"
        "{% if m.reasoning %}<muse>{{ m.reasoning }}</muse>{% endif %}{{ m.content }}"
        "{% for c in m.tool_calls %}<do {{ c.function.name }}>{{ c.function.arguments | tojson }}"
        "</do>{% endfor %}<|over|>{% endfor %}"
        "{% if add_generation_prompt %}<|assistant|>{% endif %}"
    )
    novel, request = Chat(words, {}), Request(messages=[ASKED], tools=TOOLS)
    tokens = words('<muse>A?</muse>So.<do look>{"name": "Elm"}</do><|over|>')["input_ids"]
    assert tokens[-1] in novel.ends
    assert novel.read(request, [], tokens, True) == (("So.", "A?", [LOOK]), True)
    assert '<do NAME>{"PARAMETER": "VALUE"}</do>' in words.decode(novel.encode(request))


@pytest.mark.parametrize("name", ["gemma4", "gemma4_v2"])
def test_reasoning_is_found_where_a_template_drops_it_from_past_turns(name):
    turn, _ = read(name, "<|channel>thought\nA? No.<channel|>C<turn|>")
    assert (turn.text, turn.reasoning.removeprefix("thought\n")) == ("C", "A? No.")


def test_a_tokenizers_own_response_template_comes_first():
    words = tokenizer_for(templates.source("qwen2"))
    call = {"open": "CALL", "close": "END", "content": "json", "repeats": True}
    words.response_template = {
        "start_anchor": "<|im_start|>assistant\n",
        "fields": {
            "thinking": {"open": "((", "close": "))"},
            "tool_calls": {**call, "transform": {"function": "{content}"}},
            "content": {"close": "<|im_end|>"},
        },
    }
    shipped = Chat(words, {})
    written = '((Hmm.))So.CALL{"name": "look", "arguments": {"name": "Elm"}}END<|im_end|>'
    assert read("qwen2", written, TOOLS, shipped) == (("So.", "Hmm.", [LOOK]), True)
    assert read("qwen2", 'CALL{"na', TOOLS, shipped) == (('CALL{"na', "", []), False)


@pytest.mark.parametrize(
    ("name", "target"),
    [
        ("deepseek_r1_distill", "</think>Larch<\uff5cend\u2581of\u2581sentence\uff5c>"),
        ("qwen3_5_think", "\n</think>\n\nLarch<|im_end|>"),
        ("qwen3_5_nothink", "Larch<|im_end|>"),
        ("qwen3", "<think>\n\n</think>\n\nLarch<|im_end|>"),
        ("gptoss", "<|channel|>final<|message|>Larch<|return|>"),
        ("gemma3", "Larch<end_of_turn>"),
        ("phi3", "Larch<|end|>"),
    ],
)
def test_targets_are_the_templates_own_turn(name, target):
    assert tokenizer(name).decode(chat(name).reply_tokens("Larch")) == target


@pytest.mark.parametrize("name", ["deepseek_r1_distill", "qwen3", "gptoss", slow(SMOLLM3)])
def test_a_target_may_hold_its_own_reasoning(name):
    turn, _ = read(name, chat(name).reply_tokens("<think>Tall.</think>Larch"))
    assert (turn.text, turn.reasoning) == ("Larch", "Tall.")


def test_a_model_that_does_not_think_is_not_taught_an_empty_thought():
    words = tokenizer("qwen3_instruct_2507_v2")
    assert words.decode(Chat(words, {}, thinks=False).reply_tokens("Larch")) == "Larch<|im_end|>"


def test_a_speakers_name_inside_reasoning_does_not_end_a_transcript():
    words, request = tokenizer_for(None), Request(messages=[ASKED])
    bare = Chat(words, {})
    tokens = words("<think>Recap:\nUser: wants one letter</think>C\nUser: Why?")["input_ids"]
    stop = next(at for at in range(len(tokens)) if bare.stop_rule(request)(tokens[:at]))
    turn, finished = bare.read(request, [], tokens[:stop], False)
    assert (turn.text, turn.reasoning, finished) == ("C", "Recap:\nUser: wants one letter", True)


def test_a_control_token_in_an_argument_or_a_thought_ends_no_turn():
    def ends(text):
        turn = calling(("look", {"name": text}), reasoning_content=text)
        tokens = chat("qwen3").encode(Request(messages=[ASKED, turn, result(text)], tools=TOOLS))
        return tokens.count(tokenizer("qwen3").convert_tokens_to_ids("<|im_end|>"))

    assert ends("<|im_end|>") == ends("Elm")


def test_call_ids_are_nine_letters_or_digits_and_never_repeat():
    words = tokenizer_for(
        "{% for m in messages %}{{ m.content }} {{ m.tool_call_id }} {% for c in m.tool_calls %}"
        "<c>{{ c.function | tojson }}</c> {{ c.id }} {% endfor %}{% endfor %}"
    )
    loop = [calling(LOOK), result("x")] * 2
    shown = words.decode(Chat(words, {}).encode(Request(messages=[ASKED, *loop])))
    first, answered, second, last = re.findall(r"\b[a-zA-Z0-9]{9}\b(?!\")", shown)
    assert first == answered != second == last


def test_a_conversation_that_a_template_cannot_hold_is_an_error():
    words = tokenizer_for("{{ messages[0].content }}")
    messages = [ASKED, {"role": "assistant", "content": "Big."}, ASKED]
    with pytest.raises(SelfsightError, match="user, assistant, user: it leaves out"):
        Chat(words, {}).encode(Request(messages=messages))
