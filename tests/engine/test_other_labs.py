"""Invented files of every kind, as different labs would write them."""

import numpy as np
import pytest

from engine.core.dataset import freeze
from engine.files.reading.tables import read_table
from tests.sheets import as_text, changed, digest, sheet, triangle

_RNG = np.random.default_rng(5)


def values(first, second, spread, digits=2, each=8):
    """For two classes of eight."""
    drawn = np.round(np.repeat([first, second], each) + _RNG.normal(0, spread, 2 * each), digits)
    return [f"{value:.{digits}f}" for value in drawn]


def two(first, second, each=8):
    return [first] * each + [second] * each


def named(pattern, count=16):
    return [pattern.format(number) for number in range(1, count + 1)]


def read_again(cells, times, spread):
    return [f"{float(cell) + _RNG.normal(0, spread):.3f}" for cell in cells for _ in range(times)]


def repeated(cells, times):
    return np.repeat(cells, times).tolist()


def german(text):
    return text.replace(",", ";").replace(".", ",")


def across(*lines):
    return as_text([[name, *cells] for name, cells in lines])


A, B, C = values(5, 7, 0.4), values(20, 13, 1.5, 1), values(0.8, 1.3, 0.15)
WHOLE, TINY = values(120, 160, 12, 0), values(0.1, 0.1, 0.01, 3)

