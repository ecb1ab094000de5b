"""One interface to hosted and in-process models. Stages describe a call; the engine makes it."""

from selfsight.models.request import Request

__all__ = ["Request"]
