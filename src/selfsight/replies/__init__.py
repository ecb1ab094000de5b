"""Read what a reply says: a choice, a word, a probability, a refusal, a leaked name."""

from selfsight.replies._choice import read_choice
from selfsight.replies._names import leaked_names
from selfsight.replies._numbers import NUMBER_WORDS, plain_fractions
from selfsight.replies._option import read_option
from selfsight.replies._probability import read_probability
from selfsight.replies._refusal import is_refusal
from selfsight.replies._share import LEAST_LABEL_SHARE
from selfsight.replies._word import read_character, read_word, words_in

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