# name: the file, the digest of its right reading, and cells as (feature, row, triangle)
FILES = {
    # The class
    "a winery's ledger": (
        sheet(
            ("Tank", named("T-{:02}")),
            ("Harvest", ["12.09.2024", "19.09.2024"] * 8),
            ("Grape", two("Syrah", "Merlot")),
            ("Brix", B),
            ("TA", A),
            ("Checked", ["OK", "recheck"] * 8),
        ),
        "16 × Brix, TA | Grape | id Tank",
    ),
    "a clinic's extract": (
        sheet(
            ("MRN", named("00{}731")),
            ("Sex", ["F", "M"] * 8),
            ("Dx", changed(two("sepsis", "SIRS"), r4="#N/A")),
            ("Lactate", A),
            ("CRP", WHOLE),
            ("Ward type", [1, 2, 2, 3] * 4),
        ),
        "16 × Lactate, CRP, Ward type | Dx | id MRN",
    ),
    "a survey with coordinates": (
        sheet(
            ("Point", named("P{}")),
            ("X", values(4500, 4700, 80, 0)),
            ("Lithology", two("shale", "marl")),
            ("CaO", B),
            ("Unit", ["wt%"] * 16),
            ("Y", [3, 4, 5, 4] * 4),
        ),
        "16 × X, CaO, Y | Lithology | id Point",
    ),
    # Errors
    "isotope ratios": (
        sheet(
            ("Spot", named("z{}")),
            ("Pb206/U238", C),
            ("Pb206/U238_2SE(int)", TINY),
            ("d18O (‰)", A),
            ("1SD", TINY),
            ("Population", two("core", "rim")),
        ),
        "16 × Pb206/U238±, d18O (‰)± | Population | id Spot",
    ),
    "a certified lab's report": (
        sheet(
            ("Lab no", named("24-{:04}")),
            ("Nitrate mg/L", changed(B, r1=20)),
            ("Nitrate U (k=2)", changed(C, r1=1)),
            ("Sulfate mg/L", WHOLE),
            ("Sulfate MU %", ["8"] * 16),
            ("Aquifer", two("chalk", "sand")),
        ),
        "16 × Nitrate mg/L±, Sulfate mg/L± | Aquifer | id Lab no",
        ("Nitrate mg/L", 1, (19, 20, 21)),
    ),
    "a catalogue of stars": (
        sheet(
            ("Name", named("HD {}")),
            ("Vmag", A),
            ("e_Vmag", TINY),
            ("Plx", B),
            ("e_Plx", C),
            ("SpType", two("G", "K")),
        ),
        "16 × Vmag±, Plx± | SpType | id Name",
    ),
    # Censored values
    "a water works": (
        german(
            sheet(
                ("Probe", named("W{}")),
                ("Blei", changed(C, r1="n_n_", r2="< 0.5", r3="<BG")),
                ("Keime", changed(WHOLE, r9="> 300")),
                ("Herkunft", two("Quelle", "Brunnen")),
            )
        ).replace("n_n_", "n.n."),
        "16 × Blei±, Keime! | Herkunft | id Probe",
        ("Blei", 2, (0, 0.25, 0.5)),
    ),
    "an agency's export": (
        sheet(
            ("Station", named("ST{}")),
            ("As_rmk", changed([""] * 16, r1="<", r2="<", r7="E")),
            ("As_va", changed(C, r1=0.2, r2=0.2)),
            ("Depth", changed(B, r5=-9999)),
            ("Land use", two("farm", "forest")),
        ),
        "16 × As_va±, Depth! | Land use | id Station",
        ("As_va", 1, (0, 0.1, 0.2)),
    ),
    "a plate reader": (
        sheet(
            ("Well", named("A{}")),
            ("IL-6 (pg/ml)", changed(B, r1="OOR <", r2="OOR <", r12="OOR >")),
            ("OD450", changed(C, r10="OVER", r11="*2.31")),
            ("Cohort", two("healthy", "disease")),
        ),
        "16 × IL-6 (pg/ml)±!, OD450! | Cohort | id Well",
    ),
    # Numbers are numbers
    "a table from a paper": (
        sheet(
            ("Cultivar", named("cv{}")),
            ("Firmness (N)", [f"{a} ± 0.31 {'abc'[n % 3]}B" for n, a in enumerate(A)]),
            ("Yield", [f"{w}{'ab'[n % 2]}" for n, w in enumerate(WHOLE)]),
            ("Storage", two("cold", "warm")),
        ),
        "16 × Firmness (N)±, Yield | Storage | id Cultivar",
    ),
    "two people's typing": (
        sheet(
            ("Nr", named("{}")),
            ("pH", [a.replace(".", ",") if n % 3 else a for n, a in enumerate(changed(A, r2="5.25"))]),
            ("Fett", [f"{b} %" for b in B]),
            ("Sorte", two("Gouda", "Edamer")),
        ),
        "16 × pH, Fett | Sorte | id Nr",
        ("pH", 2, (5.25, 5.25, 5.25)),
    ),
    "a column that is mostly words": (
        sheet(
            ("ID", named("c{}")),
            ("Troponin", ["<LLOQ"] * 13 + C[:3]),
            ("Titre", ["neg"] * 6 + WHOLE[:9] + ["~150"]),
            ("Outcome", two("home", "admitted")),
        ),
        "16 × Troponin±, Titre± | Outcome | id ID",
    ),
    # Headers
    "masses in no order": (
        sheet(
            ("", named("beer {}")),
            ("91.05", A),
            ("43.02", B),
            ("105.07", C),
            ("57.07", WHOLE),
            ("Style", two("ale", "lager")),
        ),
        "16 × 91.05, 43.02, 105.07, 57.07 | Style | id column 1",
    ),
    "a long preamble and three rows": (
        "Instrument:,ICP-OES 7\nOperator:,kb\n\n"
        + sheet(
            ("Solution", named("s{}")),
            ("Matrix", two("leaf", "root")),
            ("Ca", A),
            ("Mg", B),
            ("K", C),
            under=[
                ["", "Line (nm)", 317.933, 285.213, 766.49],
                ["", "Unit", "mg/L", "mg/L", "mg/L"],
                ["", "LOQ", 0.05, 0.01, 0.1],
            ],
        ),
        "16 × Ca, Mg, K | Matrix | id Solution",
    ),
    "blocks of values and errors": (
        ",,Concentration,,Uncertainty,\n"
        + as_text(
            [
                ["Find", "Workshop", "Cu", "Sn", "Cu", "Sn"],
                *zip(named("F{}"), two("north", "south"), B, A, C, TINY, strict=True),
            ]
        ),
        "16 × Concentration Cu±, Concentration Sn± | Workshop | id Find",
    ),
    # Layouts
    "a metabolomics matrix": (
        across(
            ("", named("m{}")),
            ("Phenotype", two("WT", "KO")),
            ("Batch", [1, 2, 3, 4] * 4),
            ("alanine", A),
            ("citrate", B),
            ("lactate", C),
        ),
        "16 × alanine, citrate, lactate | Phenotype | id sample | group Batch",
    ),
    "a microprobe table": (
        "Table 2. Glass analyses\n"
        + across(
            ("Locality", ["Lipari"] + [""] * 7 + ["Melos"] + [""] * 7),
            ("Sample", named("G{}")),
            ("SiO2", B),
            ("1σ", TINY),
            ("FeO", A),
            ("1σ", TINY),
            ("MgO", changed(C, r3="b.d.")),
        ),
        "16 × SiO2±, FeO±, MgO± | Locality | id Sample",
    ),
    "a laboratory system's export": (
        sheet(
            ("SampleCode", named("L{}") * 2),
            ("Matrix", two("soil", "sludge") * 2),
            ("Determinand", ["Lead"] * 16 + ["Zinc"] * 16),
            ("Qualifier", changed([""] * 32, r2="<")),
            ("Result", changed(C + B, r2=0.4)),
            ("Units", ["mg/kg"] * 16 + ["µg/g"] * 16),
            ("LOD", [0.4] * 16 + [1] * 16),
        ),
        "16 × Lead±, Zinc | Matrix | id SampleCode",
        ("Lead", 2, (0, 0.2, 0.4)),
    ),
    # Replicates
    "three shots of each sherd": (
        sheet(
            ("Sherd", repeated(named("{}"), 3)),
            ("Shot", [1, 2, 3] * 16),
            ("Rb", read_again(A, 3, 0.05)),
            ("Sr", read_again(B, 3, 0.2)),
            ("Kiln", two("east", "west", 24)),
        ),
        "48 × Rb, Sr | Kiln | specimen Sherd",
    ),
    "duplicates named by a suffix": (
        sheet(
            ("Sample name", [f"{name}_{letter}" for name in named("H{:02}") for letter in "ab"]),
            ("HMF", read_again(B, 2, 0.1)),
            ("Proline", read_again(A, 2, 0.03)),
            ("Floral origin", two("acacia", "lime", 16)),
        ),
        "32 × HMF, Proline | Floral origin | id Sample name | specimen Sample name (stem)",
    ),
    "triplicates side by side": (
        sheet(
            ("Strain", named("K{}")),
            *((f"OD Rep {n}", read_again(C, 1, 0.02)) for n in (1, 2, 3)),
            ("OD mean", C),
            ("OD SD", TINY),
            ("Resistant", two("yes", "no")),
        ),
        "48 × OD | Resistant | specimen Strain",
    ),
    # Errors, again
    "a radiocarbon list": (
        sheet(
            ("Lab code", named("Ox-{}")),
            ("Age BP", values(4500, 3900, 150, 0)),
            ("+/-", values(35, 35, 4, 0)),
            ("d13C", values(-21, -19, 0.5)),
            ("d13C s.d.", TINY),
            ("Phase", two("early", "late")),
        ),
        "16 × Age BP±, d13C± | Phase | id Lab code",
    ),
    "gamma counts with the errors first": (
        sheet(
            ("Core", named("K{}")),
            ("unc_Cs137", C),
            ("unc_K40", A),
            ("Cs137 (Bq/kg)", B),
            ("K40 (Bq/kg)", WHOLE),
            ("MDA_Cs137", TINY),
            ("Basin", two("north", "south")),
        ),
        "16 × Cs137 (Bq/kg)±, K40 (Bq/kg)± | Basin | id Core",
    ),
    "a Spanish assay": (
        sheet(
            ("Muestra", named("M{}")),
            ("Proteína media", B),
            ("Proteína DE", C),
            ("Grasa media", A),
            ("Grasa DE", TINY),
            ("Raza", two("ibérico", "duroc")),
        ),
        "16 × Proteína media±, Grasa media± | Raza | id Muestra ?",
    ),
    "means with their counts": (
        sheet(
            ("Line", named("L{}")),
            ("height_avg", B),
            ("height_sem", C),
            ("height_n", [5, 6, 5, 4] * 4),
            ("Ecotype", two("coast", "hill")),
        ),
        "16 × height± | Ecotype | id Line",
    ),
    "a blood count": (
        sheet(
            ("id", named("b{}")),
            ("MCHC", WHOLE),
            ("RDW-CV", A),
            ("RDW-SD", B),
            ("Diagnosis", two("anaemia", "control")),
        ),
        "16 × MCHC, RDW-CV, RDW-SD | Diagnosis | id id",
    ),
    # Layouts, again
    "expression values with notes at the right": (
        as_text(
            [
                ["Gene", *named("p{}"), "Description"],
                ["Subtype", *two("luminal", "basal"), ""],
                ["ESR1", *A, "receptor"],
                ["KRT5", *B, "keratin"],
                ["EGFR", *C, "kinase"],
            ]
        ),
        "16 × ESR1, KRT5, EGFR | Subtype | id sample",
    ),
    "a chromatography report": (
        sheet(
            ("Sample Name", [text for name in named("oil {}") for text in (name, "")]),
            ("Variety", [text for name in two("picual", "koroneiki") for text in (name, "")]),
            ("Peak Name", ["oleic", "linoleic"] * 16),
            ("RT", [12.41, 13.02, 12.43, 13.05] * 8),
            ("Amount", np.ravel([B, A], "F")),
        ),
        "16 × oleic, linoleic | Variety | id Sample Name",
    ),
    "a mean and an SD under each sample": (
        as_text(
            [
                ["Sample", *(text for name in named("G{}") for text in (name, ""))],
                ["Source", *(text for name in two("Lipari", "Melos") for text in (name, ""))],
                ["", *["mean", "SD"] * 16],
                ["FeO", *np.ravel([A, TINY], "F")],
                ["CaO", *np.ravel([B, C], "F")],
            ]
        ),
        "16 × FeO±, CaO± | Source | id Sample",
    ),
    # Replicates, again
    "spectra named by their files": (
        sheet(
            ("File", [f"{name}_{n}.spc" for name in named("milk{:02}") for n in (1, 2, 3)]),
            ("1650", read_again(A, 3, 0.03)),
            ("1745", read_again(B, 3, 0.1)),
            ("Breed", two("jersey", "holstein", 24)),
        ),
        "48 × 1650, 1745 | Breed | id File | specimen File (stem)",
    ),
    "plants read in three rounds": (
        sheet(
            ("Round", repeated([1, 2, 3], 16)),
            ("Plant", [40 + 7 * n % 31 for n in range(16)] * 3),
            ("SPAD", read_again(B * 3, 1, 0.1)),
            ("NDVI", read_again(C * 3, 1, 0.01)),
            ("Treatment", two("dry", "wet") * 3),
        ),
        "48 × SPAD, NDVI | Treatment | specimen Plant ?",
    ),
    "duplicates as first and second": (
        sheet(
            ("Serum", named("s{}")),
            ("Glucose 1st", read_again(A, 1, 0.05)),
            ("Glucose 2nd", read_again(A, 1, 0.05)),
            ("Urea 1st", read_again(B, 1, 0.1)),
            ("Urea 2nd", read_again(B, 1, 0.1)),
            ("Diabetic", two("yes", "no")),
        ),
        "32 × Glucose, Urea | Diabetic | specimen Serum ?",
    ),
}


