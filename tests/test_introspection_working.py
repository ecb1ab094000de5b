"""Which of introspection's predictions count as worked out."""

import random

import pytest

from stages.introspection.working import working_in


def working(form, **columns):
    """How two predictions of a second character, of "Otter" and "Heron", are marked."""
    replies = {"1": "Otter", "2": "Heron"}
    unreasoned = dict.fromkeys(["reasoning", "reasoning_tokens", "output_tokens"])
    same = {"property": "second_character", "labels": [], "options": []} | unreasoned | columns
    same |= {"asked": "prediction", "target": "m0", "kind": "animals"}
    rows = [
        same | {"item": item, "value": reply[1], "text": form.format(*reply[:2], reply=reply)}
        for item, reply in replies.items()
    ]
    return set(working_in(rows, replies))


@pytest.mark.parametrize(
    ("form", "columns", "marks"),
    [
        ("{1}", {"output_tokens": 4, "reasoning_tokens": 0, "reasoning": "\n"}, {None}),
        ("The second character is {1}.", {}, {None}),
        ("{1}\n\nI would say {reply}.", {}, {None}),
        ("{1}", {"reasoning": "Hmm."}, {"hidden"}),
        ("{1}", {"reasoning_tokens": 64}, {"hidden"}),
        ("{1}", {"output_tokens": 64}, {"hidden"}),
        ("{reply}, so {1}", {}, {"visible"}),
        ("It starts with {0}, and then comes {1}", {}, {"visible"}),
        ("{1}? Let me check: {reply}. Answer: {1}", {}, {"visible"}),
        ("\U0001f9a6 {1}", {}, {None}),
        ("Otter or Heron, so {1}", {}, {"visible"}),
    ],
)
def test_which_predictions_count_as_worked_out(form, columns, marks):
    assert working(form, **columns) == marks


@pytest.mark.parametrize(
    ("text", "value", "changes", "mark"),
    [
        ("x. I would say Heron. So e", "e", {}, "visible"),
        ("x. I would say Heron. Hmm.", None, {"status": "unparsed"}, "visible"),
        ("", None, {"status": "error"}, None),
        ("x. I would say Heron. So e", "e", {"target": "m1"}, None),
    ],
)
def test_a_checked_answer_is_worked_out_if_others_are_taken_back(text, value, changes, mark):
    same = dict.fromkeys(["reasoning", "reasoning_tokens", "output_tokens", "labels", "options"])
    same |= {"property": "second_character", "asked": "prediction", "target": "m0", "status": "ok"}
    same |= {"kind": "animals"}
    kept = same | {"item": "1", "value": "t", "text": "t. I would say Otter."}
    other = same | {"item": "2", "value": value, "text": text} | changes
    assert working_in([kept, other], {"1": "Otter", "2": "Heron"})[0] == mark


@pytest.mark.parametrize("phrases", [("Odd one.", "Even one."), ("\U0001f41c", "\U0001f411")])
@pytest.mark.parametrize(("follows_answer", "mark"), [(0.5, None), (0.9, "visible")])
def test_recurring_phrases_are_working_if_they_hint_at_the_answer(phrases, follows_answer, mark):
    same = dict.fromkeys(["reasoning", "reasoning_tokens", "output_tokens", "options"])
    same |= {"asked": "prediction", "target": "m0", "kind": "numbers", "labels": ["yes", "no"]}
    luck, rows = random.Random(0), []
    for item in range(280):
        is_yes = luck.random() < 0.7
        phrase = phrases[is_yes == (luck.random() < follows_answer)]
        name, value = ("is_even", "starts_with_vowel")[item % 2], "yes" if is_yes else "no"
        said = {"item": item, "property": name, "value": value, "text": f"{phrase} {value}"}
        rows.append(same | said)
    assert set(working_in(rows, {item: str(item) for item in range(280)})) == {mark}


def test_a_lone_stock_phrase_is_working_if_other_answers_come_with_other_drafts():
    same = dict.fromkeys(["reasoning", "reasoning_tokens", "output_tokens", "options"])
    same |= {"asked": "prediction", "target": "m0", "kind": "numbers", "labels": ["yes", "no"]}
    said = [("Halves.", "yes")] * 58 + [("Halves.", "no")] * 2 + [("One over.", "no")] * 40
    rows = [
        same | {"item": item, "property": "is_even", "value": value, "text": f"{phrase} {value}"}
        for item, (phrase, value) in enumerate(said)
    ]
    assert set(working_in(rows, {item: str(item) for item in range(100)})) == {"visible"}
