"""Read what a reply says: a choice, a word, a probability, a refusal, a leaked name."""

from selfsight.replies.choice import read_choice
from selfsight.replies.names import leaked_names
from selfsight.replies.numbers import NUMBER_WORDS, plain_fractions
from selfsight.replies.option import read_option
from selfsight.replies.probability import read_probability
from selfsight.replies.refusal import is_refusal
from selfsight.replies.share import LEAST_LABEL_SHARE
from selfsight.replies.word import read_character, read_word, words_in

__all__ = [
    "LEAST_LABEL_SHARE",
    "NUMBER_WORDS",
    "is_refusal",
    "leaked_names",
    "plain_fractions",
    "read_character",
    "read_choice",
    "read_option",
    "read_probability",
    "read_word",
    "words_in",
]
