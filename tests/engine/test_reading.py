"""Files as people save them give the clean file's table."""

import io
import zipfile

import numpy as np
import openpyxl
import pytest

from engine.core.dataset import BadCellsError, Missing, freeze
from engine.core.errors import InputError
from engine.core.table import Problem, Role
from engine.files.reading.options import AmbiguousDecimalError, ReadOptions, Use
from engine.files.reading.tables import read_table

VALUES = [(5.5, 0.9), (4.25, 1.125), (6.0, -2.5), (7.75, 0.5), (5.0, 1234.5), (3.5, 2.0)] * 30
LABELS = ["crème", "thé vert"] * 90


def rows_of(form, count):
    header, cells = {
        "crisp": (["{}"], lambda x: [x]),
        "three": (["{}_low", "{}_mode", "{}_high"], lambda x: [x - 0.25, x, x + 0.25]),
        "error": (["{}", "{} ±"], lambda x: [x, 0.25]),
        "cell": (["{}"], lambda x: [f"{x} ± 0.25"]),
    }[form]
    names = [part.format(name) for name in ("Größe", "pH") for part in header]
    return [[*names, "Sorte"]] + [
        [*cells(a), *cells(b), label] for (a, b), label in zip(VALUES[:count], LABELS, strict=False)
    ]


def text(rows, separator=",", end="\n", mark=".", quote=""):
    return "".join(
        separator.join(quote + str(cell).replace(".", mark) + quote for cell in row) + end for row in rows
    )


def workbook(rows, notes_first=False):
    book = openpyxl.Workbook()
    if notes_first:
        book.active.append(["Notes on the run", 2024])
    sheet = book.create_sheet("Results") if notes_first else book.active
    for row in rows:
        sheet.append(row)
    book.save(data := io.BytesIO())
    return data.getvalue()


def ods(rows):
    def cell(value):
        kind = (
            'office:value-type="string"'
            if isinstance(value, str)
            else f'office:value-type="float" office:value="{value}"'
        )
        return f"<table:table-cell {kind}><text:p>{value}</text:p></table:table-cell>"

    body = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr(
            "content.xml",
            f'<office:document-content><table:table table:name="S">{body}</table:table></office:document-content>',
        )
    return data.getvalue()


FORMS = {
    "plain": lambda rows: text(rows).encode(),
    "byte order mark and CRLF": lambda rows: text(rows, end="\r\n").encode("utf-8-sig"),
    "CR": lambda rows: text(rows, end="\r").encode(),
    "Windows semicolons and decimal commas": lambda rows: text(rows, ";", "\r\n", ",").encode("cp1252"),
    "UTF-16 tabs": lambda rows: text(rows, "\t").encode("utf-16"),
    "quoted decimal commas": lambda rows: text(rows, mark=",", quote='"').encode(),
    "quoted and spaced": lambda rows: text(rows, "   ", quote='"').encode(),
    "spaces after commas": lambda rows: text(rows, ", ").encode(),
    "trailing separator": lambda rows: text(rows, ";", ";\n").encode(),
    "title": lambda rows: text([["Run 7, March"], ["Temperature", 21], [], *rows]).encode(),
    "padded title": lambda rows: text([["Run 7"] + [""] * (len(rows[0]) - 1), *rows]).encode(),
    "comments": lambda rows: text(
        [["# made by a spectrometer"], *rows[:3], ["# recalibrated"], *rows[3:]]
    ).encode(),
    "empty rows and columns": lambda rows: text(
        [[], *(["", *row[:1], "", *row[1:]] for row in rows), [""] * 4, []]
    ).encode(),
    "blank lines": lambda rows: text(rows, end="\n\n").encode(),
    "Excel's sep line": lambda rows: ("sep=;\n" + text(rows, ";")).encode(),
    "units row": lambda rows: text([rows[0], ["mm"] * (len(rows[0]) - 1) + [""], *rows[1:]]).encode(),
    "footer": lambda rows: text([*rows, [], ["Measured by: the night shift"]]).encode(),
    "header again": lambda rows: text([*rows[:4], rows[0], *rows[4:]]).encode(),
    "letter case and spaces in labels": lambda rows: text(
        [*rows[:-1], [*rows[-1][:-1], " THÉ vert "]]
    ).encode(),
    "row counter": lambda rows: text(
        [["", *rows[0]]] + [[number, *row] for number, row in enumerate(rows[1:])]
    ).encode(),
    "xlsx": workbook,
    "xlsx with a title, from column B, on sheet 2": lambda rows: workbook(
        [["Run 7"], [], *([None, *row] for row in rows)], True
    ),
    "xlsx with numbers as text": lambda rows: workbook(
        [
            [cell if number < 3 and isinstance(cell, float) else str(cell).replace(".", ",") for cell in row]
            for number, row in enumerate(rows)
        ]
    ),
    "ods": ods,
}


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        (tmp_path / "data").write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(tmp_path / "data", ReadOptions(**options))

    return read


