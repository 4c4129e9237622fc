"""Each of the reader's rules has a case that it catches, and one that it leaves alone."""

import numpy as np
import pytest

from engine.core.monitor import SILENT
from engine.core.table import Role
from engine.files.reading.options import ReadOptions, Use
from engine.files.reading.rules import RULES
from engine.files.reading.tables import finish, load_grid, read_table, understand
from tests.sheets import FE, NAMES, ROCK, SMALL, ZN, as_text, changed, digest, rocks, sheet

PLAIN = "12 × Fe, Zn | class"
CLASS = ("class", ROCK)
SCATTERED = [31, 12, 57, 44, 19, 66, 27, 53, 15, 48, 61, 22]
PAIRS = [f"T{number // 2}" for number in range(12)]
SUFFIXED = [f"T{number // 2}-{number % 2 + 1}" for number in range(12)]
TWICE = [(name, np.repeat(cells[::2], 2) + [0, 0.01] * 6) for name, cells in (("Fe", FE), ("Zn", ZN))]
ERRORS = (("Fe", FE), ("Fe err", SMALL), ("Zn", ZN), ("Zn err", SMALL))
ARFF = "@relation r\n@attribute x real\n@attribute site {}\n@attribute c {{a,b}}\n@data\n1.5,1,a\n2.5,2,b\n3.5,2,a\n"


def turned(labels):
    return as_text([["Sample", *NAMES], ["Rock", *labels], ["Fe", *FE], ["Zn", *ZN]])


def crossed(across, *values):
    return sheet(("Sample", PAIRS), (across, ["IL6", "TNF"] * 6), *values, CLASS)