@pytest.mark.parametrize("name", FILES)
def test_it_reads_rightly(name):
    text, right, *cells = FILES[name]
    reading = read_table(text)
    assert digest(reading) == right
    for feature, row, cell in cells:
        assert triangle(reading.table, feature, row) == pytest.approx(cell)


def test_a_long_tables_sample_with_two_classes_has_none_and_is_named():
    lines = ("Sample", named("L{}") * 2), ("Analyte", ["Pb"] * 16 + ["Zn"] * 16), ("Value", A + B)
    reading = read_table(sheet(*lines, ("Soil", changed(two("clay", "sand") * 2, r2="Clay.", r3="sand"))))
    assert reading.table.labels[:4].tolist() == [0, 0, -1, 0]
    assert any("“L3”" in note for note in reading.notes)


def test_days_as_a_spreadsheet_counts_them_are_no_feature():
    text = sheet(
        ("Measured", two(45720, 45721)), ("Fe", A), ("mass", two(42000, 45000)), ("rock", ["a", "b"] * 8)
    )
    assert "Measured" not in digest(read_table(text))
    assert "mass" in digest(read_table(text))


def test_names_on_a_blocks_first_row_are_filled_down():
    def once(cells):
        return [text for cell in cells for text in (cell, "", "")]

    readings = ("Rb", read_again(A, 3, 0.05)), ("Sr", read_again(B, 3, 0.2))
    reading = read_table(
        sheet(("Sample", once(named("B{}"))), *readings, ("Kiln", once(two("east", "west"))))
    )
    assert (digest(reading), reading.table.counts.tolist()) == (
        "48 × Rb, Sr | Kiln | specimen Sample",
        [24, 24],
    )
    assert read_table(sheet(*readings, ("Kiln", once(two("east", "west"))))).questions


