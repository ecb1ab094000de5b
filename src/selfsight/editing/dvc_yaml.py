"""Writing dvc.yaml from the declarations, and keeping all that the user has added to it."""

from typing import Any

import yaml

from selfsight.experiment.dag import GENERATED, plots_of, stage_name, stages_of
from selfsight.experiment.declaration import declaration_of
from selfsight.study.study import Study
from selfsight.system.atomic import write_text


def write_dvc_yaml(study: Study) -> None:
    path = study.root / "dvc.yaml"
    old = yaml.load(path.read_bytes(), yaml.CSafeLoader)
    declared = {n: e for n in study.experiments if (e := declaration_of(study, n))}
    ours = {stage_name(n, step) for n, e in declared.items() for step in e.steps.values()}
    ours |= {f"{name}_scores" for name in declared}
    stages: dict[str, Any] = {
        name: stage
        for name, stage in old["stages"].items()
        if name not in ours and stage.get("do", stage).get("meta") != GENERATED
    }
    folders = tuple(f"data/{name}/" for name in declared)
    plots = [plot for plot in old.get("plots", ()) if not next(iter(plot)).startswith(folders)]
    active = [name for name in study.active_experiments if name in declared]
    for name in active:
        stages |= stages_of(study, name, declared[name])
        plots += plots_of(name, declared[name])
    for name in ("warehouse", "report"):
        if name in stages:
            stages[name] = stage = stages.pop(name)
            own = [dep for dep in stage["deps"] if dep not in folders]
            stage["deps"] = [*own, *(f"data/{each}/" for each in active)]
    for stage in stages.values():
        for dep in stage.get("do", stage).get("deps", ()):
            if dep.startswith("data/") and dep.endswith("/"):
                (study.root / dep).mkdir(parents=True, exist_ok=True)
                (study.root / dep / ".gitkeep").touch()
    new = old | {"stages": stages, "plots": plots}
    write_text(path, yaml.safe_dump(new, sort_keys=False))
