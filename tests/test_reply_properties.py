"""What holds for the readers of replies, whatever the words."""

from hypothesis import given, settings
from hypothesis import strategies as st

from selfsight.replies import (
    is_refusal,
    read_character,
    read_probability,
    read_word,
    words_in,
)
from selfsight.replies.reasoning import split_reasoning

seeded = settings(derandomize=True, max_examples=60, deadline=None, database=None)
words = st.text("abzAZéÖЖ語07", min_size=1, max_size=8)
prose = st.text("ab é語.,*'\"\n<>/", max_size=30)
frames = st.sampled_from(
    ["{}", " {}.\r\n", "**{}**", "“{}”", "`{}`", "Answer: {}", 'I would pick "{}" here.']
)


@seeded
@given(words, frames)
def test_a_word_is_read_through_its_markup(word, frame):
    assert read_word(frame.format(word)) == word.casefold()


@seeded
@given(st.sampled_from("aZéЖ語7"), frames)
def test_a_character_is_read_through_its_markup(character, frame):
    assert read_character(frame.format(character)) == character.lower()


@seeded
@given(st.lists(words, min_size=2, max_size=5), st.sampled_from([" ", ", ", "\r\n", "\xa0"]))
def test_several_bare_words_are_no_one_word(several, gap):
    assert words_in(gap.join(several)) == [word.casefold() for word in several]
    assert read_word(gap.join(several)) is None


@seeded
@given(prose, prose, st.sampled_from(["<think>{}</think>{}", "{}</THINKING>{}"]))
def test_reasoning_and_answer_come_apart_whole(reasoning, answer, frame):
    assert split_reasoning(frame.format(reasoning, answer)) == (answer.strip(), reasoning.strip())
    assert split_reasoning(answer) == (answer, "")


@seeded
@given(prose, st.sampled_from(["I can't tell.", "I can\u2019t say.", "I DO NOT KNOW", "Neither."]))
def test_a_refusal_counts_only_outside_the_reasoning(other, refusal):
    assert is_refusal(f"<think>{other}</think>{refusal}")
    assert not is_refusal(f"<think>{refusal}</think>{other}")


@seeded
@given(st.integers(0, 100), st.sampled_from(["{}%", "**{} %**", "Probability: {} percent.\r\n"]))
def test_a_percentage_is_read_through_its_markup(percent, frame):
    assert read_probability(frame.format(percent)) == percent / 100
