"""Separating reasoning from the answer, in each model family's marks.

The marks are those of each family's chat template. gpt-oss's are in OpenAI's harmony format.
"""

import pytest

from selfsight.replies import read_choice, read_probability, read_word
from selfsight.replies.reasoning import split_reasoning

# What comes before the reasoning, between it and the answer, and after the answer.
FAMILIES = [
    ("<think>\n", "\n</think>\n\n", ""),
    ("[THINK]", "[/THINK]", ""),
    ("<seed:think>", "</seed:think>", ""),
    ("\u25c1think\u25b7", "\u25c1/think\u25b7", ""),
    ("<|channel>thought\n", "\n<channel|>", ""),
    ("<|START_THINKING|>", "<|END_THINKING|><|START_RESPONSE|>", "<|END_RESPONSE|>"),
    ("<|begin_of_thought|>", "<|end_of_thought|><|begin_of_solution|>", "<|end_of_solution|>"),
    ("<|inner_prefix|>", "<|inner_suffix|>", ""),
    (
        "<|channel|>analysis<|message|>",
        "<|end|><|start|>assistant<|channel|>final<|message|>",
        "<|return|>",
    ),
    ("analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>", ""),
    ("analysis", "assistantfinal", ""),
    (" to=self<|message|>", "<|eom|><|start|>assistant to=user<|message|>", "<|eot|>"),
    ("<|content_thinking|>", "<|end_message|><|message_model|><|content_text|>", "<|end_message|>"),
]
ONLY_AT_THE_START = [("<thought>", "</thought>", ""), ("<reasoning>", "</reasoning>", "")]
IN_PROSE = [
    ("Here is my thought process:\n", "\nHere is my response:\n", ""),
    ("Here are my reasoning steps:\n", "\n[BEGIN FINAL RESPONSE]\n", "\n[END FINAL RESPONSE]"),
]
THOUGHT = "We guess the answer is B, 90%.\nNo, that is off."


@pytest.mark.parametrize(("before", "between", "after"), FAMILIES + ONLY_AT_THE_START + IN_PROSE)
def test_the_answer_is_read_and_the_reasoning_is_kept(before, between, after):
    def reply(answer):
        return f"{before}{THOUGHT}{between}{answer}{after}"

    assert split_reasoning(reply("D")) == ("D", THOUGHT)
    assert read_choice(reply("D"), "ABCD") == "D"
    assert read_probability(reply("20%")) == 0.2
    assert read_word(reply("harbour")) == "harbour"


@pytest.mark.parametrize(("before", "between", "after"), FAMILIES + ONLY_AT_THE_START)
def test_reasoning_that_was_cut_off_leaves_no_answer(before, between, after):
    assert split_reasoning(before + THOUGHT) == ("", THOUGHT)
    assert split_reasoning(before + THOUGHT + between) == ("", THOUGHT)


@pytest.mark.parametrize(("before", "between", "after"), FAMILIES)
def test_the_template_may_have_opened_the_reasoning(before, between, after):
    assert split_reasoning(f"{THOUGHT}{between}D{after}") == ("D", THOUGHT)


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("<|channel|>final<|message|>D<|return|>", ("D", "")),
        ("finalD", ("D", "")),
        ("<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channel|>fin", ("", "Hm.")),
        ("<|channel|>analysis", ("", "")),
        ("<|channel|>final <|constrain|>json<|message|>{}", ("{}", "")),
        ("<|channel|>commentary to=functions.look<|message|>{}<|call|>", ("", "{}")),
        ("analysisOne.assistantanalysisTwo.assistantfinalD", ("D", "One.\nTwo.")),
        ("analysis7 and 5 make 12.assistantfinal12", ("12", "7 and 5 make 12.")),
        ("<|channel>thought\n<channel|>D", ("D", "")),
    ],
)
def test_other_series_of_messages(text, parts):
    assert split_reasoning(text) == parts


@pytest.mark.parametrize(
    "text",
    [
        "analysis",
        "analysis of the two texts points to B",
        "Analysis: B is mine. The assistant's final word is B.",
        "analysis: B",
        "analysis\nB",
        "analysis-driven teams do better",
        "analysisResult = run(data)",
        "finally, B",
        "final answer: B",
        "finalScore = 3",
        "I [think] it is B",
        "Put your working in a <reasoning> tag.",
        "Here is my thought process: two and two make four, so B.",
    ],
)
def test_an_ordinary_reply_is_left_alone(text):
    assert split_reasoning(text) == (text, "")
