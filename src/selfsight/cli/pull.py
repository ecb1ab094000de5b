"""`selfsight pull`: fetch everything that has been run, even if some stages never have."""

from selfsight.system.terminal import say, warn


def pull() -> None:
    """Fetch the results of every stage that has run, and a report of them."""
    from selfsight.editing.dvc_yaml import write_dvc_yaml
    from selfsight.report.binding import write_report
    from selfsight.study.locks import holding_study
    from selfsight.study.study import Study
    from selfsight.versioning.pulling import pull_locked_outputs

    with holding_study(study := Study.find()):
        write_dvc_yaml(study)
        pulled = pull_locked_outputs(study)
        say(f"Pulled: {pulled.added} files added, {pulled.modified} changed.")
        if pulled.report_is_stale:
            warn("The report is older than the study. `dvc repro` brings it up to date.")
        sections = (study.data / name / "section.json" for name in study.active_experiments)
        if not pulled.has_report and any(path.exists() for path in sections):
            write_report()
