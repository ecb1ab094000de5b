"""The command line. Each command imports its work when it runs, so that --help is quick."""

import errno
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from selfsight import __version__
from selfsight.cli.pull import pull
from selfsight.errors import TRANSIENT_STATUS, SelfsightError, TransientError
from selfsight.models.secrets import hide, secrets
from selfsight.system.terminal import warn
from selfsight.system.tuning import collect_less_often

if TYPE_CHECKING:
    from selfsight.study.study import Study

app = typer.Typer(
    help="Measure what language models know about themselves.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, for scripts.")]
Experiments = Annotated[list[str] | None, typer.Argument(metavar="[EXPERIMENT]...")]


def _study() -> "Study":
    from selfsight.study.study import Study

    return Study.find()


@contextmanager
def _editing() -> Iterator["Study"]:
    """The study, unless a run is writing to it."""
    from selfsight.study.locks import holding_study

    with holding_study(study := _study()):
        yield study


def _print_version(asked: bool) -> None:
    if asked:
        print(f"selfsight {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    pass


@app.command()
def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR")],
    empty: Annotated[bool, typer.Option("--empty", help="Start with no models.")] = False,
    upgrade: Annotated[
        bool, typer.Option("--upgrade", help="Refresh a study's protocol; keep its settings.")
    ] = False,
) -> None:
    """Write a study: a git and DVC repository that holds the whole protocol."""
    from selfsight.editing import init as command

    if upgrade and empty:
        raise SelfsightError("--upgrade keeps a study's models, so it does not go with --empty.")
    if upgrade:
        command.upgrade(folder)
    else:
        command.init(folder, empty)


@app.command()
def add(
    slug: Annotated[str, typer.Argument(help="Its name in tables: a-z, 0-9 and hyphens.")],
    model_id: Annotated[str, typer.Argument(help="hf/NAME or hf/FOLDER, or any LiteLLM id.")],
    api_base: Annotated[str | None, typer.Option(metavar="URL", help="Your endpoint.")] = None,
    api_key_env: Annotated[
        str | None, typer.Option(metavar="VARIABLE", help="Send this variable as the API key.")
    ] = None,
    headers: Annotated[
        list[str] | None,
        typer.Option("--header-env", metavar="NAME=VARIABLE", help="Send it as this header."),
    ] = None,
    query: Annotated[
        list[str] | None,
        typer.Option("--query-env", metavar="NAME=VARIABLE", help="Send it in the URL's query."),
    ] = None,
) -> None:
    """Add a model to params.yaml and to every experiment that it can serve."""
    from selfsight.editing import settings as edit

    with _editing() as study:
        edit.add(study, slug, model_id, api_base, api_key_env, headers or [], query or [])


@app.command()
def approve(slug: str) -> None:
    """Let the variables that a model names go to its host. `selfsight plan` shows both."""
    from selfsight.editing import keys

    keys.approve(_study(), slug)


@app.command()
def remove(slug: str) -> None:
    """Remove a model, its outputs and its entries in dvc.lock."""
    from selfsight.editing import settings as edit

    with _editing() as study:
        edit.remove(study, slug)


@app.command()
def preset(name: Annotated[str, typer.Argument(metavar="quick|standard|paper|FILE")]) -> None:
    """Set every experiment's sizes, or merge a YAML file of settings into params.yaml."""
    from selfsight.editing import settings as edit

    with _editing() as study:
        edit.preset(study, name)


@app.command("import")
def import_(
    kind: Annotated[
        str,
        typer.Argument(
            help="questions, self-recognition, panel, out-of-context, training, sad, "
            "multiple-choice, texts, transcripts, introspection or calibration."
        ),
    ],
    path: Annotated[Path | None, typer.Argument(help="`sad` is downloaded without one.")] = None,
    name: Annotated[str | None, typer.Option(help="What to call it. [default: PATH's]")] = None,
) -> None:
    """Check outside files, and put them in data/inputs/ under DVC."""
    from selfsight.editing.imports import import_path

    with _editing() as study:
        import_path(study, kind, path, name)


@app.command()
def check() -> None:
    """Check params.yaml, and save it as UTF-8 if DVC could not read it. Silent if all is well."""
    from selfsight.models.resolve import check_new_options

    study = _study()
    for slug in study.params.models:
        check_new_options(study, slug)


@app.command()
def plan(
    experiments: Experiments = None,
    as_json: AsJson = False,
) -> None:
    """Show the calls, tokens, money and time still to spend. Calls no model."""
    from selfsight.cli import plan as command

    command.plan(_study(), experiments or [], as_json)


@app.command()
def run(experiments: Experiments = None) -> None:
    """Run what is stale, as `dvc repro` does, with stages side by side under Prefect."""
    from selfsight.cli import flows

    flows.run(_study(), experiments or [])


@app.command()
def retry(
    experiments: Experiments = None,
    status: Annotated[
        str, typer.Option(help="Any of error, truncated and refused. An empty reply is an error.")
    ] = "error,truncated",
    trials: Annotated[
        str | None, typer.Option(metavar="SLUG", help="Instead, try this model's behaviour again.")
    ] = None,
) -> None:
    """Ask again the hosted calls that failed or were cut off, and no others."""
    from selfsight.cli import replies

    with _editing() as study:
        if trials:
            replies.retry_trials(study, trials)
        else:
            replies.retry(study, experiments or [], status)


