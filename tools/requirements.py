"""Prints what pyproject.toml requires with the named extras, one requirement a line."""

import sys
import tomllib
from pathlib import Path

project = tomllib.loads((Path(__file__).parent.parent / "pyproject.toml").read_text())["project"]
extras = (line for name in sys.argv[1:] for line in project["optional-dependencies"][name])
print(*project["dependencies"], *extras, sep="\n")