# rule: (a file that it catches, how that reads), (a file that it leaves alone, how that reads)
CASES = {
    "declared types": (
        (
            rocks(("site", [1, 2] * 6), under=[["c", "c", "d", "d"], ["", "ignore", "", "class"]]),
            "12 × Fe | class",
        ),
        (sheet(("Fe", FE), ("one", ["c", "d"] * 6), CLASS), "12 × Fe | class"),
    ),
    "samples in columns": (
        (turned(ROCK), "12 × Fe, Zn | Rock | id Sample"),
        (
            as_text([["", "Major", "Major", "Trace", "Trace", ""]])
            + sheet(("id", NAMES), ("Fe", FE), ("Mg", ZN), ("Zn", ZN), ("Cu", FE), CLASS),
            "12 × Fe, Mg, Zn, Cu | class | id id",
        ),
    ),
    "row of units": (
        (rocks(under=[["%", "mg/kg", ""], ["XRF", "ICP", ""]]), PLAIN),
        (rocks(under=[["lost", "lost", "basalt"]]), "13 × Fe!, Zn! | class"),
    ),
    "row of limits": (
        (
            sheet(("id", NAMES), ("Fe", changed(FE, r1="ND")), CLASS, after=[["Detection limit", 0.2, ""]]),
            "12 × Fe± | class | id id",
        ),
        (sheet(("id", changed(NAMES, r8="DL")), ("Fe", FE), CLASS), "12 × Fe | class | id id"),
    ),
    "unnamed limits": (
        (
            sheet(("Fe", changed(FE, r1="ND")), ("Zn", ZN), CLASS, under=[[0.2, 1, "Minimum"]]),
            "12 × Fe±, Zn | class",
        ),
        (rocks(under=[[0.2, 1, "basalt"]]), "13 × Fe, Zn | class"),
    ),
    "written once": (
        (sheet(("Fe", FE), ("class", changed([""] * 12, r1="basalt", r7="granite"))), "12 × Fe | class"),
        (sheet(("Fe", FE), ("class", ["basalt", "granite"] * 2 + [""] * 8)), "12 × Fe | class"),
    ),
    "long table": (
        (crossed("Analyte", ("Result", FE), ("SD", SMALL)), "6 × IL6±, TNF± | class | id Sample"),
        (crossed("Visit", ("Fe", FE), ("Zn", ZN[::2] + ZN[1::2])), "12 × Fe, Zn | class | id Sample"),
    ),
    "totals": (
        (
            sheet(("id", NAMES), ("Fe", FE), CLASS, after=[["Mean of granites", 7.09, "granite"]]),
            "12 × Fe | class | id id",
        ),
        (
            sheet(("id", NAMES), ("Fe", FE), CLASS, after=[["Mean Creek", 6.74, "granite"]]),
            "13 × Fe | class | id id",
        ),
    ),
    "names with a suffix": (
        (sheet(("id", SUFFIXED), *TWICE, CLASS), PLAIN + " | id id | specimen id (stem)"),
        (sheet(("id", SUFFIXED), ("Fe", SCATTERED), CLASS), "12 × Fe | class | id id"),
    ),
    "numbered columns": (
        (
            sheet(("x.1", FE), ("x.2", np.add(FE, [0.1, -0.1] * 6)), CLASS),
            "24 × x | class | specimen specimen ?",
        ),
        (sheet(("x.1", FE), ("x.2", np.add(FE, 0.3)), CLASS), "12 × x.1, x.2 | class"),
    ),
    "chosen by the user": (
        ((rocks(), ReadOptions(uses={"zn": Use(Role.IGNORED)})), "12 × Fe | class"),
        (rocks(), PLAIN),
    ),
    "tagged": (
        (sheet(("id", SCATTERED), ("rock [class]", ROCK)), "12 × id | rock"),
        (sheet(("Fe [ppm]", FE), CLASS), "12 × Fe [ppm] | class"),
    ),
    "declared by the file": ((ARFF.format("{1,2}"), "3 × x | c"), (rocks(), PLAIN)),
    "flag column": (
        (rocks(("Q", ["U", "", "J"] * 4)), "12 × Fe, Zn± | class"),
        (rocks(("status", ["new", "old"] * 6)), PLAIN),
    ),
    "limit column": (
        (sheet(("Fe", changed(FE, r2="<LOD")), ("Fe MDL", SMALL), CLASS), "12 × Fe± | class"),
        (rocks(("DL methionine", SMALL)), "12 × Fe, Zn, DL methionine | class"),
    ),
    "selenium": (
        (sheet(("ZN", ZN), ("SE", SMALL), CLASS), "12 × ZN, SE | class"),
        (sheet(("Zn", ZN), ("SE", SMALL), CLASS), "12 × Zn± | class"),
    ),
    "named uncertainty": (
        (
            sheet(("Fe_ppm", FE), ("Zn (mg/kg)", ZN), ("Fe_U95", SMALL), ("Zn CV%", FE), CLASS),
            "12 × Fe_ppm±, Zn (mg/kg)± | class",
        ),
        (rocks(("Zn total", ZN[::-1])), "12 × Fe, Zn, Zn total | class"),
    ),
    "error beside its value": (
        (rocks(("2 sigma", SMALL)), "12 × Fe, Zn± | class"),
        (sheet(("0s", SMALL), ("1s", FE), ("2s", ZN), CLASS), "12 × 0s, 1s, 2s | class"),
    ),
    "error without a value": (
        (rocks(("iron error", SMALL)), "12 × Fe, Zn± | class ?"),
        (rocks(("C 1s", SMALL)), "12 × Fe, Zn, C 1s | class"),
    ),
    "unnamed errors": (
        (rocks(("dFe", SMALL), ("dZn", SMALL)), "12 × Fe±, Zn± | class ?"),
        (rocks(("Fe after", FE[::-1]), ("Zn after", ZN[::-1])), "12 × Fe, Zn, Fe after, Zn after | class"),
    ),
    "columns of readings": (
        (
            sheet(("id", NAMES), ("x_rep1", FE), ("x_rep2", changed(FE, r1="")), CLASS),
            "23 × x | class | specimen id",
        ),
        (sheet(("peak_1", FE), ("peak_2", ZN), CLASS), "12 × peak_1, peak_2 | class"),
    ),
    "empty": (
        (rocks(("Cu", [""] * 12)), PLAIN),
        (rocks(("Cu", changed([""] * 12, r1=1.5))), f"12 × Fe, Zn, Cu{'!' * 11} | class"),
    ),
    "date": (
        (
            sheet(
                ("Fe", FE),
                ("rock", ROCK),
                ("when", ["3 Mar 2025", "4 Mar 2025"] * 6),
                ("run", [20250303, 20250304] * 6),
            ),
            "12 × Fe | rock",
        ),
        (rocks(("count", [19731234, 20456789] * 6)), "12 × Fe, Zn, count | class"),
    ),
    "units": (
        (sheet(("Fe", FE), ("rock", ROCK), ("in", ["ppm", "%"] * 6)), "12 × Fe | rock ?"),
        (sheet(("Fe", FE), ("size", ["M", "L"] * 6)), "12 × Fe | size"),
    ),
    "class": (
        (
            sheet(("rock", ROCK), ("Fe", FE), ("type", [1, 2] * 6), ("operator", ["ab", "cd"] * 6)),
            "12 × Fe, type | rock",
        ),
        (sheet(("Fe", FE), ("Target", ZN)), "12 × Fe, Target | -"),
    ),
    "class in another code": (
        (rocks(("class code", [0] * 6 + [1] * 6)), PLAIN),
        (rocks(("veins", [0] * 5 + [1] * 7)), "12 × Fe, Zn, veins | class"),
    ),
    "named key": (
        (rocks(("Lab ID", SCATTERED), ("batch", [1, 2, 3] * 4)), PLAIN + " | id Lab ID | group batch"),
        (rocks(("sample mass", SMALL)), "12 × Fe, Zn, sample mass | class"),
    ),
    "row counter": (
        (rocks(("No.", SCATTERED)), PLAIN + " | id No."),
        (rocks(("NO", SCATTERED), ("CO", SMALL)), "12 × Fe, Zn, NO, CO | class"),
    ),
    "row names": (
        (sheet(("Quarry", NAMES), ("Fe", FE), CLASS), "12 × Fe | class | id Quarry"),
        (rocks(("file", NAMES)), PLAIN),
    ),
    "unnamed key": (
        (sheet(*TWICE, ("Flasche", PAIRS), CLASS), PLAIN + " | specimen Flasche"),
        (rocks(("Flasche", [f"T{number % 6}" for number in range(12)])), PLAIN),
    ),
    "specimen": (
        (sheet(("id", PAIRS), *TWICE, CLASS), PLAIN + " | specimen id"),
        (sheet(("id", NAMES), *TWICE, CLASS), PLAIN + " | id id"),
    ),
    "reading counter": (
        (rocks(("k", [1, 2, 3] * 4)), PLAIN),
        (rocks(("Y", [14, 15, 16, 17] * 3)), "12 × Fe, Zn, Y | class"),
    ),
    "serial number": (
        (rocks(("tray", [70304208 + number for number in SCATTERED])), PLAIN),
        (rocks(("cells", [100_000 * number for number in SCATTERED])), "12 × Fe, Zn, cells | class"),
    ),
    "setting": (
        (sheet(("Live time", [59.8, 60.1, 60.0] * 4), *ERRORS, CLASS), "12 × Fe±, Zn± | class"),
        (sheet(("Time", ZN), *ERRORS, CLASS), "12 × Time, Fe±, Zn± | class"),
    ),
    "degree": ((rocks(("membership", SMALL)), PLAIN), (rocks(("degree", ZN)), "12 × Fe, Zn, degree | class")),
    "text": (
        (rocks(("colour", ["red", "grey"] * 6)), PLAIN),
        (rocks(("Cd", ["BDL"] * 9 + FE[:3])), "12 × Fe, Zn, Cd± | class"),
    ),
    "feature": ((rocks(), PLAIN), (sheet(*ERRORS, CLASS), "12 × Fe±, Zn± | class")),
    "mended numbers": (
        (sheet(("Fe", [f"{each}ab" for each in FE]), ("Zn", [f"{each} mg" for each in ZN]), CLASS), PLAIN),
        (rocks(("plot", ["1a", "1b", "2a"] * 4)), PLAIN),
    ),
    "unknown word": (
        (rocks(("Cd", ["Spur"] * 4 + FE[:8])), "12 × Fe, Zn, Cd!!!! | class ?"),
        (rocks(("Cd", changed(FE, r2="spilt"))), "12 × Fe, Zn, Cd! | class"),
    ),
    "negative limit": (
        (rocks(("Cd", [-0.05] * 3 + FE[:9])), "12 × Fe, Zn, Cd | class ?"),
        (rocks(("d13C", [-0.05, -0.4, -1.2, *FE[:9]])), "12 × Fe, Zn, d13C | class"),
    ),
    "wild value": (
        (
            sheet(("Fe", changed(FE, r3=5130)), ("Zn", changed(ZN, r1=-99, r2=999.9)), CLASS),
            "12 × Fe!, Zn!! | class",
        ),
        (
            rocks(("Au", [0.1, 0.3, 0.2, 1.1, 0.5, 2.4, 9, 4.2, 31, 0.7, 99, 640]), ("d", [-1, 0, 1] * 4)),
            "12 × Fe, Zn, Au, d | class",
        ),
    ),
}