@pytest.mark.parametrize(("notation", "count"), [("crisp", 6), ("three", 180), ("error", 6), ("cell", 180)])
@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_clean_table(read, form, notation, count):
    dataset = freeze(read(FORMS[form](rows_of(notation, count))).table)
    values, width = np.array(VALUES[:count]), 0.25 * (notation != "crisp")
    assert (dataset.features, dataset.class_column) == (("Größe", "pH"), "Sorte")
    assert [dataset.classes[code] for code in dataset.labels] == LABELS[:count]
    np.testing.assert_array_equal(
        [dataset.cells.low, dataset.cells.mode, dataset.cells.high], [values - width, values, values + width]
    )


@pytest.mark.parametrize(
    ("header", "cells", "name", "triangle"),
    [
        ("MIN x,mid x,Max x", "1,2,4", "x", (1, 2, 4)),
        ("x.l,x.m,x.u", "1,2,4", "x", (1, 2, 4)),
        ("x_a,x_b,x_c", "1,2,4", "x", (1, 2, 4)),
        ("x (lower),x,x (upper)", "1,2,4", "x", (1, 2, 4)),
        ("LB_x,UB_x", "1,4", "x", (1, 2.5, 4)),
        ("x_mean,x_sd", "2,1", "x", (1, 2, 3)),
        ("x,u(x)", "2,1", "x", (1, 2, 3)),
        ("mass (g),mass error (g)", "2,1", "mass (g)", (1, 2, 3)),
        ("mass [g],mass SD", "2,1", "mass [g]", (1, 2, 3)),
        ("mass,±", "2,1", "mass", (1, 2, 3)),
        ("mass,mass_err (%)", "2,50", "mass", (1, 2, 3)),
        ("mass,massErr", "2,50%", "mass", (1, 2, 3)),
        ("x,x_err1,x_err2", "2,2,-1", "x", (1, 2, 4)),
        ("x,x_minus,x_plus", "2,1,2", "x", (1, 2, 4)),
        ("Pb,Pb.Error", "< LOD,4", "Pb", (0, 2, 4)),
    ],
)
def test_columns_are_paired_by_name(read, header, cells, name, triangle):
    (feature,) = read(f"{header},class\n{cells},a\n{cells},b\n").table.features
    assert (feature.name, feature.cells.low[0], feature.cells.mode[0], feature.cells.high[0]) == (
        name,
        *triangle,
    )


@pytest.mark.parametrize(
    "header", ["L,a,b", "x_a,x_b,x_c", "As,Se,Br", "C,H,NO", "weight,length,time", "vitamin A,vitamin C,iron"]
)
def test_ordinary_columns_stay_features(read, header):
    assert [
        column.name for column in read(f"{header},class\n3.5,2.5,1.5,a\n4.5,1.5,2.5,b\n").table.features
    ] == header.split(",")


def test_k_and_roles_can_be_given(read):
    uses = {
        "wobble": Use.parse("wobble", "error:x"),
        "tray": Use.parse("tray", "group"),
        "trust": Use.parse("trust", "degree"),
    }
    dataset = freeze(
        read("x,wobble,tray,trust,kind\n5,1,t,1,a\n6,1,t,0.5,b\n", uses=uses, k=2, class_column="KIND").table
    )
    assert (dataset.cells.high.tolist(), dataset.groups.tolist(), dataset.degrees.tolist()) == (
        [[7], [8]],
        [0, 0],
        [1, 0.5],
    )


def test_ids_keep_their_zeros_and_na_is_a_class(read):
    table = read("Sample,x,class\n007,1.5,NA\n010,2.5,None\n011,3.5,\n").table
    assert table.text_column(Role.ID).values.tolist() == ["007", "010", "011"]
    assert (table.classes, table.labels.tolist(), len(table.features)) == (("NA", "None"), [0, 1, -1], 1)


