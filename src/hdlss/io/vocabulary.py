"""What the usual titles of rows and columns mean.

Titles are compared in lower case without spaces or punctuation, so ``Sample ID``, ``#SampleID``
and ``sample.id`` are one title.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import takewhile

_NUMBERED = r"(s|id|ids|name|names|no|nr|num|number|code)?"
_SAMPLE = r"(sample|specimen|patient|subject|participant|run|file|barcode|cell|array|spectrum)"
_FEATURE = (
    r"(ensembl|entrez|hgnc|ncbi)?(gene|probe|probeset|feature|transcript|protein|proteingroup|otu"
    r"|asv|taxon|taxa|clade|metabolite|compound|lipid|peak|mirna|cpg|analyte|variable|tracking"
    r"|genesymbol|symbol|alignment)"
    rf"{_NUMBERED}|idref|targetid|ensembl(id)?|entrez(id)?|hybridizationref|genefamily|pathway"
    r"|(wavenumber|wavelength|ramanshift|chemicalshift|frequency)s?(cm1|nm|ppm|hz)?|cm1|nm|ppm|mz"
)
_COUNTER = r"|x|idx|index|unnamed\d+|row|rowid|rowname|rownames|no|nr|number|indexlevel0"
_CLASS = (
    r"(?!sampletype)(sample|disease)?(class|classes|label|group|target|y|diagnosis|dx|condition|phenotype|outcome"
    r"|status|treatment|subtype|category|response|disease|state|type)(s|label|name)?"
)
_TECHNICAL = (
    r"(batch|plate|well|lane|split|fold|site|centre|center|cohort|rep|replicate|injection|order"
    r"|(injection|run|acquisition|analytical|sample)order|istest|istrain|date|qc|sampletype)"
)
_COVARIATE = (
    r"age(years|yrs|months|at\w+)?|sex|gender|bmi|(body)?weight(kg|g)?|height(cm)?|time|timepoint"
    r"|day|week|month|year|visit|dose|stage|grade|rin|smoker|smoking|race|ethnicity|numotus"
    r"|(survival|followup|os|pfs|dfs|rfs)(time|status|event)|injectionvolume"
)
_SUBJECT = rf"(donor|person|animal|mouse|individual|case|lab|record){_NUMBERED}|[peus]?id|mrn"
_OF_SAMPLES = rf"({_SAMPLE}|{_CLASS}|{_TECHNICAL}|pair){_NUMBERED}|{_SUBJECT}|{_COVARIATE}"
#: The last word of a longer title, as in ``Tumour stage`` or ``OS_months``.
_LAST_OF_SAMPLES = (
    r"age|sex|gender|bmi|stage|grade|date|days|weeks|months|years|batch|plate|id|specimen|survival"
)
_OF_FEATURES = (
    rf"{_FEATURE}|id|(gene|exon|transcript|effective|eff)?(length|width|size|start|end|stop)"
    r"|(gene)?(chr|chrom|chromosome)(name)?|seqnames?|strand|(start|end)?pos(ition)?|description"
    r"|gc|\w*gccontent|(ncbi)?taxid|calcmw"
    r"|(row|average|avg)?(mz|mass|rt|retentiontime|retentionindex|ri)(min|max|med|sec|s)?|npeaks"
    r"|(molecular|mol)weight(kda)?|mw|charge|score|confidence|(pubchem|kegg|hmdb|chebi)(id|cid)?"
    r"|basemean|log2?(fc|foldchange|cpm)|foldchange|fc|lfcse|stat|aveexpr|(adj)?[pq]val(ue)?|padj|fdr"
    r"|(unique)?peptides|coverage|sd|stdev|std|cv|rsd|min|max|median|variance|gweight"
    r"|n(proteotypic)?sequences|proteotypic|precursorcharge|\w*detectionpval(ue)?\d*"
)
#: Compared in lower case only: there can be a million names to look through.
_SUMMARIES = frozenset(
    {"total", "totals", "grand total", "sum", "mean", "average", "library size", "eweight"}
    | {"no_feature", "ambiguous", "too_low_aqual", "not_aligned", "alignment_not_unique"}
    | {"n_unmapped", "n_multimapping", "n_nofeature", "n_ambiguous", "total counts", "total reads"}
)
#: Summaries only at the ends of a table, since ``Max`` is also a gene.
_STATISTIC = (
    r"(row|col|column|grand)?(totals?|sums?|means?|average|avg|median|sd|std|std?dev|sem|cv|rsd"
    r"|standarddeviation|variance|(min|max)(imum)?)(counts?|reads|intensity|area|abundance)?"
)
#: Words written in place of a value that could not be measured.
PLACEHOLDER = re.compile(
    r"[<>].*|#.*[!?]|[-+]?inf(inity)?|[-.\u2013\u2014*]+|n\.?[adq]\.?|b?[dq]l|b?lo[dq]|none|missing"
    r"|filtered|undetermined|not detected|[-+(]?[\d.,]+( ?%| \S+|\)|-)",
    re.IGNORECASE,
)
#: A measurement written with its unit or with a mark that may be the wrong one.
SPOILT_NUMBER = re.compile(r"[-+]?\d+([.,]\d{3})*[.,]\d+( ?%| \S+)?")
_CODE_WORDS = re.compile(
    r"code|coded|encoded|num|numeric|binary|bin|flag|indicator|dummy|is|has|id|int|case|control"
    rf"|{_CLASS}"
)
#: Titles of the readable name of a feature, the best first.
_READABLE = [
    re.compile(pattern)
    for pattern in (
        r"(pr|hgnc|external|pg)?(genesymbol|genename|symbol)s?|genes",
        r"(metabolite|compound|chemical|feature|biochemical)(name)?|label",
        r"taxonomy|taxon|consensuslineage|lineage",
        r"gene|name|proteinnames?",
        r"(gene|firstprotein)?(description|title)|fastaheaders",
    )
]
_PUNCTUATION = re.compile(r"[\W_]")


def squeezed(title: str) -> str:
    """Return a title as it is compared."""
    title = title.casefold()
    return title if title.isalnum() else _PUNCTUATION.sub("", title)


def _test(pattern: str) -> Callable[[str], bool]:
    return lambda title: re.fullmatch(pattern, squeezed(title)) is not None


def _without_unit(title: str) -> str:
    return re.sub(r"[(\[][^(\[]*[)\]]$", "", title)


def _words(title: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", title)]


titles_samples = _test(rf"{_SAMPLE}{_NUMBERED}|geoaccession")
titles_subjects = _test(_SUBJECT)
titles_features = _test(_FEATURE)
titles_ids = _test(rf"{_SAMPLE}{_NUMBERED}|{_FEATURE}|ids?|names?")
is_class_title = _test(_CLASS)
is_technical = _test(rf"{_TECHNICAL}{_NUMBERED}")
describes_features = _test(_OF_FEATURES)


def describes_samples(title: str) -> bool:
    """Tell whether a title is one such as ``Batch``, ``Age (y)`` or ``Collection date``."""
    title = _without_unit(title)
    if re.fullmatch(_OF_SAMPLES, squeezed(title)):
        return True
    words = [] if re.search(r"\d", title) else _words(title)
    return len(words) > 1 and re.fullmatch(_LAST_OF_SAMPLES, words[-1]) is not None


def titles_mean(title: str) -> bool:
    """Tell whether a sample's name is one such as ``Mean of controls``."""
    return re.fullmatch(r"(mean|average|avg)[ ._]\D+", title, re.IGNORECASE) is not None


