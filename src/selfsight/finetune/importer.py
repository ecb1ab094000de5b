"""`selfsight import training`: the user's own documents and exchanges."""

from pathlib import Path

from selfsight.errors import SelfsightError
from selfsight.files import read_records
from selfsight.finetune.job import TRAINING
from selfsight.study.importing import Imported


def import_training(path: Path, name: str) -> Imported:
    """Import rows with a `prompt` as chat exchanges, and rows without one as documents."""
    rows = []
    for record in read_records(path, required=["completion"], optional=["prompt"]):
        prompt, completion = (record.fields[field].strip() for field in ("prompt", "completion"))
        if not completion:
            raise SelfsightError(f"{path}, line {record.line}: the completion is empty.")
        rows.append({"prompt": prompt, "completion": completion, "chat": bool(prompt)})
    if not rows:
        raise SelfsightError(f"{path} has no rows to train on.")
    table = TRAINING.frame({"row": index, **row} for index, row in enumerate(rows))
    exchanges = int(table["chat"].sum())
    return Imported(
        tables={f"{name}.parquet": (TRAINING, table)},
        message=(
            f"Imported {len(rows) - exchanges:,} documents and {exchanges:,} exchanges, which are "
            "rows with a `prompt`. No other column is read. To train on them, put this under "
            "`finetunes` in params.yaml:\n"
            f"  SLUG: {{base: MODEL, data: data/inputs/training/{name}.parquet}}"
        ),
    )