@pytest.mark.parametrize(
    ("content", "features"),
    [
        ("1.5,2,a\n2.5,3,b\n3.5,1,a\n", ("column 1", "column 2")),
        ("400,410,class\n1.5,2,a\n2.5,3,b\n3.5,1,a\n", ("400", "410")),
        ("# x y class\n1.5 2 a\n2.5 3 b\n3.5 1 a\n", None),
        ('"x" "y" "class"\n"1" 1.5 2 "a"\n"2" 2.5 3 "b"\n"3" 3.5 1 "a"\n', ("x", "y")),
        ("x,,y,,class\nmean,sd,mean,sd,\n1.5,0,2,0,a\n2.5,0,3,0,b\n3.5,0,1,0,a\n", ("x", "y")),
        (
            "% c\n@RELATION r\n@attribute 'x 1' real\n@attribute y real\n@attribute c {a,b}\n@data\n1.5,2,a\n2.5, 3,'b'\n{0 3.5,1 1}\n",
            ("x 1", "y"),
        ),
        (
            "@relation r\n@attribute c {a, b}\n@attribute x real [0, 9]\n@attribute y real\n@outputs c\n@data\na,1.5,2\nb,2.5,3\na,3.5,1\n",
            ("x", "y"),
        ),
        ("+1 1:1.5 2:2\n-1 1:2.5 2:3\n+1 1:3.5 2:1\n", ("x1", "x2")),
    ],
)
def test_other_headers_and_formats(read, content, features):
    dataset = freeze(read(content).table)
    assert dataset.features == (features or ("x", "y"))
    assert (dataset.cells.mode.tolist(), dataset.labels.tolist()) == (
        [[1.5, 2], [2.5, 3], [3.5, 1]],
        [0, 1, 0],
    )


BODY = "s1,1.5,2,a\ns2,2.5,3,b\ns3,3.5,1,a\ns4,4.5,7,b\n"


@pytest.mark.parametrize(
    ("content", "features", "rows"),
    [
        ("Tube,260,280,Finding\n" + BODY, ("260", "280"), 4),
        ("Run,17,Temp,21.5\n\nid,x,z,class\n" + BODY, ("x", "z"), 4),
        ("id,x,z,class\n-,K,rpm,-\n" + BODY, ("x", "z"), 4),
        ("id,x,z,class\n-,-,-,-\n" + BODY, ("x", "z"), 4),
        ("id,x,z,class\ns0,-,-,a\n" + BODY, ("x", "z"), 5),
        ("tag,x,z,finding\ns0,NA,NA,a\n" + BODY, ("x", "z"), 5),
        ("id,x,,class\n,mean,sd,\n" + BODY, ("x",), 4),
        ("id,x,z,class\n" + BODY + "Mean,3,3,\nSD,1,1,\nn,4,4,\n", ("x", "z"), 4),
        ("id,x,z,class\n" + BODY + "Mean,3,3,a\ns5,1,1,b\nMean,3,3,b\n", ("x", "z"), 5),
        ("id,x,z,class\n" + BODY + ",50,60,Total\n", ("x", "z"), 4),
        ("id,x,z,class\n" + BODY + "SD,1,1,a\nsample 6,,,\n", ("x", "z"), 6),
        ("0,1,2\n1.5,2,0\n2.5,3,1\n3.5,1,0\n", ("0", "1"), 3),
        ("x,class,class_code\n1.5,a,0\n2.5,b,1\n3.5,a,0\n", ("x",), 3),
        (",x,class\n157,1.5,b\n3,7,a\n188,2,b\n", ("x",), 3),
        ("sampleid,Date,x,class\n157,20240101,1.5,b\n3,20240102,7,a\n188,20240101,2,b\n", ("x",), 3),
        ("x,Result,Comment\n1.5,a,ok\n7,b,ok\n2,a,rerun\n3,b,ok\n", ("x",), 4),
        ("Low density,High density,class\n5,1,a\n6,2,b\n", ("Low density", "High density"), 2),
    ],
)
def test_rows_and_roles_that_are_easily_mistaken(read, content, features, rows):
    table = read(content).table
    assert (tuple(column.name for column in table.features), table.used.sum(), len(table.classes)) == (
        features,
        rows,
        2,
    )
    assert table.classes in (("a", "b"), ("0", "1"))


