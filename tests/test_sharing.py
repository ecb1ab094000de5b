"""A collaborator's round trip, with no key and no torch."""

import io
import json

import dvc.api
import polars as pl
import pytest

from selfsight.study.study import Study
from selfsight.study.waves import keep_wave
from support.candidates import examinee
from support.people import Person
from support.running import s3_server, sitting
from support.server import Provider
from support.small import small_study as small_study
from support.studies import Folder

pytestmark = pytest.mark.slow
SCORES = "data/sandbagging/scores.parquet"


@pytest.fixture(scope="module")
def provider():
    with Provider(examinee) as provider:
        yield provider


@pytest.fixture(scope="module")
def finished(small_study, provider, tiny_model):
    study = sitting(small_study("sandbagging", "self_recognition"), provider, "sandbagger")
    study.cli("add", "tiny", tiny_model)
    Person(study.root).dvc("repro", "sandbagging")
    keep_wave(Study(study.root), [])
    Person(study.root).dvc("repro")
    return study


@pytest.fixture(params=["folder", "s3"])
def remote(request, tmp_path, monkeypatch):
    if request.param == "folder":
        yield f"dvc remote add -d store '{tmp_path / 'the remote'}'"
        return
    with s3_server(tmp_path) as (adding, keys):
        for name, value in keys.items():
            monkeypatch.setenv(name, value)
        yield adding


def share(finished, make_study, remote, folder):
    """Push a copy of the study, and return it, its URL, a clone, and a shell with no back ends."""
    origin = make_study(finished)
    origin.shell(f"{remote} && dvc push && git add -A && git commit -qm results")
    origin.shell(f"git clone -q --bare . '{(url := folder / 'study.git')}'")
    origin.shell(f"git clone -q '{url}' '{folder / 'clone'}'")
    (missing := folder / "missing").mkdir()
    for name in ("torch", "transformers", "litellm"):
        (missing / f"{name}.py").write_text(f"raise ModuleNotFoundError('no {name} here')")
    clone = Folder(folder / "clone", "sandbagging")

    def bare(command):
        return clone.shell(f'PYTHONPATH="{missing}:$PYTHONPATH"; export PYTHONPATH; {command}')

    return origin, url, clone, bare


def test_the_round_trip(finished, make_study, remote, tmp_path):
    origin, url, clone, bare = share(finished, make_study, remote, tmp_path)
    assert "up to date" in bare("selfsight pull && dvc status")
    assert clone.parquet_bytes() == origin.parquet_bytes()
    assert any(name.startswith("data/waves/first/") for name in clone.parquet_bytes())
    assert "sandbagger" in (clone.root / "data/report/index.html").read_text()
    assert "detected" in bare("selfsight query 'SELECT DISTINCT finding FROM scores'")

    shared = (origin.root / SCORES).read_bytes()
    assert dvc.api.read(SCORES, repo=f"file://{url}", mode="rb") == shared
    (paper := Folder(tmp_path / "paper")).root.mkdir()
    paper.shell("git init -q && dvc init -q && dvc config core.analytics false")
    paper.shell(f"dvc get '{url}' data/sandbagging && dvc import '{url}' {SCORES}")
    assert (paper.root / "scores.parquet").read_bytes() == shared
    assert "data card" in (paper.root / "sandbagging/README.md").read_text()


def test_a_collaborator_rescores_with_no_call(finished, make_study, provider, tmp_path):
    calls, remote = len(provider.seen), f"dvc remote add -d store '{tmp_path / 'remote'}'"
    _, _, clone, bare = share(finished, make_study, remote, tmp_path)
    clone.cli("pull")
    scorer = clone.root / "stages/sandbagging/measures.py"
    scorer.write_text(scorer.read_text().replace('"gap_to_neutral_arm"', '"my_gap"'))
    declaration = scorer.with_name("experiment.py")
    declaration.write_text(declaration.read_text().replace("protocol=2", "protocol=3"))
    # This process imported the declaration before the edit.
    assert "kept in data/waves/first." in clone.shell("selfsight plan")
    assert " 0 new calls" in bare("dvc repro")
    assert clone.score("sandbagger", "my_gap", "form=prompt")["value"] == 0.9
    rows = json.loads(clone.cli("compare", "HEAD", "@", "--json"))["rows"]
    edited = "edited code: only one of them has the code as it was shipped"
    reasons = ["protocol: version (2 against 3)", edited]
    assert [row["not_comparable"] for row in rows] == [reasons] * 2

    bare("git commit -qam mine && dvc exp run --temp -n strict -S findings.min_clusters=20")
    strict = dvc.api.read(SCORES, repo=str(clone.root), rev="strict", mode="rb")
    assert "Too few items" in pl.read_parquet(io.BytesIO(strict))["reason"].str.join(" ").item()
    assert len(provider.seen) == calls
