"""The `penumbra` command: the window, or one of the commands that need none."""

import os
import sys


def main() -> int:
    # The engine spreads its own work over the cores. Starting BLAS's pools would only slow the start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from engine import cli

    argv = sys.argv[1:]
    if argv and argv[0] in (*cli.COMMANDS, "-h", "--help", "--version"):
        return cli.run(argv)
    from gui.app import run_window

    return run_window(argv)


if __name__ == "__main__":
    sys.exit(main())
