"""Run the tests with the lowest versions that pyproject.toml allows, in build/lowest. Use Python 3.11.

lowest.py [ARGS...]    ARGS go to pytest; tests/engine by default
"""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path[0] = str(ROOT)

from installer import start  # noqa: E402

ENVIRONMENT = ROOT / "build" / "lowest"
PYTHON = ENVIRONMENT / start.PYTHON.relative_to(start.VENV)


def main(argv: list[str]) -> int:
    if not PYTHON.exists():
        start.run(sys.executable, "-m", "venv", ENVIRONMENT, failure="Python could not make the environment.")
    lowest = [each.replace(">=", "==") for each in start.requirements(["test"])]
    install = ("-m", "pip", "install", "--quiet", "--only-binary", ":all:")
    start.run(PYTHON, *install, *lowest, failure="The lowest versions do not install together.")
    return subprocess.call([str(PYTHON), "-m", "pytest", "-q", *(argv or ["tests/engine"])], cwd=ROOT)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
