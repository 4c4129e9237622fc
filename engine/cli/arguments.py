"""The command line's grammar."""

import argparse
from pathlib import Path

from engine import VERSION
from engine.cli.reading_options import add_reading


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(
        prog="penumbra",
        description="Classify measurements with their uncertainty.",
        epilog="“penumbra [FILE]” opens the window. “penumbra --self-test” checks the installation. "
        "“penumbra --compile” compiles the solvers, which a first fit would otherwise wait for.",
    )
    top.add_argument("--version", action="version", version=f"Penumbra {VERSION}")
    commands = top.add_subparsers(dest="command", required=True)
    for name, summary, add_options in (
        ("inspect", "Show how a file is read.", _inspect),
        ("fit", "Train a model.", _fit),
        ("front", "Trace the Pareto front of the bi-objective model.", _front),
        ("evaluate", "Cross-validate a model beside an ordinary SVM.", _evaluate),
        ("predict", "Classify new samples with a saved model.", _predict),
    ):
        command = commands.add_parser(name, help=summary, description=summary)
        add_options(command)
        _shared(command)
        add_reading(command)
    return top


def window_parser() -> argparse.ArgumentParser:
    window = argparse.ArgumentParser(prog="penumbra")
    window.add_argument("file", type=Path, nargs="?", metavar="FILE")
    window.add_argument("--self-test", action="store_true")
    add_reading(window)
    return window


def _inspect(command: argparse.ArgumentParser) -> None:
    _out(command, "TABLE.csv", "write the table as it was read, as .csv or .xlsx")


def _fit(command: argparse.ArgumentParser) -> None:
    _model(command)
    _cost(command)
    _out(command, "DIR", "write model.json and the model's tables here")


def _front(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--range", type=float, nargs=2, default=(1e-3, 1e3), metavar=("LOW", "HIGH"), help="of C = w2/w1"
    )
    _pair(command)
    _out(command, "OUT.csv", "write the points as .csv, .xlsx or .json")


def _evaluate(command: argparse.ArgumentParser) -> None:
    _model(command)
    _cost(command)
    command.add_argument("--tune", action="store_true", help="tune both on each fold's training rows")
    command.add_argument("--folds", type=int, default=5, metavar="N", help="5 by default")
    command.add_argument("--repeats", type=int, default=1, metavar="N", help="deal the folds this many times")
    command.add_argument("--by-group", action="store_true", help="leave out one group at a time")
    command.add_argument(
        "--permutations",
        type=int,
        default=0,
        metavar="N",
        help="test against this many shuffles of the classes",
    )
    command.add_argument("--test", type=Path, metavar="FILE", help="test on this file, not by folds")
    _out(command, "OUT.csv", "write each sample's held-out prediction as .csv, .xlsx or .json")


def _predict(command: argparse.ArgumentParser) -> None:
    command.add_argument("model_file", type=Path, metavar="MODEL", help="a model.json or a .penumbra project")
    _cost(command)
    _pair(command)
    _out(command, "OUT.csv", "write a line per sample as .csv, .xlsx or .json")


def _model(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--model",
        help="auto, uncertain, fuzzy or biobjective; by default the first that has every setting given",
    )


def _cost(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--cost",
        action="append",
        default=[],
        metavar="CLASS=COST",
        help="what missing that class costs, beside 1 for the others (repeatable)",
    )


def _pair(command: argparse.ArgumentParser) -> None:
    command.add_argument("--pair", nargs=2, metavar=("A", "B"), help="the two classes, if there are more")


def _out(command: argparse.ArgumentParser, name: str, summary: str) -> None:
    command.add_argument("--out", type=Path, metavar=name, help=summary)


def _shared(command: argparse.ArgumentParser) -> None:
    command.add_argument("file", type=Path, metavar="FILE")
    command.add_argument("--positive", metavar="LABEL", help="the positive class")
    command.add_argument("--missing", choices=("drop", "widen"), help="what to do about bad cells")
    command.add_argument(
        "--set", action="append", default=[], metavar="NAME=VALUE", help="a model setting (repeatable)"
    )
    command.add_argument("--json", action="store_true", help="print one JSON object")
