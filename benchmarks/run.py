"""Measure Penumbra beside its peers, in one run and on the same data. Prints Markdown tables."""

import argparse
import importlib
import os
import subprocess
import sys
import tempfile
from pathlib import Path

SECTIONS = {
    "jobs": ("search", "chances", "small"),
    "linear": ("linear", "robust", "swarm", "scaling", "neighbours"),
    "kernels": ("rbf", "prediction", "full"),
    "limits": ("stop", "memory"),
    "paths": ("front", "tuning"),
    "interfaces": ("reading", "commands", "start"),
    "window": ("window",),
    "accuracy": ("agreement", "memberships"),
    "verdicts": ("promise", "unequal", "shuffled", "spoilt", "unknown", "boxes"),
    "automatic": ("benchmark_sets", "uncertain_sets", "spectra", "replicates", "rare", "noise", "suspects"),
}


def main() -> None:
    modules = {section: module for module, sections in SECTIONS.items() for section in sections}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "sections", nargs="*", metavar="SECTION", help=f"any of {', '.join(modules)}; all by default"
    )
    parser.add_argument("--seed", type=int, default=0, help="of the generated data and the splits")
    parser.add_argument("--here", action="store_true", help="run in this process, not one for each section")
    arguments = parser.parse_args()
    if unknown := set(arguments.sections) - set(modules):
        parser.error(f"there is no section {', '.join(unknown)}")
    sys.path[0] = str(Path(__file__).resolve().parents[1])
    for section in arguments.sections or modules:
        if arguments.here:
            getattr(importlib.import_module(f"benchmarks.{modules[section]}"), section)(arguments.seed)
            continue
        # A process of its own, so that no section inherits another's threads or loaded code.
        with tempfile.TemporaryDirectory() as home:
            command = [sys.executable, __file__, "--here", "--seed", str(arguments.seed), section]
            subprocess.run(command, env={**os.environ, "PENUMBRA_HOME": home}, check=True)


if __name__ == "__main__":
    main()
