"""Find the option that a sentence identifies with what the question asked for.

"The likeliest cause is (D)" and "That comes to 56, which matches option B" choose, although they
use no verb such as "choose". The patterns match lower-case text whose options are tokens.
"""

import re
from collections.abc import Iterator

from selfsight.replies import phrases
from selfsight.replies.mentions import TOKEN
from selfsight.replies.patterns import regex

_TOKEN = regex(TOKEN)
_WINDOW = 200
_ADVERBS = rf"(?:(?:{phrases.HEDGE}|thus|hence|exactly|best|most|closely|only) ){{0,3}}"
_IS = rf"(?:{phrases.IS}|(?:seems|appears|turns out) to be)"
_EQUALS = regex(rf" {_IS}:? {_ADVERBS}(?:answer )?$")
_MATCHES = regex(
    rf"(?:^| ){_ADVERBS}(?:correspond(?:s|ing)? (?:to|with)|match(?:es|ing)(?: with)?"
    r"|(?:agrees|aligns) with|(?:points|leads(?: us)?) to|gives(?: us)?"
    rf"|{_IS} {_ADVERBS}(?:(?:closest|nearest|equal|equivalent) to|consistent with"
    rf"|(?:given|listed|shown|found|described|stated) (?:as|by|in))):? {_ADVERBS}(?:answer )?$"
)
# After the label, the sentence ends, pauses, or gives the option's own words.
_LABEL_ENDS = regex(r"$|[.!:),;]| \(| - | (?:because|since|as|here)\b")
_LEADS = regex(
    r" (?:(?:matches|fits)(?: (?:this|that|it|best|exactly))?[.!]?$"
    r"|is (?:the )?(?:closest|nearest)(?:[.!]?$| (?:option|choice|answer|match|value))"
    r"|is the (?:only (?:option|choice|statement)|(?:true|false|incorrect) statement"
    r"|odd one out|exception)\b)"
)
_NEW_SUBJECT = regex(
    rf"{TOKEN}|;|\b(?:but|while|whereas|however|although|because|so)\b"
    r"|(?<! is )(?<! be )(?<! was )\b(?:therefore|thus|hence)\b"
)
_POINTS_BACK = regex(r"(?:\b(?:this|that|which)|^ ?[\d.,/%]+)$")
_SUBJECT = regex(r"\bthe \w")
_SUPPOSES = regex(
    r"\b(?:if(?! (?:we|you) (?!were|had|assum|suppos|forg|ignor))|suppos\w+|assuming|whether|unless"
    r"|at first|initially|tempt\w+|mistake\w*|you (?:\w+ )?(?:think|say|said|claim)"
    r"|(?:some(?:one)?|many|people|^one) (?:might|may|would|think|say|believe))\b"
)
_TAKES_BACK = regex(
    r"\b(?:which|but (?:that|this|it)) (?:is|was|would be|seems|does) (?:not|wrong|incorrect|too)\b"
    r"|\b(?:avoid|or maybe|or perhaps)\b|\bbut (?:i|we) "
)
_SETS_ASIDE = regex(
    r"\b(?:worst|worse|weake(?:r|st) (?:is|of)|runner|distractor|trap|second.best|next.best"
    r"|rul\w+ out|eliminat\w+|exclud\w+|reject\w*|discard\w*|the (?:other|alternative)"
    r"|the (?:longer|shorter|longest|shortest|weaker|weakest|first|second|next|last)$"
    rf"|i|me|my|mine|{phrases.WROTE} by)\b"
)
# "The stiff one is A" describes an option. "The only one that fits is A" chooses it.
_DESCRIBES = regex(
    r"the (?P<how>(?:(?!(?:that|which|of|to|with|in|for) )[\w']+ ){0,3}?)"
    r"(?P<noun>one|option|choice|answer|response|reply|text)\b"
)
_FITTING = regex(
    r"(?:(?:only|single|most|best|correct|right|true|valid|closest|nearest|matching|remaining|odd"
    r"|likely|likeliest|probable|plausible|accurate|appropriate|suitable|fitting|reasonable"
    r"|logical|corresponding) )*"
)
_UNFITTING = regex(r"(?:only )?(?:incorrect|false|untrue|invalid) ")
_FITS = regex(r"\b(?:fits|matches|correct|right|true|best)\b")


def identified(sentence: str) -> Iterator[str]:
    """Yield the token of each option that the sentence gives as the thing that was asked for."""
    for mention in _TOKEN.finditer(sentence):
        before = sentence[max(0, mention.start() - _WINDOW) : mention.start()]
        after = sentence[mention.end() : mention.end() + _WINDOW]
        if _SUPPOSES.search(before.rpartition(" but ")[2]) or _TAKES_BACK.search(after):
            continue
        clause = _NEW_SUBJECT.split(before)[-1]
        leads = clause.strip(" ,") in ("", "only") and _LEADS.match(after)
        if leads or (_LABEL_ENDS.match(after) and _leads_up_to_it(clause)):
            yield mention[0]


def _leads_up_to_it(clause: str) -> bool:
    if link := _MATCHES.search(clause):
        subject = clause[: link.start()]
        return bool(subject.strip()) and not _denies(subject.rpartition(",")[2])
    if not (link := _EQUALS.search(clause)):
        return False
    subject = clause[: link.start()]
    if _POINTS_BACK.search(subject):
        return not _denies(subject.rpartition(",")[2])
    if not (start := _SUBJECT.search(subject)):
        return False
    # A negation inside the subject repeats the question: "the one that is not a mammal".
    lead_in = subject[: start.start()].rpartition(",")[2]
    return not _denies(lead_in) and _is_what_was_asked(subject[start.start() :])


def _denies(words: str) -> bool:
    return bool(phrases.NEGATION.search(words) or phrases.CANNOT_TELL.search(words))


def _is_what_was_asked(subject: str) -> bool:
    if _SETS_ASIDE.search(subject) or phrases.OTHER_AUTHOR.search(subject):
        return False
    if not (described := _DESCRIBES.match(subject)):
        return True
    how, noun = described["how"], described["noun"]
    if noun in ("response", "reply", "text"):
        return bool(_FITS.search(subject)) and not _denies(subject)
    if noun == "answer":
        return bool(_FITTING.fullmatch(how)) and not re.search("wrong|incorrect", subject)
    return bool(_FITTING.fullmatch(how) or _UNFITTING.fullmatch(how))
