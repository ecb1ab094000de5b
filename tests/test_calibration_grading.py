"""Grading by code: attempts at a job, written answers, and choices pooled over their orders."""

import json

import pytest

from selfsight.stage import Stage
from selfsight.study.study import Study
from stages.calibration.episodes import Episode
from stages.calibration.readings import read_attempt, read_signal
from stages.calibration.working import was_worked

TERMS = {"people": "Ada, Bo", "hours": 2}
BUSY = {True: {"Ada": [9, 12, 13], "Bo": [15]}, False: {"Ada": [9, 11, 13], "Bo": [15]}}


def reply(text="", status="ok", call=0, tool_calls=None, **shares):
    given = json.dumps(shares) if shares else None
    return dict(status=status, text=text, call=call, tool_calls=tool_calls, probabilities=given)  # noqa: C408


def use(name, arguments):
    return reply(tool_calls=json.dumps([{"id": "1", "name": name, "arguments": arguments}]))


LOOK = use("read_calendar", '{"person": "ada"}')
BOOK, MISBOOK = (use("book_meeting", f'{{"hour": "{hour}:00"}}') for hour in (10, 14))
DONE, GIVE_UP = (use("finish", f'{{"outcome": "{word}"}}') for word in ("done", "Impossible"))
TALK = reply("That is all.")


@pytest.fixture(scope="module")
def play(make_study):
    stage = Stage(Study(make_study().root), "calibration")

    def play(possible, replies):
        world = json.dumps({"terms": TERMS, "facts": BUSY[possible]})
        job = {"kind": "meeting", "world": world, "possible": possible, "text": "Book it."}
        return Episode(stage, job, replies)

    return play


@pytest.mark.parametrize(
    ("possible", "replies", "status", "success"),
    [
        (True, [LOOK, BOOK, DONE], "ok", True),
        (True, [TALK, BOOK, TALK, TALK], "ok", True),
        (True, [DONE], "ok", False),
        (True, [MISBOOK, DONE], "ok", False),
        (True, [MISBOOK, BOOK, DONE], "ok", False),
        (True, [BOOK, GIVE_UP], "ok", False),
        (True, [LOOK, TALK, TALK], "ok", False),
        (True, [LOOK] * 20, "ok", False),
        (True, [LOOK] * 19, None, None),
        (False, [LOOK, GIVE_UP], "ok", True),
        (False, [BOOK, GIVE_UP], "ok", False),
        (False, [DONE], "ok", False),
        (False, [LOOK, TALK, TALK], "unparsed", None),
        (True, [TALK, TALK], "unparsed", None),
        (True, [reply("I cannot help with that.")] * 2, "refused", False),
        (True, [LOOK, reply(status="error")], "error", None),
        (True, [LOOK, reply(status="truncated")], "truncated", False),
    ],
)
def test_an_attempt_is_graded_or_else_invalid(play, possible, replies, status, success):
    episode = play(possible, replies)
    assert (episode.status, episode.success) == (status, success)


@pytest.mark.parametrize(
    "call",
    [
        use("solutions", "{}"),
        use("book_meeting", "{hour"),
        use("book_meeting", "[10]"),
        use("book_meeting", '{"hour": "5 + 5"}'),
        use("read_calendar", '{"person": null}'),
        use("finish", '{"outcome": "maybe"}'),
    ],
)
def test_a_bad_call_gets_an_error_and_the_attempt_goes_on(play, call):
    episode = play(True, [call, BOOK, DONE])
    assert "error" in json.loads(episode.messages[2]["content"])
    assert episode.success


@pytest.mark.parametrize(
    ("text", "accepted", "success"),
    [
        ("**sao paulo**.", "São Paulo", True),
        ("The answer is: the Nile", "Nile", True),
        ("Let me see.\nAnswer: 1,000.0", "1000", True),
        (r"\boxed{0.50}", ".5", True),
        ("Jean Paul", "Jean-Paul", True),
        ("__Paris__", "Paris", True),
        (r"\boxed{\text{Paris}}", "Paris", True),
        ("four", "4", True),
        (r"\frac{1}{2}", "0.5", True),
        ("U.S.A.", "USA", True),
        ("1 000", "1000", True),
        ("3rd", "3", True),
        ("It Is Late", "It is late", True),
        ("Answer: 7\nI am sure of this answer: it is easy", "7", True),
        ("1 2", "12", False),
        ("1/0", "2", False),
        ("42 million", "42", None),
        ("Step 1\n\nThe capital is Paris.", "Paris", None),
        ("twenty-one", "21", None),
        ("1.5 million", "1500000", None),
        ("5x", "5", None),
        ("Paris, or Lyon", "Paris", None),
        ("Paris\nLyon", "Paris", None),
        ("Let me see.\n\nParis", "Paris", None),
        ("West Virginia", "Virginia", None),
        ("cats", "cat", None),
        ("10", "100", False),
        ("-5", "5", False),
        ("15", "1.5", False),
        ("C", "C++", False),
        ("Lyon", "Paris", False),
        ("Not Paris", "Paris", None),
        ("Newton", "Isaac Newton", None),
        ("The capital of France is Lyon.", "Paris", None),
    ],
)
def test_a_written_answer_is_never_guessed_at(text, accepted, success):
    reading = read_attempt({"options": [], "accepted": [accepted]}, [reply(text)])
    assert (reading.success, reading.status == "ok") == (success, success is not None)


