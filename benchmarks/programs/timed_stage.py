"""Time a selfsight command once the engine is imported."""

import json
import sys
import time

import selfsight.stage  # noqa: F401
from selfsight.cli.main import main

start = time.perf_counter()
try:
    main(sys.argv[1:])
except SystemExit as ending:
    if ending.code:
        raise
seconds = time.perf_counter() - start
imported = [name for name in ("litellm", "torch") if name in sys.modules]
print(json.dumps({"seconds": seconds, "imported": imported}))
