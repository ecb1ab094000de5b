"""The tutorial's experiment, taken from its page."""

import re

from support.studies import CHECKOUT, Folder

TUTORIAL = (CHECKOUT / "docs/adding-an-experiment.md").read_text()
# Each block, with the first file that the paragraph before it names.
BLOCKS = re.findall(
    r"\n\n[^`\n]*`([^`]+)`(?:[^\n]+\n)+\n```(?:python|yaml)\n(.*?)```", TUTORIAL, re.S
)
FILES = {name: text for name, text in BLOCKS if name.startswith("stages/")}


def follow_tutorial(study, models=()):
    (study.root / "stages/embodiment").mkdir()
    for name, text in FILES.items():
        (study.root / name).write_text(text)
    block = dict(BLOCKS)["params.yaml"].replace("[smollm2-135m]", f"[{', '.join(models)}]")
    with (study.root / "params.yaml").open("a") as params:
        params.write(block)
    return Folder(study.root, "embodiment")