def apply(case):
    text, options = case if isinstance(case, tuple) else (case, ReadOptions())
    draft = understand(load_grid(text, options, SILENT), SILENT)
    return draft.caught, digest(finish(draft))


@pytest.mark.parametrize("rule", [rule.name for rule in RULES])
def test_a_rule_catches_one_case_and_leaves_another(rule):
    (catches, caught_as), (leaves, left_as) = CASES[rule]
    rules, read_as = apply(catches)
    assert (rule in rules, read_as) == (True, caught_as)
    rules, read_as = apply(leaves)
    assert (rule in rules, read_as) == (False, left_as)


@pytest.mark.parametrize(
    "rule",
    [
        "error without a value",
        "unnamed errors",
        "numbered columns",
        "units",
        "unknown word",
        "negative limit",
    ],
)
def test_every_answer_closes_its_question(rule):
    text = CASES[rule][0][0]
    (question,) = read_table(text).questions
    readings = [read_table(text, choice.options) for choice in question.choices]
    assert not any(reading.questions for reading in readings)
    assert digest(read_table(text, ReadOptions(accept_guesses=True))) == digest(readings[0])


@pytest.mark.parametrize(
    "rule",
    [
        "samples in columns",
        "row of limits",
        "long table",
        "totals",
        "flag column",
        "limit column",
        "selenium",
        "columns of readings",
        "specimen",
        "wild value",
    ],
)
def test_what_is_said_can_be_undone(rule):
    text = CASES[rule][0][0]
    first = read_table(text)
    (note,) = (note for note in first.remarks if note.rule == rule)
    undone = read_table(text, note.alternatives[0].options)
    assert digest(undone) != digest(first)
    assert note.text not in undone.notes
