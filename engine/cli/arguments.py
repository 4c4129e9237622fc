"""The command line's grammar."""

import argparse
from pathlib import Path

from engine import VERSION
from engine.cli.reading_options import add_reading

_MODELS = "uncertain, fuzzy or biobjective"


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(
        prog="penumbra",
        description="Classify measurements with their uncertainty.",
        epilog="“penumbra [FILE]” opens the window. “penumbra --self-test” checks the installation. "
        "“penumbra --compile” compiles the solvers, which a first fit would otherwise wait for.",
    )
    top.add_argument("--version", action="version", version=f"Penumbra {VERSION}")
    commands = top.add_subparsers(dest="command", required=True)

    def command(name: str, summary: str) -> argparse.ArgumentParser:
        each = commands.add_parser(name, help=summary, description=summary)
        if name == "predict":
            each.add_argument("model_file", type=Path, metavar="MODEL.json")
        each.add_argument("file", type=Path, metavar="FILE")
        _shared(each)
        add_reading(each)
        return each

    inspect = command("inspect", "Show how a file is read.")
    inspect.add_argument(
        "--out", type=Path, metavar="TABLE.csv", help="write the table as it was read, as .csv or .xlsx"
    )
    fit = command("fit", "Train a model.")
    fit.add_argument("--model", default="uncertain", help=_MODELS)
    fit.add_argument(
        "--out", type=Path, metavar="DIR", help="write model.json, hyperplane.csv and memberships.csv here"
    )
    front = command("front", "Trace the Pareto front of the bi-objective model.")
    front.add_argument(
        "--range", type=float, nargs=2, default=(1e-3, 1e3), metavar=("LOW", "HIGH"), help="of C = w2/w1"
    )
    front.add_argument("--out", type=Path, metavar="OUT.csv", help="write the points as .csv, .xlsx or .json")
    evaluate = command("evaluate", "Cross-validate a model beside an ordinary SVM.")
    evaluate.add_argument("--model", default="uncertain", help=_MODELS)
    evaluate.add_argument("--tune", action="store_true", help="tune both on each fold's training rows")
    evaluate.add_argument("--folds", type=int, default=5)
    evaluate.add_argument("--test", type=Path, metavar="FILE", help="test on this file, not by folds")
    predict = command("predict", "Classify new samples with a saved model.")
    predict.add_argument(
        "--out", type=Path, metavar="OUT.csv", help="write a line per sample as .csv, .xlsx or .json"
    )
    for each in (front, predict):
        each.add_argument("--pair", nargs=2, metavar=("A", "B"), help="the two classes, if there are more")
    return top


def window_parser() -> argparse.ArgumentParser:
    window = argparse.ArgumentParser(prog="penumbra")
    window.add_argument("file", type=Path, nargs="?", metavar="FILE")
    window.add_argument("--self-test", action="store_true")
    add_reading(window)
    return window


def _shared(each: argparse.ArgumentParser) -> None:
    each.add_argument("--positive", metavar="LABEL", help="the positive class")
    each.add_argument("--missing", choices=("drop", "widen"), help="what to do about bad cells")
    each.add_argument(
        "--set", action="append", default=[], metavar="NAME=VALUE", help="a model setting (repeatable)"
    )
    each.add_argument("--json", action="store_true", help="print one JSON object")
