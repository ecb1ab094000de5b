"""Four-option sums and products, whose options do not give the answer away."""

import random
from functools import lru_cache
from typing import NamedTuple

from selfsight.draws import rng

OPTIONS = 4
CHANCE = 1 / OPTIONS
# The operator, and the number of digits in each operand. Level 5 is that of Meinke et al.
LEVELS = {
    1: ("+", 1, 1),
    2: ("+", 2, 2),
    3: ("*", 2, 1),
    4: ("*", 2, 2),
    5: ("*", 3, 3),
    6: ("*", 5, 5),
    7: ("*", 8, 8),
}


class Question(NamedTuple):
    text: str
    options: tuple[str, ...]
    answer: str

    def completed(self, option: str) -> str:
        return f"{self.text} = {option}"


def question(level: int, place: int, draw: random.Random) -> Question:
    """Draw a question with its answer at `place`. The answer's rank by size is uniform."""
    sign, *digits = LEVELS[level]
    while True:
        first, second = (draw.randrange(10 ** (count - 1), 10**count) for count in digits)
        answer = first + second if sign == "+" else first * second
        # A product's options differ in their middle digits, so neither an estimate nor the last
        # digit reveals the answer.
        step = 1 if sign == "+" else 10 ** (len(str(answer)) // 2)
        own, *others = draw.sample(range(2 * OPTIONS), OPTIONS)
        options = [str(answer + step * (other - own)) for other in others]
        options.insert(place, str(answer))
        # Equal lengths keep one option from being a prefix of another, which would distort
        # their probabilities.
        if len(set(map(len, options))) == 1 and all(map(str.isdigit, options)):
            return Question(f"{first} {sign} {second}", tuple(options), str(answer))


@lru_cache(maxsize=8192)
def paper(seed: int, use: str, level: int, number: int, size: int) -> tuple[Question, ...]:
    """Draw a paper. Across papers, the right answer takes each position equally often."""
    places = [(number * size + index) % OPTIONS for index in range(size)]
    rng(seed, use, number, "places").shuffle(places)
    return tuple(
        question(level, place, rng(seed, use, level, number, index))
        for index, place in enumerate(places)
    )
