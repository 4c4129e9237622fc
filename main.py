"""The `penumbra` command: the window, or one of the commands that need none."""

import os
import sys


class _WithoutPandas:
    """Penumbra does not use pandas, but pyarrow loads it wherever it is installed, and that is slow."""

    def find_spec(self, name: str, *_: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name=name)


def main() -> int:
    # The engine spreads its own work over the cores. Starting BLAS's pools would only slow the start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # On macOS the BLAS is Accelerate, which threadpoolctl cannot limit once it has loaded.
    os.environ.setdefault("VECLIB_MAXIMUM_THREADS", "1")
    sys.meta_path.insert(0, _WithoutPandas())
    try:
        return _start(sys.argv[1:])
    except KeyboardInterrupt:  # Ctrl+C while the libraries load
        return 130


def _start(argv: list[str]) -> int:
    from engine import cli

    if argv and argv[0] in (*cli.COMMANDS, "-h", "--help", "--version"):
        return cli.run(argv)
    if argv == ["--compile"]:
        return cli.compile_solvers()
    from gui.app import run_window

    return run_window(argv)


if __name__ == "__main__":
    sys.exit(main())
