"""`selfsight pull`: `dvc pull` for a study in which some stages have never run.

`dvc pull` fails on every output that dvc.lock has no hash for. Its `--allow-missing` still warns
of each, and also passes over the files that somebody forgot to push.
"""

from selfsight.errors import SelfsightError
from selfsight.system.terminal import say, warn

_REPORT = "report"


def pull() -> None:
    """Fetch all that has been run, with a report of it, though other stages have never run."""
    from dvc.exceptions import CheckoutError, DvcException

    from selfsight.report import write_report
    from selfsight.study.locks import holding_study
    from selfsight.study.study import Study

    with holding_study(study := Study.find()):
        study.params  # noqa: B018  A broken file gets its own error, and not one from DVC.
        try:
            has_report = _pull_locked_outputs(str(study.root))
        except CheckoutError as error:
            raise SelfsightError(
                f"The DVC remote lacks {', '.join(sorted(error.target_infos))}. Have whoever ran "
                "the study run `dvc push`, and pull again."
            ) from None
        except DvcException as error:
            raise SelfsightError(f"DVC could not pull: {error}") from None
        if not has_report and any(study.data.glob("*/section.json")):
            write_report()


def _pull_locked_outputs(root: str) -> bool:
    """Returns whether the report was among them."""
    from dvc.repo import Repo, lock_repo

    with Repo(root) as repo, lock_repo(repo):
        repo.fetch()
        # Under one lock, `checkout` uses the stages as they are left here. Given them as targets,
        # it would read dvc.yaml and dvc.lock again for each.
        report = None
        for stage in repo.index.stages:
            stage.outs = [output for output in stage.outs if output.hash_info]
            if stage.outs and getattr(stage, "name", None) == _REPORT:
                report = stage
        # DVC would refuse to replace a page that `selfsight report` or an earlier pull wrote.
        for page in report.outs if report else ():
            if page.workspace_status():
                page.remove()
        counts = repo.checkout()["stats"]
        say(f"Pulled: {counts['added']} files added, {counts['modified']} changed.")
        if report and report.changed_deps():
            warn("The report is older than the study. `dvc repro` brings it up to date.")
    return report is not None
