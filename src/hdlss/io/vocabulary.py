"""What the usual titles of rows and columns mean.

Titles are compared in lower case without spaces or punctuation, so ``Sample ID``, ``#SampleID``
and ``sample.id`` are one title.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import takewhile

from hdlss.data.names import squeezed

_NUMBERED = r"(s|id|ids|name|names|no|nr|num|number|code)?"
_SAMPLE = r"(sample|specimen|patient|subject|participant|run|file|barcode|cell|array|spectrum)"
_AXIS = r"(wavenumber|wavelength|ramanshift|chemicalshift|frequency)s?(cm1|nm|ppm|hz)?"
_FEATURE = (
    r"(ensembl|entrez|hgnc|ncbi)?(gene|probe|probeset|feature|transcript|protein|proteingroup|otu"
    r"|asv|taxon|taxa|clade|metabolite|compound|lipid|peak|mirna|cpg|analyte|variable|tracking"
    r"|genesymbol|symbol|alignment)"
    rf"{_NUMBERED}|idref|targetid|ensembl(id)?|entrez(id)?|hybridizationref|genefamily|pathway"
    rf"|{_AXIS}|cm1|nm|ppm|mz"
)
_COUNTER = r"|x|idx|index|unnamed\d+|row|rowid|rowname|rownames|no|nr|number|indexlevel0"
_CLASS = (
    r"(?!sampletype)(sample|disease)?(class|classes|label|group|target|y|diagnosis|dx|condition|phenotype|outcome"
    r"|status|treatment|subtype|category|response|disease|state|type)(s|label|name)?"
)
_TECHNICAL = (
    r"(batch|plate|subarray|well|lane|split|fold|site|centre|center|cohort|rep|replicate|injection|order"
    r"|(injection|run|acquisition|analytical|sample)order|istest|istrain|date|qc|sampletype)"
)
_COVARIATE = (
    r"age(years|yrs|months|at\w+)?|sex|gender|bmi|(body)?weight(kg|g)?|height(cm)?|time|timepoint"
    r"|day|week|month|year|visit|dose|stage|grade|rin|smoker|smoking|race|ethnicity|numotus"
    r"|(survival|followup|os|pfs|dfs|rfs)(time|status|event)|injectionvolume"
    r"|lib(rary)?size|sizefactors?|normfactors?|n(count|feature)(rna|sct)|percent(mt|mito|ribo)"
    r"|diagnostics\w+|(sample|tissue)(weight|mass|amount)|cage|cluster|(tumou?r)?purity|os|[pdr]fs"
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
    r"|n(proteotypic)?sequences|proteotypic|precursorcharge|ttest|readcount|mslevel"
    r"|\w*detectionpval(ue)?\d*"
)
#: A word that marks a longer title as no sample's, as in ``Sum PEP Score`` or ``Anova (p)``.
_WORD_OF_FEATURES = re.compile(
    r"peptides|psms|spectral|probability|prob|pep|score|length|coverage|copies|kda|mw|ppm|calc"
    r"|charge|retention|positions?|locus|id|fold|fc|[pq]?value|pval|fdr|anova|ratio|number"
    r"|max|pcgroup|taxlevel|daughterlevels|reliability|product|similarity"
)
#: What a pipeline may report for each sample, before or after its name; the best first.
_QUANTITIES = [
    r"(?:max)?lfq[ ._]intensity",
    r"intensity|pg\.quantity|avg_signal|avg_beta|peak area|area:|abundances \(normalized\):",
    r"peak height|abundance:|(?:raw|read|expected)?[ ._]?counts?|bracken_num",
    r"tpm",
    r"cpm|[fr]pkm|bracken_frac|\(norm\)",
    r"(?:unique|total|razor) intensity|(?:(?:unique|total) )?spectral count|pg\.\w+"
    r"|abundances (?:\(scaled\)|count):",
]
_QUANTITY = "|".join(f"(?P<q{rank}>{names})" for rank, names in enumerate(_QUANTITIES, 1))
_QUANTITY_LAST = re.compile(rf"(?P<sample>.+?)(?:[ ._-]|(?=\())(?:{_QUANTITY})", re.IGNORECASE)
_QUANTITY_FIRST = re.compile(rf"(?:{_QUANTITY})[ ._](?P<sample>.+)", re.IGNORECASE)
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


def _test(pattern: str) -> Callable[[str], bool]:
    matches = cache(lambda: re.compile(pattern).fullmatch)
    return lambda title: matches()(squeezed(title)) is not None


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
titles_mass = _test(r"(row|average|avg|precursor)?(mz|masstocharge|mass)(med|meas\w*|exp\w*)?")
titles_retention = _test(r"(row|average|avg)?(rt|retentiontime|rettime)(med)?(min|sec|s)?")
#: What an assay reports of each feature, in a row above or below its samples.
titles_assay_row = _test(
    r"(plate|max|assay)?(lod|[lu]?loq|limitof\w+)(calc\w*)?|missing(data)?freq\w*"
    rf"|lowestquantifiablelevel|{_AXIS}"
)
titles_values = _test(
    r"(log2?|norm\w*|raw|rel\w*|peak)?(value|intensity|abundance|count|expression|concentration"
    r"|area|quantity|measurement|tpm)s?"
)
_is_of_samples = _test(_OF_SAMPLES)


def describes_samples(title: str) -> bool:
    """Tell whether a title is one such as ``Batch``, ``Age (y)`` or ``Collection date``."""
    if title.isalpha() and (title.isupper() or title[1:].islower()):
        return _is_of_samples(title)
    title = _without_unit(title)
    # GEOquery and OmicLearn mark their annotations.
    if _is_of_samples(title) or title.endswith((":ch1", ".ch1")) or re.match("_[A-Za-z]", title):
        return True
    words = _words(title) if is_plain_word(title) else []
    return 1 < len(words) < 6 and re.fullmatch(_LAST_OF_SAMPLES, words[-1]) is not None


def find_sample_titles(titles: Sequence[str]) -> list[int]:
    """Return where titles describe samples, passing quickly over those such as ``cg0350``."""
    worded = [at for at, title in enumerate(titles) if title[-1:] > "9" or not title.isalnum()]
    return [at for at in worded if describes_samples(titles[at])]


def find_descriptions(titles: Sequence[str]) -> set[int]:
    """Return which columns of numbers describe the features in the rows, as ``Length`` does."""
    tests = describes_features, titles_mass, titles_retention
    found = {at for at, title in enumerate(titles) if any(test(title) for test in tests)}
    if {"aveexpr", "logcpm"}.intersection(map(squeezed, titles)):  # limma's and edgeR's statistics
        found |= {at for at, title in enumerate(titles) if title in ("t", "B", "F", "LR")}
    plain = {at: title for at, title in enumerate(titles) if is_plain_word(title)}
    worded = {
        at
        for at, title in plain.items()
        if re.search(r"^# |^[NM]: |%\W?$|(?i:\b(m/z|s/n)\b)", title)
        or any(map(_WORD_OF_FEATURES.fullmatch, _words(title)))
    }
    # Samples named "Ratio A" and "Ratio B" are no descriptions, and neither are most of them.
    kinds = Counter(tuple(re.findall(r"[^\W_]{2,}|./.", titles[at].lower())) for at in worded)
    is_alone = len(found | worded) < len(titles) and max(kinds.values(), default=0) < 2
    return found | worded if is_alone else found


def titles_mean(title: str) -> bool:
    """Tell whether a sample's name is one such as ``Mean of controls`` or ``tumour_avg``."""
    mean = r"(mean|average|avg|median)"
    return re.fullmatch(rf"{mean}[ ._(]\D+|\D+[ ._]{mean}", title, re.IGNORECASE) is not None


