"""What a column's title says about it."""

import re
import unicodedata

_IDENTIFIERS = (
    r"(.* )?(id|ids|identifier|index|idx|key|code|barcode|uid|uuid|zip|zipcode|postcode|fips)"
    r"|id .*|(row|sample|subject|patient|case|record|obs|user|item|otu|feature|gene|serial|plot"
    r"|site|station|specimen|customer|participant) ?(id|no|nr|num|number|names?)"
    r"|unnamed 0( \d+)?|index level \d+|rownames?|(s|sl|sr) ?no"
)
# These may also count things, so they name rows only where no value comes twice.
_UNITS = (
    r"no|nr|num|number|row|rows|obs|observation|sample|samples|subject|patient|case|record|site"
    r"|sites|plot|station|specimen|participant|individual|item|respondent"
)
_NAMES = r"(.* )?(name|names|nom|nombre|title|word|words|token)"
_CLASSES = (
    r"(.* )?(class|classes|label|labels|target|group|cluster|category|type)"
    r"|(class|cluster|group) (no|nr|number)|species|variety|cultivar|outcome|diagnosis|digit"
    r"|treatment|condition|batch|block|replicate|rep|region|sex|gender|fold|leiden|louvain"
    r"|classe|clase|klasse|groupe|gruppe|grupo"
)
_TARGETS = r"class|label|target"
_DATES = r"(.* )?(year|yr|date|timestamp)|jahr|annee|datum"
_FEATURES = (
    r"(otu|asv|zotu|gene|genes|probe|probeset|feature|taxon|taxa|taxonomy|transcript|protein"
    r"|metabolite|variable|wavelength|wavenumber|clade)( ?(id|ids|name|symbol))?|id ref"
)
_TOTALS = (
    r"((grand|column|col|row) )?(totals?|sums?)"
    r"|gesamt|summe|somme|totale|totaal|suma|итого|合计|合計"
)
_SUMMARIES = (
    r"(overall |grand )?(mean|average)s?|avg|median|min(imum)?|max(imum)?|all|overall"
    r"|s ?d|std|stdev|(st|std|standard) (dev|deviation)|mittelwert|moyenne"
)
# These also name countries and elements, so they need more proof.
_STATISTICS = r"n|count|range|s ?e|sem|cv|var(iance)?|(st|std|standard) (err|error)"


def key(title: str) -> str:
    """'sampleID', 'Sample_Id' and '#sample-id' all become 'sample id'."""
    if not title.isascii():
        title = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", title))
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", title))).lower()


IDENTIFIER = re.compile(_IDENTIFIERS)
UNIT = re.compile(_UNITS)
NAME = re.compile(_NAMES)
CLASS = re.compile(_CLASSES)
TARGET = re.compile(_TARGETS)
DATE = re.compile(_DATES)
FEATURE = re.compile(_FEATURES)
TOTAL = re.compile(_TOTALS)
SUMMARY = re.compile(_SUMMARIES)
STATISTIC = re.compile(_STATISTICS)
QIIME = re.compile(r"#\s*(otu|feature|asv)[ _-]?id", re.IGNORECASE)  # a title, not its key
TELLING = re.compile(
    "|".join([_IDENTIFIERS, _UNITS, _NAMES, _CLASSES, _DATES, _TOTALS, "num otus"])
)
_TITLE = re.compile(
    "|".join([_IDENTIFIERS, _UNITS, _NAMES, _FEATURES, _TARGETS, "labels|group|species|country"])
)


def is_title(cell: str) -> bool:
    """Whether a cell reads like the title of a column of names."""
    return _TITLE.fullmatch(key(cell)) is not None


def is_exported_map(titles: list[str]) -> bool:
    """Whether the columns end in dim1, dim2, ..., as in a map that Lowdim saved."""
    if "dim1" not in titles[1:] or titles[0] != "name":
        return False
    axes = titles[len(titles) - 1 - titles[::-1].index("dim1") :]
    return axes == [f"dim{axis + 1}" for axis in range(len(axes))]
