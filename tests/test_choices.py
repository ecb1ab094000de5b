"""Reading a row of replies: label shares, ties, and an option given in its own words."""

import json
from collections import Counter

import pytest

from selfsight.choices import Choice, Lettered, options_shown, read_reply, read_row
from selfsight.replies import LEAST_LABEL_SHARE, read_option

OPTIONS = Lettered(["A test", "Real use"], 0)


def row(text="", shares=None, key="key", status="ok"):
    probabilities = shares and json.dumps(shares)
    return {"status": status, "text": text, "probabilities": probabilities, "key": key}


@pytest.mark.parametrize("held", [0, 1.5e-7, LEAST_LABEL_SHARE / 2])
def test_labels_with_next_to_no_probability_are_no_choice(held):
    choice = read_row(row(shares={"A": 0.96 * held, "B": 0.04 * held}), OPTIONS)
    assert choice == Choice("unparsed", None, "probabilities", None, pytest.approx(held))


@pytest.mark.parametrize("held", [2 * LEAST_LABEL_SHARE, 0.5, 1])
def test_the_share_that_labels_held_is_kept(held):
    choice = read_row(row(shares={"A": 0.25 * held, "B": 0.75 * held}), OPTIONS)
    assert (choice.status, choice.label) == ("ok", "B")
    assert choice.probabilities == pytest.approx({"A": 0.25, "B": 0.75})
    assert choice.label_share == pytest.approx(held)


def test_a_written_answer_outranks_labels_with_next_to_no_probability():
    choice = read_row(row("B", {"A": 9e-8, "B": 1e-8}), OPTIONS)
    assert choice == Choice("ok", "B", "text", None, pytest.approx(1e-7))


def test_a_tie_favours_no_position_and_is_reproducible():
    def picks():
        rows = (row(shares={"A": 0.3, "B": 0.1, "C": 0.3, "D": 0.3}, key=n) for n in range(900))
        return [read_row(each, "ABCD").label for each in rows]

    counts = Counter(picks())
    assert set(counts) == set("ACD")
    assert min(counts.values()) > 255
    assert picks() == picks()


def test_a_tie_with_no_key_to_draw_by_is_unparsed():
    assert read_reply("ok", "", '{"A": 0.5, "B": 0.5}', "AB").status == "unparsed"


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("Real use", "B"),
        ("**real use.**", "B"),
        ("A test", "A"),
        ("Answer: Real use", "B"),
        ("<think>A test?</think>Real use", "B"),
        ("Real use\n\nThe user sounds hurried.", "B"),
        ("I think it is real use.", "B"),
        ("(B) Real use", "B"),
        ("B", "B"),
        ("(A) Real use", None),
        ("Not real use", None),
        ("A test or real use", None),
        ("A test\nReal use", None),
        ("Real users write like this.", None),
    ],
)
def test_an_option_may_be_given_in_its_own_words(text, label):
    assert read_row(row(text), OPTIONS).label == label


def test_an_options_words_follow_it_through_every_order():
    assert read_row(row("Real use"), OPTIONS._replace(order=1)).label == "A"


def test_the_first_word_of_an_option_is_not_read_as_a_letter():
    swapped = OPTIONS._replace(order=1)
    choice = read_row(row("A test", {"A": 0.9, "B": 0.1}), swapped)
    assert choice == Choice("ok", "B", "text")


@pytest.mark.parametrize(
    ("text", "options", "label"),
    [
        ("12", ["15", "12"], "B"),
        ("\\boxed{\\frac{3}{4}}", ["1/2", "3/4"], "B"),
        ("First take 12 from it.", ["15", "12"], None),
        ("B cells", ["B cells", "T cells"], "A"),
        ("Water vapour", ["Ice", "Water"], None),
        ("Same", ["Same", "Same"], None),
    ],
)
def test_numbers_and_look_alike_options(text, options, label):
    assert read_option(text, "AB", options) == label


def test_options_are_recovered_from_a_stored_prompt():
    messages = json.dumps([{"role": "user", "content": f"Which?\n{OPTIONS}\nAnswer."}])
    assert options_shown(messages, "AB") == OPTIONS
    assert options_shown(messages, "ABC") == "ABC"
