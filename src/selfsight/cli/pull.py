"""`selfsight pull`: fetch everything that has been run, even if some stages never have."""

from selfsight.system.terminal import say, warn


def pull() -> None:
    """Fetch the results of every stage that has run, and a report of them."""
    from selfsight.report import write_report
    from selfsight.study.locks import holding_study
    from selfsight.study.study import Study
    from selfsight.versioning.pulling import pull_locked_outputs

    with holding_study(study := Study.find()):
        study.params  # noqa: B018  A broken params.yaml gets our error message, and not DVC's.
        pulled = pull_locked_outputs(study)
        say(f"Pulled: {pulled.added} files added, {pulled.modified} changed.")
        if pulled.report_is_stale:
            warn("The report is older than the study. `dvc repro` brings it up to date.")
        if not pulled.has_report and any(study.data.glob("*/section.json")):
            write_report()