@pytest.mark.parametrize(
    ("header", "cells", "widths"),
    [
        ("CD4+,CD4-,CD4- SD", "5,60,3", [0, 6]),
        ("Co,CO,CO_sd", "5,60,3", [0, 6]),
        ("x_median,x_mean,x_sd", "5,60,3", [0, 6]),
        ("mass (g),mass error (mg)", "5.1,20", [0]),
        ("Fat,Fat SD", "20%,2", [0.04]),
        ("x,x_ci_low,x_ci_high", "5,4,7", [3]),
    ],
)
def test_an_error_goes_to_its_own_value(read, header, cells, widths):
    features = read(f"{header},class\n{cells},a\n{cells},b\n").table.features
    assert [column.cells.high[0] - column.cells.low[0] for column in features] == pytest.approx(widths)


def test_a_class_merged_over_its_rows(read):
    book = openpyxl.Workbook()
    for row in (
        [],
        [None, "class", "x"],
        [None, "a", 1.5],
        [None, None, 2.5],
        [None, "b", 3.5],
        [None, None, 4.5],
    ):
        book.active.append(row)
    book.active.merge_cells("B3:B4")
    book.active.merge_cells("B5:B6")
    book.save(data := io.BytesIO())
    assert read(data.getvalue()).table.labels.tolist() == [0, 0, 1, 1]


def test_an_accent_far_into_a_file(read):
    for encoding in ("cp1252", "utf-8"):
        content = ("x,class\n" + "1.5,plain\n" * 40_000 + "2.5,crème brûlée\n").encode(encoding)
        assert read(content).table.classes == ("crème brûlée", "plain")


def test_the_decimal_mark_is_never_guessed(read):
    content = "x;class\n1,234;a\n2,345;b\n"
    with pytest.raises(AmbiguousDecimalError, match="1,234"):
        read(content)
    for doubtful in (
        "Sample;x;class\n1.1;3,540;a\n1.2;2,125;b\n",
        "x;class\n" + "1.800;a\n" * 11 + "2,8;b\n",
    ):
        with pytest.raises(AmbiguousDecimalError):
            read(doubtful)
    assert read(content, decimal=".").table.features[0].cells.mode[0] == 1234
    assert read(content + "0,900;a\n").table.features[0].cells.mode.tolist() == [1.234, 2.345, 0.9]