def titles_spread(title: str) -> bool:
    """Tell whether a name is one such as ``SD`` or ``control SEM``, given that a mean precedes."""
    return is_plain_word(title) and any(re.fullmatch(_STATISTIC, word) for word in _words(title))


def split_quantity(title: str) -> tuple[str, int]:
    """Return the sample in a title such as ``S1_TPM``, and its quantity's rank: 0 for none."""
    found = _QUANTITY_LAST.fullmatch(title) or _QUANTITY_FIRST.fullmatch(title)
    if not found:
        return title, 0
    ranks = range(1, len(_QUANTITIES) + 1)
    return found["sample"], next(rank for rank in ranks if found[f"q{rank}"])


def titles_text(title: str) -> bool:
    """Tell whether a title is one that stands above words."""
    return titles_ids(title) or describes_samples(title) or describes_features(title)


def titles_counter(title: str) -> bool:
    """Tell whether a title is one that programs put above row numbers."""
    return title == "...1" or re.fullmatch(_COUNTER, squeezed(title)) is not None


def stem(name: str) -> str:
    """Return what names such as ``g1`` and ``g20`` share."""
    return re.sub(r"\d+", "0", name)


def find_summaries(names: Sequence[str], are_features: bool = False) -> set[int]:
    """Return where rows or columns sum up the others, as ``Total`` and ``__no_feature`` do."""
    worded = (at for at, name in enumerate(names) if name[-1:] > "9")
    found = {at for at in worded if names[at].lower() in _SUMMARIES or names[at][:2] == "__"}

    def is_statistic(at: int) -> bool:
        return at in found or bool(re.fullmatch(_STATISTIC, squeezed(_without_unit(names[at]))))

    last = [*takewhile(is_statistic, reversed(range(len(names))))]
    if are_features and last and len(names[last[-1]]) < 4 and last[-1] not in found:
        last.pop()  # unless it follows a mean or the like, MAX or Sd is as likely a gene
    return found | {*last}


def is_plain_word(title: str) -> bool:
    """Tell whether a title has no digits."""
    return re.search(r"\d", title) is None


def are_numbered(names: Sequence[str]) -> bool:
    """Tell whether some names differ only in their numbers, as ``cg0001`` and ``cg0350`` do."""
    return len(set(map(stem, names))) == 1 and len(set(names)) > 1


def is_kin(title: str, others: Sequence[str]) -> bool:
    """Tell whether a title is numbered as some features are, or says that it is a marker."""
    says_so = re.search(r"marker|gene|snp|mut(ation|ated)?$|feature", title.lower())
    return says_so is not None or stem(title) in map(stem, others)


def is_symbol(title: str, others: Sequence[str]) -> bool:
    """Tell whether a title is in capitals, among features named by symbols such as ``TP53``."""
    capitals = 2 * sum(map(str.isupper, others)) > len(others)
    return title.isupper() and capitals and 2 * len(set(map(stem, others))) > len(others)


def names_measurement(title: str, others: Sequence[str]) -> bool:
    """Tell whether a title is like those of some features, or like a marker's, not a label's."""
    return not is_plain_word(title) or is_kin(title, others) or is_symbol(title, others)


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
