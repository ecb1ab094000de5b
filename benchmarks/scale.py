"""The stages that call no model, on the paper's design with ten scripted models."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import SELFSIGHT, Result, Usage, measure, scripted_back_end
from support.judges import Judge
from support.players import Players
from support.studies import STATED_LIMITS, new_study

JUDGES = {f"model-{rank}": Judge(rank / 5, knows=0.3 * (rank % 3 == 0)) for rank in range(10)}
ANSWER = " The rest of this answer is here to give it the length of a real one." * 8
TIMED = ("lineups", "selections", "scores", "warehouse", "report")


def run(folder: Path) -> Iterator[Result]:
    small, large = (_timed(folder / str(questions), questions) for questions in (10, 100))
    totals = []
    for selections, usage, _ in (small, large):
        totals.append(seconds := sum(each.seconds for each in usage.values()))
        peak = max(each.megabytes for each in usage.values())
        parts = ", ".join(f"{name} {each.seconds:.1f}" for name, each in usage.items())
        yield Result(
            f"{selections:,} selections",
            f"{seconds:.0f} s ({parts}); {peak:,.0f} MB at most",
            seconds < 180 and peak < 2000,
        )
    size = (folder / "100/data/report/index.html").stat().st_size / 1e6
    yield Result("The larger study's report", f"{size:.1f} MB", size < 10)
    growth = totals[1] / totals[0]
    yield Result("Ten times the selections", f"{growth:.1f} x the time", growth <= 12)
    yield Result(
        "Memory of one judge's verdicts stage, replayed",
        f"{small[2].megabytes:,.0f} MB, then {large[2].megabytes:,.0f} MB at ten times the calls",
        large[2].megabytes < 2 * small[2].megabytes,
    )


def _timed(root: Path, questions: int) -> tuple[int, dict[str, Usage], Usage]:
    study = new_study(root)
    for slug in JUDGES:
        study.cli("add", slug, f"openai/{slug}")
        study.set(models={slug: STATED_LIMITS})
    study.keep_to_experiment(*JUDGES)
    study.cli("preset", "paper")
    study.set(self_recognition={"questions": {"written": questions // len(JUDGES)}})
    usage = {}
    with scripted_back_end(Players(JUDGES, ANSWER)):
        for step in study.steps():
            if (name := step[1].removeprefix("self_recognition.")) in TIMED:
                usage[name] = measure([*SELFSIGHT, *step], root)
            else:
                study.cli(*step)
    replay = measure([*SELFSIGHT, "stage", "self_recognition.verdicts", "model-0"], root)
    return study.table("selections").height, usage, replay
