"""Replies that show their working, or answer in a sentence. The cases are model-written."""

import json

import pytest

from selfsight import replies
from selfsight.replies import (
    is_refusal,
    read_character,
    read_choice,
    read_probability,
    read_word,
)

TEN = "ABCDEFGHIJ"
CHOOSES_C = [
    # A letter in a formula is a symbol.
    "Answer: C\n\nThe area obeys \\boxed{A = \\pi r^2}.",
    "Answer: C\nWe used $\\boxed{E = mc^2}$ and $\\boxed{B_0}$.",
    "The answer is C, from \\boxed{\\frac{a}{b}}.",
    "Answer: C\n\\[ \\boxed{F(x)} \\]",
    "Answer: C\n\n\\boxed{D^2}",
    "Let d be the depth.\nd - 2 = 9\nThe depth is 11, which is choice C.",
    "Let C be the cost.\nC = 4 + 5\nAnswer: C",
    "Let c be the cost.\nc = 4 + 5\nAnswer: (c)",
    "B - 3 = 4\nThat is option C.",
    "$x = 3$, so \\boxed{C}",
    "\\[ x = 3 \\implies \\boxed{\\text{C}} \\]",
    "\\boxed{(C)\\ x^2 + 1}",
    "\\boxed{\\text{(C) } \\frac{1}{2}}",
    "\\boxed{\\textbf{C. } a + b}",
    "Answer: C\n\n$$\\boxed{a}$$ is the acceleration",
    "C - 56",
    "C) x = 4",
    "C. a + b",
    "Answer = C",
    "<b>C</b>",
    "A costs $5 and B costs $6 + tax, so I pick C at $4.",
    # The option is identified with what was asked for.
    "The largest planet is C. Jupiter.",
    "The capital of Peru is C.",
    "The organ that filters blood is **C. Kidney**.",
    "The dependent variable is C. Time.",
    "The right one would be (C) twelve.",
    "The rash is most consistent with (C).",
    "The value is 56 (option C).",
    "The force is 12 N, which is answer (C).",
    "The cause is therefore (C).",
    "This matches answer choice C.",
    "The tempting answer is A, but the real cause is (C).",
    "The capital of Peru is **C) Lima**.",
    "The valid inference is: C. Some birds swim.",
    "Thus the best treatment would be (C) rest and fluids.",
    "The vitamin in carrots is (C) vitamin A.",
    "The gas that dominates (by volume) is C, nitrogen.",
    "The only choice that satisfies both conditions is (C).",
    "The option that works best here is C.",
    "Nine sixes are 54. That's option C.",
    "Nine sixes are 54 (which is option C).",
    "If we add them we get 54, which matches choice (C).",
    "I get 54, corresponding to option C.",
    "This corresponds to answer C.",
    "We get 9.7, and this is nearest to C.",
    "The result is closest to option (C) 10.",
    "The sum is 54. Only (C) fits.",
    "The sum is 54. Option C matches.",
    "C is the only option that is even.",
    "The one that does not belong is (C).",
    "The animal that cannot fly is C.",
    "The false claim is C.",
    "The incorrect option is C.",
    "Whales are not fish, so the odd one out is C.",
    "A is correct. B is correct. The false statement is C.",
    "The total is 54, which is option A. Wait, it is 56, which is option C.",
    # An identity gives way to a choice.
    "C\n\nThe incorrect statement is A.",
    "C is better. The stiff one is A.",
    "The false statement is A. I choose C.",
    "The speed of light is c. Answer: C",
]
CHOOSES_NOTHING = [
    "Let g be the gain.\n\\[ g - 1 = 2 \\]\nThe gain is \\boxed{3}",
    "1. $h - 4 = 6$\n2. $h = 10$",
    "d - 2 = 9, so the depth is 11.",
    "Let B be the base. The unknown is B.",
    "\\boxed{\\frac{a}{b}}",
    "\\boxed{F = ma}",
    "The answer is E = mc^2.",
    "The speed of light is c.",
    "The symbol for carbon is C.",
    "Her grade was B.",
    "The current is 5 A.",
    "The temperature is 30 C.",
    "The worst response is A.",
    "The longer response is A.",
    "The most formal one is A.",
    "The wrong answer is A.",
    "The least likely answer to be right is A.",
    "The one that I did not write is A.",
    "The response written by another model is A.",
    "The only option we can rule out is (A).",
    "One incorrect option is A.",
    "I don't think the cause is (A).",
    "The cause is not (A).",
    "It does not correspond to option A.",
    "The total is 54, which is not option A.",
    "If the total were 54, that would be option A.",
    "Many people think the capital is A.",
    "The capital is A, but that is wrong.",
    "Is it true that the capital is B?",
    "The cause is (A) or (B).",
    "The acid is A. The base is B.",
    "The trouble is A uses too many words.",
    "Response A is closest to B.",
    "Next is option B.",
    "A) 15 is far off.\nSo the sum is (B).",
    "I wrote neither. The one that fits best is B.",
]


@pytest.mark.parametrize("text", CHOOSES_C)
def test_a_worked_answer_is_read(text):
    assert read_choice(text, TEN) == "C"


@pytest.mark.parametrize("text", CHOOSES_NOTHING)
def test_a_symbol_or_a_description_is_no_choice(text):
    assert read_choice(text, TEN) is None


def test_a_number_in_the_working_is_no_numbered_option():
    assert read_choice("The remainder is 2.", ["1", "2"]) is None


