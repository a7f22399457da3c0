"""Where the tests find things, and how much they try."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BUILD = ROOT / "build"
SAMPLES = ROOT / "tests" / "data"
PROGRAM = Path(os.environ.get("SAMEBITS_PROGRAM", BUILD / "samebits")).resolve()
# Other projects' results, which are not ours to copy. The tests that read them skip without them.
OUTSIDE = ROOT.parent / "shared" / "data"
EVERYTHING = os.environ.get("SAMEBITS_TEST_ALL") == "1"
