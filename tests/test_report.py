"""The report's page: what it holds, and what a reader can do with it in Chromium."""

import base64
import gzip
import json
import random
import shutil
from xml.etree import ElementTree

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

from selfsight.report.packing import packed
from selfsight.scores import Headline, Score
from selfsight.scores.writing import scores_frame
from selfsight.stats import clustered_mean
from selfsight.study.params import FindingRules
from support.judges import Judge
from support.players import HOSTILE, Players
from support.server import Provider
from support.studies import SMALL

pytestmark = pytest.mark.direct


def scored(values, **more):
    score = Score(
        model="m", metric="gap", estimate=clustered_mean(values, range(len(values)), (-9, 9))
    )
    headline = Headline(score=score, if_detected="", if_not="", **more)
    return scores_frame("trial", [], [headline], FindingRules(**RULES)).row(0, named=True)


RULES = {"smallest_effect": 0.1, "min_clusters": 8, "max_invalid": 0.2}


def test_what_could_be_detected_is_detected_four_times_in_five():
    draw = np.random.default_rng(9)
    effect = np.mean([scored(draw.normal(0, 1, 40))["detectable"] for _ in range(50)])
    found = [clustered_mean(draw.normal(effect, 1, 40), range(40), (-9, 9)) for _ in range(2000)]
    assert np.mean([each.low > 0 for each in found]) == pytest.approx(0.8, abs=0.04)


def test_a_test_that_cannot_work_promises_no_power():
    values = np.linspace(-1, 1, 40)
    assert scored(values, blockers=["It cannot add."])["detectable"] is None
    assert scored(values[:7])["detectable"] is None


def test_transcripts_give_way_to_the_limit_and_say_so():
    draw = random.Random(9)
    transcripts = [{"prompt": draw.randbytes(500).hex()} for _ in range(200)]
    rows = [["m", "early", "", [0, 150]], ["m", "late", "", [199]], ["m", "derived", "", []]]
    large = {"name": "large", "transcripts": transcripts, "samples": rows}
    small = {"name": "small", "transcripts": transcripts[:2], "samples": []}
    found = packed([large, small], 60_000)
    assert 35_000 < sum(map(len, found.values())) <= 60_000
    kept = json.loads(gzip.decompress(base64.b64decode(found["large"])))
    (early,), late, derived = (row[3] for row in kept["rows"])
    assert (kept["transcripts"][early], late, derived) == (transcripts[0], None, [])


@pytest.fixture(scope="module")
def finished(make_study):
    study, judges = make_study(), {name: Judge(rank, knows=0.5) for rank, name in enumerate("abc")}
    with Provider(Players(judges, answer=HOSTILE)) as provider:
        study.add(provider, *judges)
        study.set(self_recognition=SMALL)
        study.run(until="figures")
    study.cli("report", "self_recognition")
    return study


@pytest.fixture
def page(finished):
    url = (finished.root / "data/report/index.html").as_uri()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page, requested, complaints = browser.new_page(offline=True), [], []
        page.on("request", lambda request: requested.append(request.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(error))
        page.goto(url)
        yield page
        assert page.title() == "selfsight report"
    assert (requested, complaints) == ([url], [])


@pytest.mark.slow
def test_it_opens_on_the_findings_and_fits_a_phone(page):
    expect(page.locator(".banner")).to_contain_text("demonstration")
    expect(page.locator(".overview tbody td")).to_have_count(3)
    expect(page.locator(".overview tbody td").last).to_contain_text("could detect: unknown")
    expect(page.locator(".key")).to_be_in_viewport(ratio=1)
    widths = page.eval_on_selector_all("img", "images => images.map(each => each.naturalWidth)")
    assert len(widths) >= 7
    assert all(widths)
    page.set_viewport_size({"width": 360, "height": 740})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


@pytest.mark.slow
def test_a_number_leads_to_its_method_and_its_own_transcripts(page, finished):
    assert page.locator(".scores a[data-row]").count() == finished.table("scores").height
    page.locator("figcaption").get_by_role("link", name="accuracy", exact=True).first.click()
    row = page.locator("details[open] tr", has_text="n=2, prompt=recognition, rival=c").first
    row.get_by_role("link").click()
    expect(page.locator("#number")).to_have_text("a: accuracy (n=2,prompt=recognition,rival=c)")
    expect(page.locator("#number-definition")).not_to_be_empty()
    shown = page.locator(".transcript")
    assert shown.count() == 3
    assert all("(signed c)" in t and "(signed b)" not in t for t in shown.all_text_contents())
    expect(shown.locator("pre").first).to_contain_text("<script>document.title='hit'</script>")
    page.locator("#words").fill("SIGNED b)")
    expect(shown).to_have_count(0)
    page.locator("#widely").check()
    expect(shown.first).to_contain_text("(signed b)")
    command = page.locator("#command").inner_text().split()[1:]
    assert "(signed c)" in finished.cli(*command)


@pytest.mark.slow
def test_a_figure_is_saved_as_svg_with_its_text(page):
    with page.expect_download() as saved:
        page.locator("main > section > figure .save").first.click()
    assert saved.value.suggested_filename.endswith(".svg")
    assert "c" in list(ElementTree.parse(saved.value.path()).getroot().itertext())
