"""Regular expressions that are compiled when they are first used.

Compiling all of this package's patterns takes a tenth of a second, and most stages use none.
"""

import re
from typing import Any, cast


class _LazyPattern:
    def __init__(self, source: str, flags: int) -> None:
        self._source, self._flags = source, flags

    def __getattr__(self, name: str) -> Any:
        # Storing the attribute means that later uses never reach this method.
        setattr(self, name, value := getattr(re.compile(self._source, self._flags), name))
        return value


def regex(source: str, flags: int = 0) -> re.Pattern[str]:
    """Return a stand-in for `re.compile(source, flags)`. Use it through its methods."""
    return cast(re.Pattern[str], _LazyPattern(source, flags))
