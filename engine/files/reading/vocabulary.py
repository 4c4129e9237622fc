"""Ordinary words that headings use. They are the second kind of evidence, after the values.

Each is a word of the language or of a whole field. None belongs to one instrument.
"""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


CLASS = _words(
    "class classes classe klasse clase classification label labels target targets diagnosis diagnose "
    "species outcome outcomes category categories"
)
LIKELY_CLASS = CLASS | _words(
    "result status type typ kind condition variety group gruppe groupe grupo y origin source treatment grade "
    "disease phenotype genotype cultivar response"
)
REMARK = _words("comment comments note notes remark remarks description bemerkung kommentar commentaire")
CIRCUMSTANCE = _words(
    "user operator analyst inspector technician instrument method mode machine device sex gender file filename "
    "project unit units flag flags qc qualifier date time day"
)
"""What is recorded about a measurement or its subject, and is seldom what is to be told apart."""

ID = _words("id ids uid uuid pid identifier barcode mrn accession")
SUBJECT = _words(
    "sample samples specimen patient subject donor participant individual animal mouse rat "
    "probe échantillon echantillon muestra amostra campione proband"
)
BATCH = _words("group batch lot plate cage litter session")
NUMBERING = _words("no nr num number index idx row # ° code serial unnamed")
NAMING = ID | SUBJECT | NUMBERING | _words("n name case obs record lab study tube vial well bar 0")
COUNTER = _words(
    "rep replicate replicates repeat repetition reading recording run round scan shot spot inj injection trial "
    "measurement acquisition order sequence seq position pos rack cycle aliquot messung wiederholung"
)
DATE = _words("date datum fecha timestamp datetime")
DURATION = _words("time duration livetime realtime dwell exposure elapsed dauer durée")
DEGREE = _words("degree membership")

FILLER = _words(
    "value values val conc concentration content amount result results mean average avg measured "
    "wert valeur valor messwert gehalt konzentration"
)
"""What a heading adds to the name of a measurement without changing it."""

VALUE = FILLER | _words("quantity level intensity abundance area ct cq")
ANALYTE = _words(
    "analyte analytes analyt parameter param variable feature element compound gene target marker biomarker "
    "assay test metabolite protein determinand substance component detector wavelength wavenumber mz shift oxide"
)
FLAG = _words("flag flags qual qualifier q status remark code rmk sign prefix op")
CENSORED = _words("cens censored nondetect nd bdl below blq bloq lt")
DETECTED = _words("detect detected det")
LIMIT = _words("lod loq lloq mdl mda mdc dl rl ql lor pql idl lld nwg nachweisgrenze bestimmungsgrenze")
LIMIT_ROW = (
    rf"(?i)^((method|instrument|lower|typical) )?({'|'.join(sorted(LIMIT))}|l\.o\.[dq]\.?|d\.l\.?"
    r"|(det(ection|\.)?|reporting|quanti\w+) ?lim\w*\.?|limits? (of|de) \S+( \w+)?|limite de \S+)s?"
    r"\s*([(\[].*[)\]]|in \S+|\S+/\S+|pp[mb]|%)?:?$"
)
"""A pattern for the label of a row of limits."""

CYCLE_THRESHOLD = _words("ct cq")
"""In PCR, a target that is not detected has a value above all the others."""

ELEMENTS = _words(
    "li be na mg al si cl ca sc ti cr mn fe co ni cu zn ga ge as br rb sr zr nb mo ag cd sn sb te cs ba la ce "
    "nd hg tl pb bi th"
)
"""The company in which `se` is selenium."""

UNIT = (
    r"[kcmµμunpd]?(?:m|g|l|s|mol|pa|hz|v|ev|bq)[²³23]?|\S+/\S+|(?:wt|vol|at|mol)?\.? ?%|‰|°[cf]?|pp[mbt]"
    r"|pct|percent|wt|permil|cps|counts|min|years?|days?|units?|a\.?u\.?"
)
"""A pattern for one unit, in lower case."""
