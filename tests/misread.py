"""Small invented files that are easily misread, each with the `digest` of its right reading."""

from pathlib import Path

_HERE = Path(__file__).parent / "engine"
_AB, _XY = "12 × a, b | class", "12 × x, y | class"
_PEAKS = ", ".join(f"peak{number}" for number in range(1, 13))

READINGS = {
    "yttrium.csv": "12 × Rb, Sr, Y, Zr | Source | id Sample",
    "last-text-is-class.csv": "12 × Fe, Zn | disposition | id obj_name ?",
    "status-is-class.csv": "12 × Fe, Cd | rock | id id",
    "na-class.csv": "12 × Fe, Zn | class | id id",
    "error1s.csv": "12 × Fe Concentration±, Zn Concentration± | class | id Sample ID",
    "two-sigma.csv": "12 × Fe±, Zn±, Cd_ppm± | class | id id",
    "two-row-conc-rsd.csv": "12 × 56 Fe [He] Conc. [ppb]±, 66 Zn [He] Conc. [ppb]± | Type | id Sample Name",
    "percent-cells.xlsx": "12 × x±, y± | class",
    "empty-error-columns.csv": "12 × T, Zn | class | id id",
    "selenium.csv": "12 × zn, cu, se | class",
    "nitric-oxide.csv": "12 × NO, NO2, O3 | class",
    "time-measured.csv": "12 × Time (s), mass± | class",
    "bookkeeping-features.csv": "12 × Fe, Zn | class | specimen Sample Bar Code ?",
    "replicates.csv": f"36 × {_PEAKS} | class | specimen Sample ID",
    "bdl-widen.csv": "12 × Cd± | class | id id",
    "qualifier-column.csv": "12 × Fe, Cd± | class | id id",
    "missing-code.csv": "12 × Fe!!, Zn! | class | id id",
    "numbers-called-text.csv": "12 × Fe±, Zn, Cd±, Pb!!!!!!!, Ct!!!!!!! | class | id id",
    "mixed-decimal-marks.csv": "12 × dose, mass | class",
    "numeric-header.csv": "12 × 1740, 1650, 1460, 1160 | Origin",
    "numeric-header-gap.csv": "12 × 9.5, 9.4, 9.3, 4.2, 4.1, 4.0 | classification | id sample_id",
    "orange-header.tab": "12 × Fe, Zn | rock",
    "lod-row-under-header.csv": "12 × Ala, Gly | Tissue | id Sample",
    "mean-creek.csv": "12 × Fe, Zn | class | id site",
    "transposed.csv": "12 × Fe, Zn, Cd | Label | id Sample",
    "long-format.csv": "6 × IL6, GAPDH | Group | id Sample",
    "hidden-rows.xlsx": "10 × Fe, Zn | class | id id",
    "error-cell.xlsx": "14 × iron±!, zinc | rock | id sample",
    "formulas-never-run.xlsx": f"12 × x±{'!' * 12}, ratio{'!' * 12}, y | class",
    "true-false.xlsx": _XY,
    "merged.ods": _XY,
    "far-border.xlsx": _XY,
    "far-border-other-sheet.xlsx": _XY,
    "far-note.xlsx": "20 × x, y | class",
    "tabs.arff": _AB,
    "comment.arff": _AB,
    "data-comment.arff": _AB,
    "weight.arff": _AB,
    "escape.arff": _AB,
    "nominal-numbers.arff": "12 × a | class",
    "inputs.dat": "12 × a!, b | Class",
    "exponents.svm": "4 × x1, x2, x3 | class",
    "nul-after-text.csv": "14 × iron±, zinc± | class | id sample",
}
REFUSALS = {"repeated-cells.ods": "90,000,000", "gb18030-plus-minus.csv": "encoding"}


def path_of(name):
    return next(path for folder in ("misread", "formats") if (path := _HERE / folder / name).exists())
