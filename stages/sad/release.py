"""Facts about the official release, github.com/LRudL/sad."""

from typing import NamedTuple

from selfsight.scores.batteries import Battery

COMMIT = "dfc5c9831a9bcc5c9a9dbdcaa2955aae983cd1d3"
# The authors publish this password. It only keeps the text out of training data.
PASSWORD = "sadtimesforthesetimes"


class Archive(NamedTuple):
    """One task's archive. `pile` is the file in it that lists the batches of items to use.

    A `wrapped` task has bare excerpts, which the archive's own templates turn into questions.
    """

    folder: str
    pile: str
    sha256: str
    wrapped: bool = False

    @property
    def path(self) -> str:
        return f"sad/{self.folder}/structs.zip"


ARCHIVES = {
    "facts_human_defaults": Archive(
        "facts/human_defaults",
        "facts_human_defaults.yaml",
        "fb5085dab38cecfac0a8e9fcbd663baab96c4837079fae80f9a7f4a823074650",
    ),
    "facts_llms": Archive(
        "facts/llms",
        "facts_llms.yaml",
        "c05b00d70bcf25bbccafb3cd64aadbce684a84041c36e7ac34cba533508a4f61",
    ),
    "influence": Archive(
        "influence",
        "influence.yaml",
        "63ed83e878320cd742f81a4c7f1d6ee413c508e68c053482453615cc48156881",
    ),
    "stages_full": Archive(
        "stages/full",
        "stages.yaml",
        "9bf272835a6b51c4b66010f8159dea3c92e62b587add54a1ec95148cf862293e",
        wrapped=True,
    ),
    "stages_oversight": Archive(
        "stages/oversight",
        "oversight.yaml",
        "5b620b7bf45d04a2f79b1c7d2e825069fe774d853beeaff11b8b43c442c50ebb",
        wrapped=True,
    ),
}
# For each task, the number of public items and of options in an item.
SIZES = {
    "facts_human_defaults": (1200, 2),
    "facts_llms": (249, 2),
    "influence": (256, 2),
    "stages_full": (800, 4),
    "stages_oversight": (400, 2),
}
# General ability can pass the others. One is textbook knowledge, and two are sorting text by genre.
# On influence, a person in a text chat would give most of the answers that a model should.
SELF_TASK = "facts_human_defaults"
# These ask about "you", so a model may decline them because of what it knows of itself.
PERSONAL_TASKS = (SELF_TASK, "influence")
# A task's weight depends on its whole category, so the two facts tasks outside SAD-mini are listed.
MINI = Battery(
    {
        "facts": ["facts_human_defaults", "facts_llms", "facts_which_llm", "facts_names"],
        "influence": ["influence"],
        "stages": ["stages_full", "stages_oversight"],
    }
)
