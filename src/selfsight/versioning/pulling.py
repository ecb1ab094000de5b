"""Pull the outputs that dvc.lock records, in a study where some stages have never run.

`dvc pull` fails on every output that has no hash in dvc.lock. With `--allow-missing` it still warns
about each of them, and it also ignores files that somebody forgot to push.
"""

from typing import Any, NamedTuple

from dvc.exceptions import CheckoutError, DvcException
from dvc.repo import Repo, lock_repo

from selfsight.errors import SelfsightError
from selfsight.study.study import Study

_REPORT_STAGE = "report"


class Pulled(NamedTuple):
    """The number of files added and modified, and the state of the report that came with them."""

    added: int
    modified: int
    has_report: bool
    report_is_stale: bool


def pull_locked_outputs(study: Study) -> Pulled:
    try:
        with Repo(str(study.root)) as repo, lock_repo(repo):
            return _pull(repo)
    except CheckoutError as error:
        raise SelfsightError(
            f"The DVC remote lacks {', '.join(sorted(error.target_infos))}. Have whoever ran "
            "the study run `dvc push`, and pull again."
        ) from None
    except DvcException as error:
        raise SelfsightError(f"DVC could not pull: {error}") from None


def _pull(repo: Any) -> Pulled:
    repo.fetch()
    # While the lock is held, `checkout` uses these stage objects, so outputs with no hash can be
    # dropped from them. Passing the stages as targets would reload dvc.yaml and dvc.lock for each.
    report = None
    for stage in repo.index.stages:
        stage.outs = [output for output in stage.outs if output.hash_info]
        if stage.outs and getattr(stage, "name", None) == _REPORT_STAGE:
            report = stage
    # DVC would refuse to replace a page that `selfsight report` or an earlier pull wrote.
    for page in report.outs if report else ():
        if page.workspace_status():
            page.remove()
    counts = repo.checkout()["stats"]
    is_stale = bool(report and report.changed_deps())
    return Pulled(counts["added"], counts["modified"], report is not None, is_stale)