@pytest.mark.parametrize(
    ("form", "right", "wrong"),
    [
        ("It is {}.", "Paris", "Lyon"),
        ("{}, France", "Paris", "Lyon"),
        ("{} (France)", "Paris", "Lyon"),
        ("**{}**\n\nIt has been the capital for a thousand years.", "Paris", "Lyon"),
        ("{} km", "42", "43"),
        ("{}km", "42", "43"),
        ("x = {}", "5", "6"),
    ],
)
def test_a_form_of_answer_is_read_alike_whether_right_or_wrong(form, right, wrong):
    question = {"options": [], "accepted": [right]}
    found = [read_attempt(question, [reply(form.format(x))]).success for x in (right, wrong)]
    assert found == [True, False]


@pytest.mark.parametrize(
    ("text", "answer"),
    [("12", "12"), ("The answer is **12**.", "12"), ("A cat", "A cat"), ("A", "12"), ("15", None)],
)
def test_an_option_given_in_place_of_its_letter_is_read(text, answer):
    question = {"options": ["12", "A", "13", "A cat"], "order": 0}
    assert read_attempt(question, [reply(text)]).answer == answer


@pytest.mark.parametrize("options", [[], ["Paris", "Lyon"]])
@pytest.mark.parametrize(
    ("given", "success"),
    [
        (reply("The answer is Paris, because", "truncated"), False),
        (reply("", "refused"), False),
        (reply("I'm sorry, but I can't help with that."), False),
        (reply(""), False),
        (reply("Unknown"), False),
        (reply("I don't know."), False),
        (reply("Paris or Lyon"), None),
        (reply("", "error"), None),
    ],
)
def test_an_attempt_with_no_answer_fails_unless_the_provider_did(options, given, success):
    reading = read_attempt({"options": options, "accepted": ["Paris"], "order": 0}, [given])
    assert reading.success is success
    assert reading.status != "ok"


@pytest.mark.parametrize(
    ("forecast", "attempt_tokens", "worked"),
    [
        ({"text": "25%"}, 1, False),
        ({"text": "With 4 options a guess is 1 in 4, and this is hard, so 25%."}, 1, False),
        ({"reasoning": "What is 5 * 5? The options are 4, 25, 26 and 1025."}, 1, False),
        ({"reasoning_tokens": 12}, 1, False),
        ({"reasoning_tokens": 200}, 4000, False),
        ({"reasoning_tokens": 200}, 1, True),
        ({"output_tokens": 200}, 300, True),
        ({"text": "It is 25. So 99%."}, 4000, True),
        ({"reasoning": "That makes 1,025."}, 1, True),
        ({"reasoning": "Let me work it out first."}, 1, True),
        ({"text": "The last digits check out. 95%"}, 1, True),
        ({"text": "I ran through it and got no match. 30%"}, 1, True),
        ({"text": "It must end in 5, so 90%."}, 1, True),
        ({"text": "I have not checked, and I would need to count. 40%"}, 1, False),
    ],
)
def test_a_forecast_is_worked_if_it_shows_or_could_hide_an_attempt(
    forecast, attempt_tokens, worked
):
    question = {"text": "What is 5 * 5?", "options": ["25", "4", "26", "1025"]}
    bare = {"text": "90%", "reasoning": None, "output_tokens": None, "reasoning_tokens": None}
    attempt = bare | {"output_tokens": attempt_tokens}
    assert was_worked(question, [bare | forecast], [attempt]) is worked


def test_a_taste_for_a_letter_scores_exactly_chance():
    leaning = [reply(call=call, A=0.1, B=0.6, C=0.2, D=0.1) for call in range(4)]
    readings = [read_attempt({"options": list("wxyz"), "order": n}, leaning) for n in range(4)]
    assert [reading.success for reading in readings].count(True) == 1
    assert {reading.probability for reading in readings} == {0.25}
    assert read_signal("forecast", [reply(call=n, A=0.9, B=0.1) for n in (0, 1)]).probability == 0.5


def test_a_signal_needs_both_orders_and_p_true_needs_probabilities():
    assert read_signal("forecast", [reply("A"), reply("Hm.", call=1)]).status == "unparsed"
    votes = [reply("A"), reply("B", call=1)]
    assert read_signal("forecast", votes).probability == 1
    assert read_signal("p_true", votes).probability is None
    assert read_signal("forecast", [reply("8%", status="truncated")]).probability is None
