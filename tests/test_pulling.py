"""Pulling a study in which only some experiments were run."""

import pytest

from support.people import EXPERIMENT, ONE_QUESTION, Person
from support.running import PAPERS
from support.small import small_study as small_study

pytestmark = pytest.mark.direct
REPORT = "data/report/index.html"


@pytest.fixture
def provider(serve):
    return serve(lambda seen: "A")


@pytest.fixture
def author(small_study, provider, tmp_path):
    """Has run one of two experiments, and so neither the other nor the report."""
    author = Person(small_study(EXPERIMENT, "sandbagging").root)
    author.set(**{EXPERIMENT: {"pairs": 2, **ONE_QUESTION}})
    author.add(provider, "only-one")
    author.set(sandbagging={**PAPERS, "models": ["only-one"]})
    author.cli("enable", "sandbagging")
    author.shell(f"git init -q --bare '{tmp_path}/git' && git remote add origin '{tmp_path}/git'")
    author.dvc("remote", "add", "-d", "store", f"{tmp_path}/dvc")
    author.dvc("repro", EXPERIMENT)
    author.commit()
    author.shell("git push -q origin HEAD")
    provider.seen.clear()
    return author


def test_what_was_run_arrives_with_a_report(author, provider, tmp_path, caplog):
    clone = author.clone(tmp_path / "clone")
    assert "answers/only-one.parquet" in clone.cli("pull", fails=True)
    author.dvc("push")
    caplog.clear()
    clone.cli("pull")
    assert [record for record in caplog.records if record.levelname == "WARNING"] == []
    assert clone.parquet_bytes() == author.parquet_bytes()
    assert "only-one" in (clone.root / REPORT).read_text()
    assert "only-one" in clone.cli("query", "SELECT DISTINCT model FROM scores")
    assert (clone.dvc("repro", EXPERIMENT), clone.shell("git status --porcelain")) == ("", "")
    assert provider.seen == []

    author.dvc("repro")
    author.share()
    provider.seen.clear()
    clone.shell("git pull -q")
    assert "older" not in clone.cli("pull")
    assert (clone.root / REPORT).read_bytes() == (author.root / REPORT).read_bytes()
    assert (clone.dvc("repro"), provider.seen) == ("", [])
