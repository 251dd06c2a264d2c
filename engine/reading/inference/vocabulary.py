"""What a column's title says about it. The patterns match the title's `key`."""

import re
import unicodedata

IDENTIFIER = re.compile(
    r"(.* )?(id|ids|identifier|index|idx|key|code|barcode|uid|uuid|zip|zipcode|postcode|fips)"
    r"|id .*|(row|sample|subject|patient|case|record|obs|user|item|otu|feature|gene|serial|plot"
    r"|site|releve|station|specimen|customer|participant) ?(id|no|nr|num|number|names?)"
    r"|unnamed 0( \d+)?|index level \d+|rownames?|(s|sl|sr) ?no"
)
# These may also count things, so they name rows only where no value comes twice.
UNIT = re.compile(
    r"no|nr|num|number|row|rows|obs|observation|sample|samples|subject|patient|case|record|site"
    r"|sites|plot|station|specimen|participant|individual|item|respondent"
)
REPEATED = re.compile(
    r"(subject|subj|patient|participant|person|individual|child|animal|mouse|rat|chick|pig|cow|dog"
    r"|tree|plant|plot|site|litter|family|school|judge|assessor|rater)( no| nr| number)?"
)
NAME = re.compile(r"(.* )?(name|names|nom|nombre|title|word|words|token)")
CLASS = re.compile(
    r"(.* )?(class|classes|label|labels|target|group|cluster|category|type)"
    r"|(class|cluster|group) (no|nr|number)|species|variety|cultivar|outcome|diagnosis|digit"
    r"|treatment|condition|batch|block|replicate|rep|region|sex|gender|fold|leiden|louvain"
    r"|classe|clase|klasse|groupe|gruppe|grupo"
)
TARGET = re.compile(r"class|label|target")
DATE = re.compile(r"(.* )?(year|yr|date|timestamp)|jahr|annee|datum")
FEATURE = re.compile(
    r"(otu|asv|zotu|gene|genes|probe|probeset|feature|taxon|taxa|taxonomy|transcript|protein"
    r"|metabolite|variable|wavelength|wavenumber|clade)( ?(id|ids|name|symbol))?|id ref"
)
TOTAL = re.compile(
    r"((grand|column|col|row) )?(totals?|sums?)"
    r"|gesamt|summe|somme|totale|totaal|suma|итого|合计|合計"
)
SUMMARY = re.compile(
    r"(overall |grand )?(mean|average)s?|avg|median|min(imum)?|max(imum)?|all|overall"
    r"|s ?d|std|stdev|(st|std|standard) (dev|deviation)|mittelwert|moyenne"
)
# These also name countries and elements, so they need more proof.
STATISTIC = re.compile(r"n|count|range|s ?e|sem|cv|var(iance)?|(st|std|standard) (err|error)")
# What describes a sample or a gene, where a block of like columns stands beside it.
_PLACES = (
    r"x|y|z|[xy] ?(coord\w*|pos\w*)|(coord\w*|pos|utm) ?[xyen]|(decimal )?(lat|latitude|lon|long"
    r"|lng|longitude)|easting|northing|elev|elevation|alt|altitude|depth|slope|aspect|area"
    r"|dist|distance"
)
SITES = "site|plot|quadrat|releve|station|transect|trap"
_DESIGN = (
    rf"sample|{SITES}|subplot|core|stand|location|locality"
    r"|lake|pond|stream|island|well|subject|patient|participant|respondent|individual|person|cell"
    r"|barcode|event|survey|haul|tow|replicate|rep|block|treatment|visit|session|trial|run|wave"
    r"|plate|date|year|month|week|days?|season|time|timepoint|hours?|depth|dose"
)
_CONDITIONS = (
    r"p ?h|temp|temperature|salinity|sal|conductivity|cond|ec|moisture|humidity|oxygen|o2|do"
    r"|turbidity|precip|precipitation|rain|rainfall|light|canopy|flow|velocity|chl|chla|chlorophyll"
    r"|nitrate|nitrite|ammonium|phosphate|nitrogen|phosphorus|carbon|organic|om|toc|doc|tn|tp"
    r"|snow|manure|litter|grazing|inclination|sand|silt|clay|effort"
    r"|n|p|k|s|c|ca|mg|na|cl|al|fe|mn|zn|mo|cu|pb|cd|ni|cr|no3|no2|nh4|po4|so4"
    r"|as|hg|se|sb|ba|sr|li|rb|si|ti|co|ag|br|sn|tl|hco3"
)
_PERSONS = (
    r"age|alter|edad|sex|gender|education|educ|income|salary|bmi|weight|height|duration|birth"
    r"|grade|tenure"
)
_TALLIES = (
    r"totals?|sum|reads|richness|shannon|simpson|chao1|diversity|evenness|coverage|mean|average"
    r"|avg|median|sd|variance|score|confidence|rin"
)
_ANNOTATIONS = (
    r"(chrom |tx |gene )?(start|end|stop)|chr|chrom|chromosome|strand|pos|position|length|width|gc"
    r"|m ?z(med|min|max)?|rt(med|min|max)?|mass|mw|charge|npeaks|stat|t|b|f|lr"
)
_CONTEXTS = {
    "place": re.compile(f"{_PLACES}|{_DESIGN}"),
    "person": re.compile(_PERSONS),
    "tally": re.compile(_TALLIES),
    "condition": re.compile(_CONDITIONS),
    "annotation": re.compile(_ANNOTATIONS),
}
# A word that may stand before one of those, or after it.
_QUALIFIER = re.compile(
    r"^((row|soil|water|air|sea|surface|bottom|annual|mean|max|min|average|avg|total|sampling"
    r"|sample|site|plot|sequencing|read|species|body|gene|transcript|effective|eff|dissolved|n|num"
    r"|raw|mapped|respondent|participant|household|calc|exact) )+"
    r"|( (m|cm|mm|km|ha|m2|km2|c|deg|dd|n|e|w|s|l|mg|g|kg|us|ppm|ppt|psu|pct|percent|perc|min|sec"
    r"|years?|yrs?|days|bp|da|no|nr|number|id|content|cover|level|matter|asl))+$"
)
# These mean one thing, wherever in a title they stand.
_STATED = {
    "place": re.compile(
        r"\b(latitude|longitude|elevation|altitude)\b|^distance (to|from) |^(days|years|time) since"
    ),
    "person": re.compile(r"\b(how old|your age)\b"),
    "tally": re.compile(
        r"\blib(rary)? size|^total | total$|^n (counts?|genes?|features?|umis?)\b|^(pct"
        r"|percent) (mt|mito)"
    ),
    "condition": re.compile(r"\b(temperature|salinity)\b"),
    "annotation": re.compile(
        r"\b(base ?mean|log ?2? ?(fc|cpm|fold)|fold ?change|lfc|ave ?expr|[pq] ?val(ue)?"
        r"|p ?adj(ust)?|adj p|fdr|retention|m z|mol(ecular)? weight|tax ?id)\b"
        r"|\b(peptides|sequences|precursors)$"
    ),
}
# How a record came about, which is no measurement even where there is no block.
PARADATA = re.compile(
    r"duration in seconds|location (latitude|longitude|accuracy)|ip ?address|recorded date|num otus"
    r"|.*\b(first click|last click|page submit|click count)|q recaptcha score|q relevant id.*"
)
OCCASION = re.compile(r"day|week|month|visit|time ?(point)?|session|wave|period|occasion")
DESIGN = re.compile(rf"\b({_DESIGN})s?(id|code|name|no)?\d*\b")  # anywhere in a title
PROGRESS = re.compile("progress|finished|status")  # paradata too, where there is other
REST = re.compile(
    r"others?\b|rest\b|un(assigned|classified|known|identified)|control|pool|blank|qc"
)
# Any title that may mark a column as no measurement.
TELLING = re.compile("|".join(its.pattern for its in (IDENTIFIER, UNIT, NAME, CLASS, DATE, TOTAL)))
_TITLE = re.compile(
    "|".join(its.pattern for its in (IDENTIFIER, UNIT, NAME, FEATURE, TARGET))
    + "|labels|group|species|country"
)
# These two match a title as it is written.
QIIME = re.compile(r"#\s*(otu|feature|asv)[ _-]?id", re.IGNORECASE)
LINEAGE = re.compile(r"(^|[;|.])\s?([dkpcofgs]|D_\d)__|\w;.*\w;\s?\w|^(Bacteria|Archaea)[;|]")


def key(title: str) -> str:
    """'sampleID', 'Sample_Id' and '#sample-id' all become 'sample id'."""
    if not title.isascii():
        title = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", title))
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", title))).lower()


def is_title(cell: str) -> bool:
    """Whether a cell reads like the title of a column of names."""
    return _TITLE.fullmatch(key(cell)) is not None


def context(key: str) -> str:
    """What a title names, if it may stand beside a block: a key of `_CONTEXTS`, or nothing."""
    bare = _QUALIFIER.sub("", key) if " " in key else key
    for kind, whole in _CONTEXTS.items():
        if whole.fullmatch(key) or whole.fullmatch(bare) or _STATED[kind].search(key):
            return kind
    return ""


def is_exported_map(titles: list[str]) -> bool:
    """Whether the columns end in dim1, dim2, ..., as in a map that Lowdim saved."""
    if "dim1" not in titles[1:] or titles[0] != "name":
        return False
    axes = titles[len(titles) - 1 - titles[::-1].index("dim1") :]
    return axes == [f"dim{axis + 1}" for axis in range(len(axes))]
