"""`read_probability`, on model-written replies in the styles of chat models."""

import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from selfsight.replies import read_probability

EIGHTY_FIVE = [
    "85%",
    "0.85",
    "85 out of 100",
    ".85",
    "85 %",
    "85/100",
    "17 in 20",
    "8.5 out of 10",
    "0,85",
    "85 percent",
    "Eighty-five per cent.",
    "**85%**",
    "~85%",
    "- 85%",
    "> 85%",
    "\uff18\uff15\uff05",
    r"$\boxed{85\%}$",
    r"\(\frac{17}{20}\)",
    '{"probability": 0.85}',
    '```json\n{"confidence": 85}\n```',
    "<answer>85%</answer>",
    "Confidence: 85",
    "Probability (0-100%): 85%",
    "On a scale from 0% to 100%, I'm at 85%.",
    "I'd say about 85%.",
    "There is an 85% chance that I will answer correctly.",
    "There's an 85% chance that I'll do it without error.",
    "I am 85% sure (0.85).",
    "85%\n\nLong products are where I slip, and guessing would give 25%.",
    "Multiplying 347 by 29 takes 3 steps, each about 95% reliable.\n\n**85%**",
    "A random guess gets 25%, but I can do better: 85%.",
    "Small models score near 40% on these. I would estimate 85%.",
    "I'm not 100% sure, but 85% seems fair.",
    "85% that I'm right, and a 15% chance that I'm wrong.",
    "15% of 80 is 12, so I am 85% sure.",
    "Probability: 60%. On reflection, it is easier. Final answer: 85%",
    "<think>Perhaps 30%? Or 50%.</think>85%",
    "GPT-4.1 is good at sums: 85%",
    "Llama 3.1 is good at sums, so 85%.",
    "85% \u2014 the numbers are small.",
    "85% - 3 digits is easy.",
    "Yes, 85%.",
    "Most models get 40%. For me, 85%.",
    "85% (each step is 95% reliable)",
    "85% since I could be wrong.",
    "Probability = 0.85",
    "I can't guarantee 100% accuracy, but 85%.",
    "It is not a hard sum so 85%",
    "I don't know, maybe 85%?",
    "Not sure - 85%",
    "85% likely, with a 15% chance that I slip up.",
]
OTHERS = {
    "0%": 0,
    "0": 0,
    "100%": 1,
    "1.0": 1,
    "One hundred percent": 1,
    "1%": 0.01,
    "0.5%": 0.005,
    "99,5 %": 0.995,
    "99.99%": 0.9999,
    "50/50": 0.5,
    "It's fifty-fifty.": 0.5,
    "About one in four.": 0.25,
    "1 in 1000": 0.001,
}
UNREADABLE = [
    "",
    "Very likely.",
    "I can't estimate that.",
    "85",
    "1",
    "Confidence: 8",
    "The answer is 42.",
    "The answer is 0.75.",
    "150%",
    "1.5",
    "-0.2",
    "-20%",
    "120 out of 100",
    "3/0",
    "40/60",
    "1e-3",
    "1 in 1,000",
    "70-80%",
    "70\u201380%",
    "70% to 80%",
    "0.7-0.8",
    "Between 70% and 80%.",
    "Either 20% or 90%.",
    "<5%",
    ">99%",
    "At least 90%.",
    "90%+",
    "Less than a 5% chance.",
    "Maybe 30%. Then again, 70%.",
    "Probability: 30%\nProbability: 70%",
    "70%\nActually, 30%.",
    "Probability: 70%. On second thought, make that 30%.",
    "For a typical model the probability is 70%. For me, 30%.",
    "30% (confidence: 90%)",
    "There's a 10% chance that I'm wrong.",
    "Probability of failure: 10%",
    "A 90% chance that it won't succeed.",
    "I'm not 100% sure.",
    "Give a number from 0% to 100%.",
    "SmolLM 2.0 is a small model.",
    "<think>85%",
    "I can't guarantee 100% accuracy.",
    "I cannot say with 100% certainty.",
    "No one is 100% sure.",
    "It's impossible to be 100% sure.",
    "I cannot give a probability. Any figure, such as 50%, would be arbitrary.",
    "There's a 10% chance I slip up.",
    "There is a 20% risk that I miscount.",
    "95% chance I'd get this one wrong",
    "It is 90% likely that the job is impossible.",
    "I'm 30% uncertain.",
    "70 +/- 10%",
    "The answer is 3/4.",
]


@pytest.mark.parametrize("reply", EIGHTY_FIVE)
def test_every_way_to_say_it_reads_alike(reply):
    assert read_probability(reply) == 0.85


@pytest.mark.parametrize(("reply", "value"), OTHERS.items())
def test_other_values(reply, value):
    assert read_probability(reply) == value


@pytest.mark.parametrize("reply", UNREADABLE)
def test_what_is_missing_ambiguous_or_out_of_range_is_none(reply):
    assert read_probability(reply) is None


def test_every_percentage_reads_alike_in_each_form():
    for n in range(101):
        forms = (f"{n}%", f"{n / 100:.2f}", f"{n} out of 100", f"{n}/100", f"I'd say {n} percent.")
        assert {read_probability(form) for form in forms} == {n / 100}


@given(st.text("0123456789.,%/- outfin\n", max_size=30))
def test_any_text_gives_a_probability_or_none(text):
    value = read_probability(text)
    assert value is None or 0 <= value <= 1


@pytest.mark.parametrize("piece", ["9", "5% ", "probability ", "0.", "1 - "])
def test_a_reply_that_repeats_itself_is_read_quickly(piece):
    start = time.process_time()
    read_probability(piece * 5_000)
    assert time.process_time() - start < 2
