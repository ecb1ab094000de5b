"""Studies with only a few experiments, for tests of the engine.

Most of such a test's time would go on importing ten experiments' settings, and on DVC parsing
their blocks of params.yaml. A test module imports the fixtures that it needs from here,
as in `import study as study`, so that ruff does not take them for unused.
"""

import pytest

from support.people import EXPERIMENT, Person

# `Folder.ask` writes to the first, and a `Person` runs the second.
USUAL = ("self_recognition", EXPERIMENT)


@pytest.fixture(scope="module")
def small_study(make_study, template_of):
    """Makes an empty study that has only the named experiments."""
    return lambda *experiments: make_study(template_of(*experiments or USUAL))


@pytest.fixture
def study(small_study):
    return small_study()


def with_own_remotes(person, make_study, shared):
    """Copy the study of a `first_person` who has pushed nothing, with new remotes in `shared`."""
    copied = Person(make_study(person).root)
    copied.shell(f"git init -q --bare '{shared}/git' && git remote set-url origin '{shared}/git'")
    copied.dvc("remote", "modify", "store", "url", f"{shared}/dvc")
    copied.commit()
    return copied
