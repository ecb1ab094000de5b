"""Classify a failed call, to decide whether to retry it, skip the item or stop the stage."""

import re
import time
from email.utils import parsedate_to_datetime
from enum import Enum, auto
from typing import NamedTuple

import litellm


class FailureKind(Enum):
    RATE_LIMITED = auto()
    OVERLOADED = auto()
    TIMED_OUT = auto()
    TRANSIENT = auto()
    TOO_LONG = auto()
    FILTERED = auto()
    # These three may be caused by the item, or by the model's settings or server.
    REJECTED = auto()
    FORBIDDEN = auto()
    UNFINISHED = auto()
    BAD_KEY = auto()
    NO_QUOTA = auto()
    UNKNOWN_MODEL = auto()


class Failure(NamedTuple):
    kind: FailureKind
    retry_after: float | None
    billable: bool


MAX_WAIT_SECONDS = 900
_TOO_LONG = re.compile(
    r"context[ _](length|window|size)|prompt is too long|input is too long|input token count"
)
_TOKEN_LIMIT = re.compile(
    r"max_?(completion|output|new)?_?tokens|(in|for) the (completion|output)|output tokens"
)
_NO_QUOTA = re.compile(
    r"insufficient[_ ](quota|credit|balance|funds)|exceeded your current quota|credit balance"
    r"|billing[_ ]hard[_ ]limit|usage limits|perday"
)
_BAD_KEY = re.compile(
    r"api[ _-]key (not valid|expired)|api_key_invalid|invalid[ _]api[ _]key|missing credentials"
)
_GEMINI_DELAY = re.compile(r"retrydelay\W+([\d.]+)s")


def blames_token_limit(error_message: str) -> bool:
    """Return whether an error message is about the reply's token limit, and not just the prompt."""
    return bool(_TOKEN_LIMIT.search(error_message.lower()))


def classify(error: Exception) -> Failure:
    text = str(error).lower()
    status = getattr(error, "status_code", None)
    wait = _retry_after(error, text)
    kind = _kind(error, status, text, wait)
    maybe_served = kind is FailureKind.TRANSIENT and not _was_never_served(error)
    return Failure(kind, wait, billable=maybe_served or kind is FailureKind.TIMED_OUT)


def _was_never_served(error: BaseException | None) -> bool:
    """Return whether the server sent an error status or was never reached, so nothing is billed.

    LiteLLM also reports a server error when it cannot parse a successful response. So this looks
    for the HTTP client's own exception in the chain of causes.
    """
    for _ in range(20):
        if error is None:
            break
        if type(error).__name__ in ("HTTPStatusError", "ConnectError", "ClientConnectorError"):
            return True
        error = error.__cause__ or error.__context__
    return False


def _kind(error: Exception, status: int | None, text: str, wait: float | None) -> FailureKind:
    if isinstance(error, TimeoutError | litellm.Timeout):
        return FailureKind.TIMED_OUT
    if status in (400, 403, 429) and _NO_QUOTA.search(text):
        # Gemini also describes its per-minute limit as an exhausted quota.
        per_minute = "perminute" in text and "perday" not in text
        return FailureKind.RATE_LIMITED if per_minute else FailureKind.NO_QUOTA
    if status == 402 or (status == 429 and (wait or 0) > MAX_WAIT_SECONDS):
        return FailureKind.NO_QUOTA
    if status == 429:
        return FailureKind.RATE_LIMITED
    if isinstance(error, litellm.ContentPolicyViolationError):
        return FailureKind.FILTERED
    if status == 401 or (status in (400, 403, 500) and _BAD_KEY.search(text)):
        return FailureKind.BAD_KEY
    if status == 403:
        return FailureKind.FORBIDDEN
    if status == 404:
        return FailureKind.UNKNOWN_MODEL
    if status == 413 or isinstance(error, litellm.ContextWindowExceededError):
        return FailureKind.TOO_LONG
    if status in (400, 422):
        return FailureKind.TOO_LONG if _TOO_LONG.search(text) else FailureKind.REJECTED
    return (
        FailureKind.OVERLOADED
        if status in (503, 529) or "overloaded" in text
        else FailureKind.TRANSIENT
    )


def _retry_after(error: Exception, text: str) -> float | None:
    headers = getattr(error, "litellm_response_headers", None) or getattr(
        getattr(error, "response", None), "headers", None
    )
    value = {name.lower(): value for name, value in dict(headers or {}).items()}.get("retry-after")
    if value is None:
        stated = _GEMINI_DELAY.search(text)
        return float(stated[1]) if stated else None
    try:
        return max(0.0, float(value))
    except ValueError:
        try:
            return max(0.0, parsedate_to_datetime(value).timestamp() - time.time())
        except ValueError:
            return None