def test_bad_cells_are_kept_named_and_need_a_choice(read):
    table = read("x_min,x_max,y,class\n1,2,oops,a\n5,3,1,b\n1,3,,a\n2,4,inf,b\n2,8,3,a\n4,6,9,b\n").table
    assert table.features[0].problems.tolist() == [0, Problem.OUT_OF_ORDER, 0, 0, 0, 0]
    assert table.features[1].problems.tolist() == [
        Problem.NOT_A_NUMBER,
        0,
        Problem.MISSING,
        Problem.INFINITE,
        0,
        0,
    ]
    with pytest.raises(BadCellsError, match=r"row 1, column “y”.*oops"):
        freeze(table)
    assert freeze(table, Missing.DROP).numbers.tolist() == [5, 6]
    widened = freeze(table, Missing.WIDEN)
    assert np.isnan(widened.cells.mode).sum() == 4
    assert widened.choices == ("4 bad cells estimated from the other features.",)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"x,y,class\n", "no rows"),
        (bytes(range(256)) * 9, "neither a workbook nor text"),
        (b"PK\x03\x04 cut short", "not a workbook"),
        (b"x,y,class\n1,2,a\n1,5,2,b\n3,4,a\n", "row 2 has more cells"),
        (b'x,y,class\n1,2,a\n1,2,"b\n3,4,a\n5,6,b\n7,8,a\n', "not closed"),
        (b"x,class\n" + b"1,a\n" * 2_000_300, "limit is 2,000,000"),
        (b"1.5," * 6000 + b"a\n" + b"2.5," * 6000 + b"b\n", "limit is 5,000"),
        (b"x,class\n" + b"".join(b"1.5,c%d\n" % number for number in range(201)), "limit is 200"),
        (b"1 1:1 99999999:2\n-1 1:2\n", "limit is 5,000"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_their_cause(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


# file: rows, features, those with uncertainty, the class and its counts, bad cells, specimens
PUBLIC = {
    "uncertain/wdbc.txt": (569, 20, 10, "Diagnosis", [212, 357], 0, None),
    "uncertain/pxrf.csv": (30, 50, 50, "NOTE", [5, 7, 9, 9], 0, None),
    "uncertain/fungi.csv": (55, 5, 5, "class", [15, 16, 24], 1, None),
    "uncertain/water_flow.csv": (316, 47, 47, "class", [93, 223], 0, None),
    "uncertain/kepler_koi.csv": (6000, 9, 9, "class", 2, 0, None),
    "uncertain/fermi_3fgl.csv": (1307, 6, 6, "class", 3, 0, None),
    "uncertain/fermi_gp_paper.csv": (454, 6, 6, "class", 3, 0, None),
    "uncertain/chandra_multiwave.csv": (1863, 8, 8, "class", 7, 0, None),
    "uncertain/presolar_graphite.csv": (655, 5, 5, "class", 2, 0, None),
    "uncertain/wdbc_se.csv": (569, 10, 10, "class", 2, 0, None),
    "uncertain/japanese_vowels.csv": (640, 12, 12, "class", 9, 0, None),
    "uncertain/mice_protein.csv": (72, 69, 69, "class", 8, 0, None),
    "uncertain/parkinson_replicates.csv": (80, 44, 44, "class", 2, 0, None),
    "as-saved/azodyn.csv": (188, 19, 0, "Variété", [24, 32, 44, 44, 44], 0, None),
    "as-saved/eaux.csv": (34, 8, 0, "Gaz", [12, 22], 0, None),
    "as-saved/UniversalBank.xls": (5000, 12, 0, "Personal Loan", [480, 4520], 0, None),
    "as-saved/Raisin_Dataset.xlsx": (900, 7, 0, "Class", [450, 450], 0, None),
    "as-saved/diabetes.arff": (768, 8, 0, "class", [268, 500], 0, None),
    "as-saved/saheart.dat": (462, 8, 0, "Chd", [160, 302], 0, None),
    "as-saved/heart_scale": (270, 13, 0, "class", [120, 150], 0, None),
    "as-saved/breast-cancer-wisconsin.data": (699, 9, 0, "column 11", [241, 458], 16, None),
    "spectra/coffee_ftir.csv": (56, 286, 0, "class", [27, 29], 0, None),
    "spectra/olive_oil_ftir.csv": (120, 570, 0, "class", [16, 20, 34, 50], 0, 60),
    "spectra/strawberry_ftir.csv": (983, 235, 0, "class", [351, 632], 0, None),
    "replicates/mice_protein_long.csv": (1080, 77, 0, "class", 8, 1396, 72),
    "replicates/parkinson_acoustic_long.csv": (240, 45, 0, "class", 2, 0, 80),
}
UNNAMED_CLASSES = ("NOTE", "Personal Loan")


@pytest.mark.parametrize("name", PUBLIC)
def test_public_files_read_as_documented(shared, name):
    rows, features, uncertain, label, classes, bad, specimens = PUBLIC[name]
    reading = read_table(shared / name)
    if label in UNNAMED_CLASSES:
        (question,) = reading.questions
        reading = read_table(shared / name, question.choices[0].options)
    table = reading.table
    assert (reading.questions, table.class_column, len(table)) == ((), label, rows)
    assert (len(table.features), sum(each.is_uncertain for each in table.features)) == (features, uncertain)
    assert classes in (len(table.classes), sorted(table.counts))
    assert sum(np.count_nonzero(each.problems) for each in table.features) == bad
    assert ("643 cells" in " ".join(reading.notes)) == ("pxrf" in name)
    codes = freeze(table, Missing.WIDEN).specimens
    assert specimens == (None if codes is None else len(set(codes)))


def test_benchmark_files_are_all_features_and_a_class(shared):
    paths = sorted((shared / "benchmark").glob("*.csv"))
    assert len(paths) == 12
    for path in paths:
        reading = read_table(path)
        *names, label = path.read_text().partition("\n")[0].split(",")
        dataset = freeze(reading.table)
        assert (reading.questions, list(dataset.features), dataset.class_column) == ((), names, label)


@pytest.mark.parametrize("wild", ["9999", "-999", "3621.6", "500"])
def test_one_wild_value_in_banknote_is_marked(shared, wild):
    header, first, rest = (shared / "benchmark/banknote.csv").read_text().split("\n", 2)
    table = read_table(f"{header}\n{wild},{first.partition(',')[2]}\n{rest}").table
    assert [np.flatnonzero(each.problems == Problem.WILD).tolist() for each in table.features] == [
        [0],
        [],
        [],
        [],
    ]
