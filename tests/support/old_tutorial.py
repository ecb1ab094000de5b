"""The experiment of the release a105e42's tutorial, whose stages are written by hand."""

import shutil
from pathlib import Path

from support.studies import Folder

FILES = Path(__file__).parents[1] / "fixtures" / "tutorial-a105e42"


def follow_old_tutorial(study, *models):
    """Do exactly what that tutorial says."""
    shutil.copytree(FILES / "embodiment", study.root / "stages/embodiment")
    block, stages, dependency = (
        (FILES / f"{name}.txt").read_text() for name in ("params", "stages", "dependency")
    )
    with (study.root / "params.yaml").open("a") as params:
        params.write(block.replace("[smollm2-135m]", f"[{', '.join(models)}]"))
    text = (path := study.root / "dvc.yaml").read_text()
    heading, deps = "  # All experiments together\n", "    deps: &everything\n"
    assert (text.count(heading), text.count(deps)) == (1, 1)
    path.write_text(text.replace(heading, stages + heading).replace(deps, deps + dependency))
    return Folder(study.root, "embodiment")