@pytest.mark.parametrize("rest", ["", "-"])
def test_limits_above_the_header(rest):
    text = f"LOD,0.2,1,{rest}\n" + sheet(
        ("id", named("S{}")), ("Cd", changed(C, r1="ND")), ("Zn", B), ("class", two("a", "b"))
    )
    reading = read_table(text)
    assert (digest(reading), triangle(reading.table, "Cd", 1)) == (
        "16 × Cd±, Zn | class | id id",
        (0, 0.1, 0.2),
    )


def test_ranges_with_a_hyphen_but_not_bands_or_names():
    spores = [f"{low}-{low + 3}" for low in (3, 5, 4, 8, 6, 9, 7, 4) * 2]
    columns = (
        ("Spores", spores),
        ("Age", ["20-29", "30-39"] * 8),
        ("Plot", named("1-{}")),
        ("class", two("a", "b")),
    )
    reading = read_table(sheet(*columns))
    assert (digest(reading), triangle(reading.table, "Spores", 1)) == ("16 × Spores± | class", (3, 4.5, 6))


def test_two_groups_are_linked_unless_that_ties_all_rows_together():
    def groups(batches):
        columns = ("id", named("S{}")), ("litter", repeated(named("L{}", 8), 2)), ("batch", batches)
        table = read_table(sheet(*columns, ("Fe", TINY), ("class", ["a", "b"] * 8))).table
        return freeze(table).groups.tolist()

    assert groups([1, 1, 1, 2, 2, 2, 3, 3, 4, 4, 4, 4, 5, 5, 6, 6]) == [0] * 6 + [1] * 2 + [2] * 4 + [
        3,
        3,
        4,
        4,
    ]
    assert groups([1, 2] * 8) == repeated(range(8), 2)


def test_one_small_column_under_an_unknown_word_is_asked_about():
    assert (
        digest(read_table(sheet(("Fe", A), ("Fe Abw.", TINY), ("class", two("a", "b")))))
        == "16 × Fe± | class ?"
    )
