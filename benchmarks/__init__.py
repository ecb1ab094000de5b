"""Speed, measured side by side with other tools. docs/performance.md has the method."""

import sys
from pathlib import Path

# The benchmarks share the tests' scripted provider and judges.
sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