def titles_text(title: str) -> bool:
    """Tell whether a title is one that stands above words."""
    return titles_ids(title) or describes_samples(title) or describes_features(title)


def titles_counter(title: str) -> bool:
    """Tell whether a title is one that programs put above row numbers."""
    return title == "...1" or re.fullmatch(_COUNTER, squeezed(title)) is not None


def stem(name: str) -> str:
    """Return what names such as ``g1`` and ``g20`` share."""
    return re.sub(r"\d+", "0", name)


def find_summaries(names: Sequence[str]) -> set[int]:
    """Return where rows or columns sum up the others, as ``Total`` and ``__no_feature`` do."""
    found = {at for at, name in enumerate(names) if name.lower() in _SUMMARIES or name[:2] == "__"}

    def is_statistic(at: int) -> bool:
        return at in found or bool(re.fullmatch(_STATISTIC, squeezed(_without_unit(names[at]))))

    return found | {*takewhile(is_statistic, reversed(range(len(names))))}


def names_measurement(title: str, others: Sequence[str]) -> bool:
    """Tell whether a title is like those of some features, or like a marker's, not a label's."""
    stems = Counter(map(stem, others))
    symbols = 2 * len(stems) > len(others) and 2 * sum(map(str.isupper, others)) > len(others)
    return (
        stem(title) in stems
        or (symbols and title.isupper())
        or re.search(r"\d|marker|gene|snp|mut(ation|ated)?$|feature", title.lower()) is not None
    )


def suggests_code(title: str, related: Iterable[str]) -> bool:
    """Tell whether a title reads like ``group_code``, or repeats one of the `related` names."""
    words, names = _words(title), {squeezed(name) for name in related}
    if squeezed(title) in names:
        return True
    if re.fullmatch(r"[A-Za-z]+[-_. ]?\d+", title) and not _CODE_WORDS.fullmatch(words[0]):
        return False
    return any(_CODE_WORDS.fullmatch(word) or word in names for word in words)


def readable_title(titles: Iterable[str]) -> str | None:
    """Return the title most likely to head gene, taxon or metabolite names."""
    keys = {title: squeezed(title) for title in titles}
    ranked = (title for kind in _READABLE for title, key in keys.items() if kind.fullmatch(key))
    return next(ranked, None)
