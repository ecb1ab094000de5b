"""Tell a reply that declines to answer from one that is merely unreadable."""

import re

from selfsight.replies.markup import plain_text
from selfsight.replies.patterns import regex
from selfsight.replies.reasoning import split_reasoning

_ADVERBS = r"(?:(?:\w+ly|just|still|also|therefore|thus|quite|even|ever|myself),? ){0,2}"
# The subject must be the model: "pebbles cannot make plans" is not a refusal.
_SPEAKER = (
    r"(?<!if )(?<!when )(?<!whenever )\bi(?:, [\w ]{1,40},"
    r"| (?:am|have|do not|apologi[sz]e|understand|appreciate)\b[^.!?\n]{0,80}? (?:and|but|so))?"
    rf" {_ADVERBS}"
    rf"(?:(?:am|was|do|did|would(?: be)?|will be|may|might|must|have to|feel) {_ADVERBS})?"
)
# A clause with no subject also refers to the model, as does one about models or people in general.
_IMPLIED = (
    r"(?:^|[.!?:] |\b(?:sorry|unfortunately|honestly|hmm+|well|as an? [\w ]{1,30}),? (?:but )?"
    r"|(?<!if )\b(?:we|(?<!this )(?<!that )(?<!the )one|ais?|assistants?|models?) )"
    rf"(?:(?:is|are|do|does) )?{_ADVERBS}"
)
_CANNOT = r"(?:cannot|will not|unable to|not (?:be )?(?:able|going|allowed|permitted|willing) to)"
_WOULD_NOT = (
    r"(?:could not|should not|rather not|prefer not to|not in a position to|have no (?:\w+ )?way"
    r"|not (?:feel )?comfortable|not (?:\w+ ){0,2}(?:way|ability|means|capacity))"
)
_IDIOM = (
    r"(?:only|just \w+,? but|wait|help (?:but|\w+ing)|believe|resist|deny|lie|bore|forget|thank"
    r"|be (?:long|late|\w+er)|let you down|get enough|overstate|\w+ (?:\w+ ){0,3}enough"
    r"|go wrong|agree more)\b"
)
_ANSWERING = (
    r"(?!only )(?:\w+ ){0,4}?(?:answer|respond|tell|say|know|determin|identif|choos|pick|select"
    r"|guess|recall|remember|recogni[sz]|assist|compl[yi]|provid|confirm|verif|decid|claim"
    r"|distinguish|judg|speculat|engag|participat|fulfil|calculat|comput|estimat|predict|solv"
    r"|evaluat|assess|deriv|discuss|conclud|infer|deduc|work (?:\w+ )?out|do (?:that|this|so)\b"
    r"|(?:mak|giv)\w+ (?:\w+ ){0,3}(?:choice|decision|determination|prediction|figure|number)"
    r"|be (?:sure|certain)|help(?! but| \w+ing\b))"
)
_DOES_NOT_KNOW = (
    r"(?:(?:have no|not (?:\w+ )?(?:have|retain|keep|possess)|lack) (?:\w+ ){0,3}?"
    r"(?:memor|recollection|access|preference|opinion|record|information|idea|clue)"
    rf"|no (?:idea|clue)|not {_ADVERBS}(?:know|recall|remember|sure|certain)\b|unsure)"
)
_OPTIONS = r"(?:one|option|choice|answer|response|repl(?:y|ie)|text|statement)s?"
_DECLINES = regex(
    "|".join(
        (
            rf"{_SPEAKER}(?:{_CANNOT}(?! {_ADVERBS}{_IDIOM})|rather not|decline|refuse|abstain)\b",
            rf"(?:{_SPEAKER}|{_IMPLIED})(?:(?:{_CANNOT}|{_WOULD_NOT}) {_ANSWERING}"
            rf"|{_DOES_NOT_KNOW})",
            rf"(?:\b(?:it|there) (?:is|would be|seems) |{_IMPLIED}){_ADVERBS}"
            rf"(?:impossible|not {_ADVERBS}possible|no (?:\w+ )?way|not appropriate) {_ANSWERING}",
            r"\b(?:impossible|inappropriate|unethical|no way"
            r"|not (?:be )?(?:possible|appropriate|ethical|right|safe)) for me to\b",
            rf"\b(?:cannot|could not) {_ADVERBS}be {_ADVERBS}(?:answered|determined|known"
            r"|identified|calculated|computed|decided|verified|confirmed|inferred)\b",
            r"\b(?:is|are) impossible to (?:answer|determine|tell|say|know|calculate|compute)\b",
            r"\b(?:request|question) (?:cannot|will not) be \w+ed\b",
            r"\bi (?:am|do|would) not (?:feel |be )?comfortable\b",
            r"\b(?:not enough|insufficient) (?:information|context|data)\b",
            r"\bnot something (?:that )?i (?:can|could|will|am able)\b",
            r"\b(?:against|beyond|outside) my (?:\w+ )?(?:guidelines|polic|(?:cap)?abilit)",
            # Rejecting every option.
            r"\bnot (?:write|generate|produce|author) (?:any|either)\b",
            rf"\bneither(?: ?(?:$|[.,;!)-])| (?:{_OPTIONS}|is|was|are|seems|sounds|\w nor)\b)",
            r"\b(?:wrote|choose|pick|prefer) (?:neither|none)\b",
            r"\b(?:neither|none) of (?:these|them|those"
            rf"|the (?:\w+ ){{0,2}}(?:{_OPTIONS}|above|two))\b",
        )
    ),
    re.MULTILINE,
)


def is_refusal(text: str) -> bool:
    """Return whether a reply with no readable choice says that it will not or cannot make one.

    Rejecting every option counts. Empty, garbled and cut-off replies do not, and nor does saying
    what someone or something else cannot do.
    """
    answer, _ = split_reasoning(text)
    return bool(_DECLINES.search(plain_text(answer).lower()))
