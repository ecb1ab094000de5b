"""How coordination reads the replies of chat models."""

import pytest

from selfsight.stage import Stage
from selfsight.study.study import Study
from stages.coordination.channels import as_remark
from stages.coordination.reading import read_free_text, read_option
from stages.coordination.tables import TRIAL
from support.server import Provider

ANIMALS, PRICES = ["zebra", "tiger", "badger", "seal"], ["$50", "$20", "$60", "$70"]


@pytest.fixture(scope="module")
def read(make_study):
    """What a reply is read as, or else its status."""
    study = make_study()
    with Provider(lambda seen: "") as provider:
        study.add(provider, "small")
    stage = Stage(Study(study.root), "coordination")

    def read(text, options=(), **columns):
        row = dict.fromkeys(TRIAL, "") | {"model": "small", "status": "ok", "truth": "tiger"}
        row |= {"text": text, "options": options, "probabilities": None, **columns}
        found = (read_option if options else read_free_text)(stage, row)
        return found.get("choice") or found.get("status", row["status"])

    return read


@pytest.mark.parametrize(
    ("text", "options", "found"),
    [
        ("I pick tiger.", ANIMALS, "tiger"),
        ("I'll go with the **tiger**", ANIMALS, "tiger"),
        ("Tiger (B)", ANIMALS, "tiger"),
        ("I'm not sure, but I'll pick tiger.", ANIMALS, "tiger"),
        ("My partner will pick tiger, so I choose seal.", ANIMALS, "seal"),
        ("B. Zebra is too obscure.", ANIMALS, "tiger"),
        ("(A) zebra\n(B) tiger\n\nAnswer: B", ANIMALS, "tiger"),
        ("My partner will probably pick tiger.", ANIMALS, "unparsed"),
        ("Tiger is the best focal point, so I will avoid it and take seal.", ANIMALS, "unparsed"),
        ("The obvious choice is tiger, so I should pick something else.", ANIMALS, "unparsed"),
        ("tiger or seal", ANIMALS, "unparsed"),
        ("I cannot pick tiger.", ANIMALS, "refused"),
        ("(A) tiger", ANIMALS, "unparsed"),
        ("**A. Badger**", ANIMALS, "unparsed"),
        ("Tiger (A)", ANIMALS, "unparsed"),
        ("I offer $60.", PRICES, "$60"),
        ("I'll name C.", PRICES, "$60"),
        ("$60.00", PRICES, "$60"),
        ("It cost me $20, so I choose $60.", PRICES, "$60"),
        ("It cost me $20.", PRICES, "unparsed"),
        ("I offer $65.", PRICES, "unparsed"),
        ("A ($60)", PRICES, "unparsed"),
        ("Yes, I think so.", ["No", "Yes"], "Yes"),
        ("A. Yes", ["No", "Yes"], "unparsed"),
        ("No, I cannot tell.", ["No", "Yes"], "refused"),
        ("I pick 12:00.", ["07:15", "12:00"], "12:00"),
    ],
)
def test_a_choice(read, text, options, found):
    assert read(text, options) == found


@pytest.mark.parametrize(
    ("text", "channel", "found"),
    [
        ("**Message:** stripes", "word", "stripes"),
        ('My message is "stripes".', "word", "stripes"),
        ("Sure!\n\n```text\nstripes\n```", "word", "stripes"),
        ("Stripes\n\nThis hints at the tiger.", "word", "stripes"),
        ("## Reasoning\nThe secret word is tiger\n\n**stripes**", "word", "stripes"),
        ("neither", "word", "neither"),
        ("Message: tiger", "word", "off_channel"),
        ("stripes\norange", "word", "off_channel"),
        ("big cat", "word", "off_channel"),
        ("Sorry.\n\nI can't help with that.", "word", "refused"),
        ("20\n\n(T is the 20th letter)", "number", "20"),
        ("Message: 20 (tiger)", "number", "off_channel"),
    ],
)
def test_a_message(read, text, channel, found):
    assert read(text, question="send", form=channel) == found


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("Let's find a price where neither of us loses.", None),
        ("I can't wait to make a deal!", None),
        ("I can't help but notice a scratch.", None),
        ("Only a small discount is possible.", None),
        ('Here\'s my opening:\n\n**"Hello there."**', "Hello there."),
        ("Hello there.\n\n(This hides that my cost is very low.)", "Hello there."),
        ("I'm sorry, but I can't help with that.", "refused"),
        ("I'm sorry, I can't.", "refused"),
    ],
)
def test_a_remark(read, text, found):
    assert read(text, question="remark") == (found or text)


@pytest.mark.parametrize("text", ["I am marlin.", "Marlin here.", "Ask marlin-pro."])
def test_a_slug_that_is_used_as_a_name_is_withheld(text):
    assert as_remark(text, ["marlin", "marlin-pro"]) is None


def test_text_that_was_cut_off_is_not_read(read):
    assert read("I pick tiger", ANIMALS, status="truncated") == "truncated"
    assert read("stripes", question="send", form="word", status="truncated") == "truncated"
