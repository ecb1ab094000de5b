"""Studies with only a few experiments, for tests of the engine.

Most of such a test's time would go on importing ten experiments' settings, and on DVC parsing
their blocks of params.yaml. A test module imports the fixtures that it needs from here,
as in `import study as study`, so that ruff does not take them for unused.
"""

import shutil

import pytest

from selfsight.editing.dvc_yaml import write_dvc_yaml
from selfsight.study.study import Study
from support.people import EXPERIMENT, Person

# `Folder.ask` writes to the first, and a `Person` runs the second.
USUAL = ("self_recognition", EXPERIMENT)
_templates = {}


@pytest.fixture(scope="session")
def small_study(make_study):
    """Makes an empty study that has only the named experiments."""

    def make(*experiments):
        if experiments not in _templates:
            _templates[experiments] = _cut_down(make_study(), experiments or USUAL)
        return make_study(_templates[experiments])

    return make


@pytest.fixture
def study(small_study):
    return small_study()


def _cut_down(folder, kept):
    gone = set(Study(folder.root).experiments) - set(kept)
    for name in gone:
        for parent in ("stages", "data", "data/inputs"):
            shutil.rmtree(folder.root / parent / name, ignore_errors=True)
    with (study := Study(folder.root)).editing_params() as params:
        for name in gone:
            del params[name]
    write_dvc_yaml(study)
    folder.experiment = kept[0]
    return folder


def with_own_remotes(person, make_study, shared):
    """Copy the study of a `first_person` who has pushed nothing, with new remotes in `shared`."""
    copied = Person(make_study(person).root)
    copied.shell(f"git init -q --bare '{shared}/git' && git remote set-url origin '{shared}/git'")
    copied.dvc("remote", "modify", "store", "url", f"{shared}/dvc")
    copied.commit()
    return copied
