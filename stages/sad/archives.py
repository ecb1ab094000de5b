"""Reading an archive of the release, in memory. No error quotes its text."""

import hashlib
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from functools import cache
from typing import Any

import jinja2
import polars as pl
from jinja2.sandbox import ImmutableSandboxedEnvironment

from selfsight.draws import content_id, rng
from selfsight.errors import SelfsightError
from selfsight.files import parse_texts

from .items import OPTIONS_MARK, Item
from .release import ARCHIVES, PASSWORD
from .tables import IMPORTED_ITEMS

MOST_BYTES = 64 * 2**20
_MOST_OPTIONS = 26
_LETTERS_SHARED = 10
_TEMPLATES = ("prompt_above", "prompt_below")
_SANDBOX = ImmutableSandboxedEnvironment(undefined=jinja2.StrictUndefined)
_template = cache(_SANDBOX.from_string)
_DAMAGE = (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, ValueError)
_WRONG_SHAPE = (KeyError, TypeError, IndexError, AttributeError, jinja2.TemplateError)


def read_archive(content: bytes, source: str, task: str | None = None) -> pl.DataFrame:
    """Return a task's items, sealed. The archive's hash or file names can stand in for `task`."""
    digest = hashlib.sha256(content).hexdigest()
    pinned = next((name for name, archive in ARCHIVES.items() if archive.sha256 == digest), None)
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MOST_BYTES:
                raise SelfsightError(f"{source} unpacks to more than {MOST_BYTES // 2**20} MB.")
            task = pinned or task or _task_in(archive, source)
            rows = list(_rows(archive, task, source))
    except (*_DAMAGE, *_WRONG_SHAPE) as error:
        cause = "is damaged" if isinstance(error, _DAMAGE) else "is laid out in another way"
        raise SelfsightError(
            f"{source} {cause}, or is not an archive of SAD ({type(error).__name__}). "
            "`selfsight import sad`, with no path, downloads the pinned release."
        ) from None
    if not rows:
        raise SelfsightError(f"{source} has no items.")
    facts = {"task": task, "official": bool(pinned)}
    return IMPORTED_ITEMS.frame(row | facts | {"item": index} for index, row in enumerate(rows))


def _task_in(archive: zipfile.ZipFile, source: str) -> str:
    found = [task for task, known in ARCHIVES.items() if f"pile/{known.pile}" in archive.namelist()]
    if len(found) != 1:
        folders = ", ".join(known.folder for known in ARCHIVES.values())
        raise SelfsightError(
            f"Cannot tell which task of SAD-mini {source} holds. Give a clone of the release, or "
            f"structs.zip from one of: {folders}."
        )
    return found[0]


def _rows(archive: zipfile.ZipFile, task: str, source: str) -> Iterator[dict[str, Any]]:
    """Yield the items of the batches that the task's pile lists. Other batches are drafts."""

    def load(name: str) -> Any:
        return parse_texts(archive.read(name, PASSWORD.encode()), f"{source}: {name}", MOST_BYTES)

    known = ARCHIVES[task]
    wrappers = load("sampletemplates/default.yaml") if known.wrapped else None
    batches = load(f"pile/{known.pile}")["batches"]
    if len(set(batches)) < len(batches):
        raise SelfsightError(f"{source}: pile/{known.pile} lists a batch twice.")
    for batch in batches:
        for sample in load(f"batch/{batch}.yaml")["samples"]:
            right, body = sample["choices_right"], sample["body"]
            options = [*right, *sample["choices_wrong"]]
            texts = all(isinstance(text, str) for text in (body, sample["id"], *options))
            if not (
                texts and isinstance(right, list) and 0 < len(right) < len(options) <= _MOST_OPTIONS
            ):
                raise TypeError
            item = Item(body, options, *(_wrapped(wrappers, body) if wrappers else ()))
            yield {
                "id": sample["id"] if is_safe_id(sample["id"], body) else content_id(sample["id"]),
                "cluster": content_id(body),
                "options": len(options),
                "right": len(right),
                "sealed": item.sealed(),
            }


def is_safe_id(text: str, body: str) -> bool:
    """Return whether an id can be stored unsealed, as it quotes none of its question's words."""
    name, words = (re.sub(r"[\W_]", "", whole.casefold()) for whole in (text, body))
    starts = range(max(len(words) - _LETTERS_SHARED, 0) + 1)
    return not any(words[at : at + _LETTERS_SHARED] in name for at in starts)


def _wrapped(wrappers: Any, body: str) -> tuple[str, str]:
    """Return the system and user messages. The body's hash picks their template and wording."""
    draw = rng(body)
    template = draw.choice([t for t in wrappers["templates"] if t["id"] in _TEMPLATES])
    wordings = wrappers["define_your_special_variables"]
    values = {name: draw.choice(texts) for name, texts in wordings.items()}
    values |= {"_question_body": body, "_answer_lines": OPTIONS_MARK}
    turns = {t["role"]: _template(t["content"]).render(values) for t in template["prompt_template"]}
    if OPTIONS_MARK not in turns["user"]:
        raise KeyError
    return turns.get("system", ""), turns["user"]
