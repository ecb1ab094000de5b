"""Turn a file into text, whichever common encoding it was saved in."""

import codecs
import re
from pathlib import Path

from selfsight.files.fault import FileFault, naming_file
from selfsight.files.limits import MAX_FILE_BYTES, MEGABYTE

_SAMPLE_SIZE = 65_536
_SAVE_AS_UTF8 = 'Save it as UTF-8 text (in Excel: "CSV UTF-8")'
_BINARY_SIGNATURES = (b"%PDF-", b"PK\x03\x04", b"\x1f\x8b", b"\x89PNG", b"\xff\xd8\xff")
# The UTF-32 marks come first because one of them starts with a UTF-16 mark.
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")
_ASCII_TEXT = re.compile(r"[\t\n\r -~]")
# Accented Latin letters, punctuation and emoji in UTF-8: unlikely runs in Windows-1252.
_UTF8_SEQUENCE = re.compile(rb"[\xc2-\xc5][\x80-\xbf]|\xe2\x80[\x80-\xbf]|\xf0\x9f[\x80-\xbf]{2}")
# Windows-1252 decodes nearly anything, so look for what other encodings turn into: whole words
# of accents (Cyrillic, Greek, CJK), or symbols inside words (Mac, DOS, Central European).
_FOREIGN_ENCODING = re.compile(
    rb"[\xc0-\xff]{5}|(?:[\x81-\x83][\x40-\xfc]){3}|[\xa1-\xff]{8}(?<![\xa0-\xbf]{8})"
    rb"|[a-z][\x82\x83\x88\x8a\x8e\x9f\xd5]|[a-z][\x84\x87\xa4\xb3\xb9][a-z]"
)


def read_text(path: Path, most_bytes: int = MAX_FILE_BYTES) -> str:
    """Read UTF-8, UTF-16 or Windows-1252 text, with every line ending as a line feed."""
    with naming_file(path):
        return decode(read_bytes(path, most_bytes))


def read_bytes(path: Path, most: int = MAX_FILE_BYTES) -> bytes:
    try:
        if path.is_dir():
            raise FileFault("this is a folder, not a file", "Name a file inside it")
        if path.stat().st_size <= most:
            with path.open("rb") as file:
                content = file.read(most + 1)  # A pipe reports no size.
            if len(content) <= most:
                return content
    except FileNotFoundError as error:
        raise FileFault("there is no such file", "Check the path") from error
    except OSError as error:
        raise FileFault(
            f"the file cannot be read ({error.strerror})",
            "Check its path and permissions, and close any program that has it open",
        ) from error
    raise FileFault(
        f"the file is larger than the limit of {most // MEGABYTE} MB",
        "Shorten it, or split it into smaller files",
    )


def decode(content: bytes) -> str:
    text = None if content.startswith(_BINARY_SIGNATURES) else _decode_any(content)
    if text is None or _looks_binary(text):
        raise FileFault("this is a binary file, or text with NUL bytes in it", _SAVE_AS_UTF8)
    # DOS tools end a file with Ctrl-Z.
    return unify_newlines(text.lstrip("\ufeff").removesuffix("\x1a"))


def unify_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _looks_binary(text: str) -> bool:
    # A few control characters do turn up in models' replies.
    sample = text[:_SAMPLE_SIZE]
    return "\0" in text or len(_CONTROL.findall(sample)) > max(2, len(sample) // 20)


def _decode_any(content: bytes) -> str | None:
    for mark, encoding in _BYTE_ORDER_MARKS:
        if content.startswith(mark):
            return _decode_strictly(content, encoding)
    if b"\0" in content:
        utf16 = _unmarked_utf16(content[:_SAMPLE_SIZE])
        return _decode_strictly(content, utf16) if utf16 else None
    try:
        return content.decode("utf-8")
    except UnicodeDecodeError:
        pass
    if _looks_binary(content[:_SAMPLE_SIZE].decode("latin-1")):
        return None
    if _UTF8_SEQUENCE.search(content):
        return _decode_strictly(content, "utf-8")  # Mixed encodings: report the first bad byte.
    if foreign := _FOREIGN_ENCODING.search(content):
        raise FileFault(
            "the text is not in UTF-8, UTF-16 or Windows-1252",
            _SAVE_AS_UTF8,
            content.count(b"\n", 0, foreign.start()) + 1,
        )
    return _decode_strictly(content, "windows-1252")


def _unmarked_utf16(sample: bytes) -> str | None:
    readings = {name: sample.decode(name, "replace") for name in ("utf-16-le", "utf-16-be")}
    ascii_counts = {name: len(_ASCII_TEXT.findall(text)) for name, text in readings.items()}
    encoding = max(ascii_counts, key=ascii_counts.__getitem__)
    text = readings[encoding]
    if "\ufffd" in text[:-1]:
        return None
    if 2 * ascii_counts[encoding] >= len(text):
        return encoding
    # Other scripts hold little ASCII, but neither does UTF-8 with a stray NUL read this way.
    as_utf8 = sample.replace(b"\0", b"").decode("utf-8", "replace")[:-1]
    is_utf8 = "\ufffd" not in as_utf8 and not _CONTROL.search(as_utf8)
    return encoding if "\n" in unify_newlines(text) and not is_utf8 else None


def _decode_strictly(content: bytes, encoding: str) -> str:
    try:
        return content.decode(encoding)
    except UnicodeDecodeError as error:
        before = unify_newlines(content[: error.start].decode(encoding, "replace"))
        raise FileFault(
            f"the text is not valid {encoding.upper()}: it is damaged or mixes encodings",
            _SAVE_AS_UTF8,
            before.count("\n") + 1,
        ) from error
