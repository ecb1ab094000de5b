"""What a headline may claim, and why it may be undecided."""

from dataclasses import dataclass
from typing import Literal, Self, get_args

Cause = Literal[
    "cannot_do_task", "too_few_items", "unreadable", "ceiling", "control_failed", "needs_input"
]
CAUSES: tuple[Cause, ...] = get_args(Cause)


class Doubt(str):
    """A sentence on why a finding is undecided, with the kind of cause that it is."""

    __slots__ = ("cause",)
    cause: Cause

    def __new__(cls, cause: Cause, sentence: str) -> Self:
        doubt = super().__new__(cls, sentence)
        doubt.cause = cause
        return doubt

    def __getnewargs__(self) -> tuple[Cause, str]:  # type: ignore[override]
        return self.cause, str(self)


def cause_of(sentence: str) -> Cause:
    """Return a doubt's cause. A plain sentence counts as a failed control."""
    return sentence.cause if isinstance(sentence, Doubt) else "control_failed"


@dataclass(frozen=True)
class Claim:
    """One rung of an experiment's ladder of claims.

    `says` is the claim, as a sentence about the model. `holds` is whether the rung's own controls
    passed, or None if it was not checked. `why_not` is a sentence on what failed or was lacking.
    """

    says: str
    holds: bool | None
    why_not: str = ""