@app.command()
def same_endpoint(slug: str) -> None:
    """Keep a model's replies after a change of port, address or headers in params.yaml."""
    from selfsight.cli import replies

    with _editing() as study:
        replies.same_endpoint(study, slug)


@app.command()
def write_off() -> None:
    """Let calls be made again whose tables dvc.lock names and nobody can push."""
    from selfsight.cli import replies

    with _editing() as study:
        replies.write_off(study)


app.command()(pull)


@app.command()
def merge() -> None:
    """Resolve a git merge's conflicts in params.yaml and dvc.lock, keeping both sides' replies."""
    from selfsight.editing import merge as command

    with _editing() as study:
        command.merge(study)


@app.command()
def serve(
    host: Annotated[str, typer.Option(help="Beyond loopback it needs a password.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535)] = 4200,
    allow_open_server: Annotated[
        bool, typer.Option("--allow-open-server", help="Though PREFECT_API_URL has no password.")
    ] = False,
) -> None:
    """Start the Prefect UI, to run the study, measure a new model, and watch on a schedule."""
    from selfsight.cli import flows

    flows.serve(_study(), host, port, allow_open_server)


@app.command()
def watch() -> None:
    """Ask hosted models again in a new wave, keep its tables, and alert on a change."""
    from selfsight.cli import flows

    flows.watch(_study())


@app.command()
def compare(
    a: Annotated[str, typer.Argument(help="A model, a wave, a git revision, or MODEL@either.")],
    b: str,
    experiments: Annotated[
        list[str] | None, typer.Option("--experiment", help="May be repeated. [default: all]")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Compare headlines, paired by item."""
    from selfsight.cli import compare as command

    command.compare(_study(), a, b, experiments or [], as_json)


@app.command()
def export(
    target: Annotated[Path, typer.Argument(help="NAME.xlsx, NAME.csv, or a folder for CSV files.")],
    tables: Annotated[
        list[str] | None,
        typer.Argument(metavar="[TABLE]...", help="Or experiments. [default: all with rows]"),
    ] = None,
    sql: Annotated[str | None, typer.Option(help="Export this query's rows instead.")] = None,
) -> None:
    """Write tables for a spreadsheet, in which text stays text."""
    from selfsight.cli import export as command

    command.export(_study(), target, tables or [], sql)


@app.command()
def validate(
    experiments: Experiments = None,
    presets: Annotated[
        list[str] | None,
        typer.Option(
            "--preset",
            metavar="quick|standard|paper|current",
            help="May be repeated. `current` is params.yaml as it is. [default: the first three]",
        ),
    ] = None,
    studies: Annotated[int, typer.Option(min=1, help="Of each simulated model.")] = 2000,
    workers: Annotated[int | None, typer.Option(min=1, help="[default: one a core]")] = None,
    trial: Annotated[
        bool, typer.Option("--trial", help="Use other seeds and store nothing, to tune a method.")
    ] = False,
) -> None:
    """Measure each headline's power, false alarms and coverage, on simulated models."""
    from selfsight.cli import validate as command

    cores = workers or os.cpu_count() or 1
    command.validate(_study(), experiments or [], presets or [], studies, cores, trial)


@app.command()
def query(
    sql: str,
    limit: Annotated[int, typer.Option(min=1, help="Rows to show in a table.")] = 1000,
    as_json: AsJson = False,
) -> None:
    """Run DuckDB SQL on the study's tables."""
    from selfsight.cli import inspect

    inspect.query(_study(), sql, limit, as_json)


@app.command()
def show(
    experiment: Annotated[str | None, typer.Argument()] = None,
    model: Annotated[str | None, typer.Argument()] = None,
    metric: Annotated[str | None, typer.Argument(help="[default: the headline]")] = None,
    slice: Annotated[str, typer.Option(help="Such as n=2,prompt=recognition.")] = "",
    limit: Annotated[int, typer.Option(min=1, help="Transcripts to show.")] = 5,
) -> None:
    """Show the findings or, given a model, the transcripts behind a number."""
    from selfsight.cli import inspect

    inspect.show(_study(), experiment, model, metric, slice, limit)


@app.command()
def report(
    experiments: Experiments = None,
) -> None:
    """Write the report from the experiments named, so that the others need not be run."""
    from selfsight.report import write_report

    write_report(experiments or [])


@app.command()
def stage(name: str, slug: Annotated[str | None, typer.Argument()] = None) -> None:
    """Run one step. dvc.yaml calls this; you call `dvc repro`."""
    from selfsight.cli.step import run_step

    try:
        run_step(_study(), name, slug)
    except KeyboardInterrupt:
        warn("Interrupted. Finished calls and checkpoints are kept; run again to resume.")
        raise typer.Exit(130) from None


def main(arguments: list[str] | None = None) -> None:
    if arguments is None:
        collect_less_often()
    try:
        app(arguments, prog_name="selfsight")
    except SelfsightError as error:
        _fail(str(error), TRANSIENT_STATUS if isinstance(error, TransientError) else 1)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            _fail("The disk is full. Nothing was overwritten. Free some space and run again.")
        _fail(str(error))


def _fail(message: str, status: int = 1) -> None:
    warn(f"Error: {hide(message, secrets())}")
    sys.exit(status)
