"""What a failed call means: wait, give up on the item, or give up on the model."""

import re
import time
from email.utils import parsedate_to_datetime
from enum import Enum, auto
from typing import NamedTuple

import litellm


class Kind(Enum):
    RATE_LIMITED = auto()
    OVERLOADED = auto()
    TIMED_OUT = auto()
    PASSING = auto()
    TOO_LONG = auto()
    FILTERED = auto()
    # For these three, the item may be at fault, or the model's settings or state.
    REJECTED = auto()
    FORBIDDEN = auto()
    UNFINISHED = auto()
    BAD_KEY = auto()
    NO_QUOTA = auto()
    UNKNOWN_MODEL = auto()


class Fault(NamedTuple):
    kind: Kind
    retry_after: float | None
    billable: bool


LONGEST_WAIT = 900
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


def blames_token_limit(complaint: str) -> bool:
    """Whether a rejection is about the room asked for the reply, and not the prompt alone."""
    return bool(_TOKEN_LIMIT.search(complaint.lower()))


def classify(error: Exception) -> Fault:
    text = str(error).lower()
    status = getattr(error, "status_code", None)
    wait = _retry_after(error, text)
    kind = _kind(error, status, text, wait)
    unclear = kind is Kind.PASSING and not _turned_away(error)
    return Fault(kind, wait, billable=unclear or kind is Kind.TIMED_OUT)


def _turned_away(error: BaseException | None) -> bool:
    """Whether the server sent an error status or was never reached.

    LiteLLM also reports a served reply that it cannot parse as a server error, so this looks at
    the HTTP client's own exception, further down the chain.
    """
    for _ in range(20):
        if error is None:
            break
        if type(error).__name__ in ("HTTPStatusError", "ConnectError", "ClientConnectorError"):
            return True
        error = error.__cause__ or error.__context__
    return False


def _kind(error: Exception, status: int | None, text: str, wait: float | None) -> Kind:
    if isinstance(error, TimeoutError | litellm.Timeout):
        return Kind.TIMED_OUT
    if status in (400, 403, 429) and _NO_QUOTA.search(text):
        # Gemini words its per-minute limit as an exhausted quota too.
        passing = "perminute" in text and "perday" not in text
        return Kind.RATE_LIMITED if passing else Kind.NO_QUOTA
    if status == 402 or (status == 429 and (wait or 0) > LONGEST_WAIT):
        return Kind.NO_QUOTA
    if status == 429:
        return Kind.RATE_LIMITED
    if isinstance(error, litellm.ContentPolicyViolationError):
        return Kind.FILTERED
    if status == 401 or (status in (400, 403, 500) and _BAD_KEY.search(text)):
        return Kind.BAD_KEY
    if status == 403:
        return Kind.FORBIDDEN
    if status == 404:
        return Kind.UNKNOWN_MODEL
    if status == 413 or isinstance(error, litellm.ContextWindowExceededError):
        return Kind.TOO_LONG
    if status in (400, 422):
        return Kind.TOO_LONG if _TOO_LONG.search(text) else Kind.REJECTED
    return Kind.OVERLOADED if status in (503, 529) or "overloaded" in text else Kind.PASSING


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