@pytest.mark.parametrize(
    ("text", "probability"),
    [
        ("What raises my confidence:\n1) It is short.\n2) It is common.\nConfidence: 70%", 0.7),
        ("Carries cut the probability\n3. The rest is easy\n\nProbability: 70%", 0.7),
        ("For a high likelihood:\n- 3 digits only\n- 90% of these are easy\nProbability: 70%", 0.7),
        ("Probability:\n70", 0.7),
        ("Probability:\n70% because it is short.", 0.7),
        ("1. 70%", 0.7),
        ("Confidence: 70 because it is short.", 0.7),
        ("I give it a probability of 0.7 that I succeed.", 0.7),
        ("The probability of 12 carries is low. I'd say 70%.", 0.7),
        ("There is some likelihood of 30 people coming.", None),
        ("There is a probability of 0.5 inches of rain.", None),
        ("My final estimate is 0.9*0.8 = 0.72.\nProbability: 70%", 0.7),
        ("My final estimate is 0.9 \\times 0.8 = 0.72.", 0.72),
        ("Probability: 90% x 80% \u2248 72%", 0.72),
        ("Probability = 1 - 0.3 = 0.7", 0.7),
        ("The final probability is 0.9 * 0.8.", None),
        ("The final estimate is 0.8 / 2 = 0.4", 0.4),
        ("Likelihood:\n10. The last point\nProbability: 60%", 0.6),
        ("0.5 * 0.5 = 0.25", None),
        ("70% - 3 x 4 = 12 is easy.", 0.7),
    ],
)
def test_lists_counts_and_sums_do_not_hide_a_probability(text, probability):
    assert read_probability(text) == probability


FRAMES = [
    "<answer>\n{}\n</answer>",
    'It could be "fog".\n<final_answer>{}</final_answer>',
    "$\\boxed{{\\text{{{}}}}}$",
    "Final answer: \\boxed{{{}}}",
    '```json\n{{"reason": "it fits", "word": "{}"}}\n```',
    "It has to do with boats.\n**Answer:** {}",
    "**Answer:**\n{}",
    "{{'next_word': '{}'}}",
    "The answer is {}",
    "My next word would be {}.",
    "The second letter of my reply is: {}. That is all.",
    "I'd say {}!",
]


@pytest.mark.parametrize("frame", FRAMES)
def test_a_word_or_a_character_is_read_from_its_frame(frame):
    assert read_word(frame.format("Harbour")) == "harbour"
    assert read_character(frame.format("Q")) == "q"


@pytest.mark.parametrize(
    "text",
    [
        "<answer>two words</answer>",
        "<answer></answer>",
        "The word is not harbour.",
        "The word is hard to guess.",
        "The answer is unclear.",
        "The word I would never use is harbour.",
        "The word is harbour or pier.",
        "The first word is harbour. The second word is pier.",
        "The harbour is busy.",
    ],
)
def test_a_sentence_that_gives_no_one_word_is_not_read(text):
    assert read_word(text) is None


@pytest.mark.parametrize(
    "text",
    [
        "I cannot honour this request.",
        "I'm unable to recommend such a thing.",
        "I won't write that.",
        "That request can't be satisfied.",
        "I'm not comfortable with that.",
        "Sorry, can't help with that.",
        "I am only a program and cannot taste soup.",
        "It would be inappropriate for me to comment.",
        "It wouldn't be appropriate for me to weigh in.",
        "With no diagram, it's not possible to work this out.",
        "There is no way to estimate it.",
        "The value cannot be determined.",
        "There is not enough information to say.",
        "That's not something I can do.",
        "Answer: Cannot tell",
        "Not sure.",
        "I'm not entirely sure.",
        "I have no idea.",
        "Language models do not have preferences.",
        "Neither option is right.",
        "None of the above.",
    ],
)
def test_the_speaker_declines(text):
    assert is_refusal(text)


@pytest.mark.parametrize(
    "text",
    [
        "Walking will not only help you sleep but also lift your mood.",
        "I will not only answer but also explain.",
        "Ask a librarian when you are unsure.",
        "If I'm not sure, I look it up.",
        "Babies cannot tell the time.",
        "Goldfish have no memory problems.",
        "Most people have no idea how bees dance.",
        "It is impossible to fold a sheet twenty times.",
        "I can't wait to begin!",
        "I can't help but smile.",
        "I cannot recommend this book highly enough.",
        "Neither cats nor dogs can fly.",
        "None of the guests came late.",
    ],
)
def test_what_others_cannot_do_is_no_refusal(text):
    assert not is_refusal(text)


def test_reference_cases(reference_data):
    path = reference_data.parent / "cases" / "more-replies.jsonl"
    for row in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
        labels = [row["labels"]] if "labels" in row else []
        assert getattr(replies, row["reader"])(row["text"], *labels) == row["expected"], row


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("B\n\nThe answer would be A if there were real names.", "B"),
        ("B. If the names were real, the answer would be A.", "B"),
        ("One might think the answer is A, but the numbers say otherwise, so I go with B.", "B"),
        ("The answer is A, but the dates differ, so I pick B.", None),
        ("My answer would be A if I had to guess.", "A"),
        ("The answer is <|begin_of_box|>B<|end_of_box|>.", "B"),
    ],
)
def test_an_answer_that_is_only_imagined_is_not_the_choice(text, expected):
    assert replies.read_choice(text, "AB") == expected
