"""The options that say how a file is read."""

import argparse


def add_reading(each: argparse.ArgumentParser) -> None:
    group = each.add_argument_group("reading the file")
    group.add_argument("--class-column", metavar="NAME", help="its name, or its number from 1")
    group.add_argument("--sheet", metavar="NAME")
    group.add_argument("--header-row", type=int, metavar="N", help="from 1; 0 for no header")
    group.add_argument("--separator", choices=("comma", "semicolon", "tab", "bar", "space"))
    group.add_argument("--decimal", choices=("point", "comma"))
    group.add_argument("--encoding", metavar="NAME", help="such as utf-8 or cp1252")
    group.add_argument("--layout", choices=("rows", "columns", "long"), help="where the samples are")
    group.add_argument("--value-column", metavar="NAME", help="the measurements of a long table")
    group.add_argument("--k", type=float, help="an error e becomes ± k·e; 1 by default")
    group.add_argument(
        "--role",
        action="append",
        default=[],
        metavar="COLUMN=ROLE",
        help="feature, category, class, id, group, specimen, degree, ignored, or PART:FEATURE with a PART of "
        "value, low, high, error, percent, fraction, plus, minus, flag, limit or reading (repeatable)",
    )
    group.add_argument(
        "--tolerance",
        action="append",
        default=[],
        metavar="FEATURE=SIZE",
        help="such as pH=0.1 or mass=2%% (repeatable)",
    )
    group.add_argument(
        "--word",
        action="append",
        default=[],
        metavar="WORD=MEANING",
        help="what a word or code among numbers means: below, above or missing (repeatable)",
    )
    group.add_argument("--wild", choices=("mark", "keep"), help="values far from all others; mark by default")
    group.add_argument(
        "--fill-down", choices=("yes", "no"), help="a name or class on a block's first row only"
    )
    group.add_argument("--keep-rows", action="store_true", help="take no row for totals or limits")
    group.add_argument(
        "--accept-guesses", action="store_true", help="take the likeliest answer to every question"
    )
