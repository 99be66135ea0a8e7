"""Which classes are analysed, and which one counts as positive."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from hdlss.audience import option
from hdlss.data.dataset import Texts
from hdlss.data.finding import Finding
from hdlss.data.names import find_class, folded
from hdlss.errors import InputError, listed
from hdlss.numerics.arrays import Bools

#: With more distinct numbers than this, a target is a measurement.
MOST_NUMBERED_CLASSES = 30
MOST_FRACTIONAL_CLASSES = 10

_NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?")
_POOLED = r"(pooled[ _-]?)?(qcs?|quality[ _-]?controls?)([ _-]?pool(ed)?)?|pool(ed|s)?"
_BLANK = r"((extraction|solvent|process|reagent|method)[ _-]?)?blanks?"
_SUFFIX = r"([ _-]?samples?)?[ _.-]?\d*"
_CONTROL = (
    r"controls?\b|\b(ctrl|ctl|con|healthy|hc|he|normal|wt|wild ?type|vehicle|dmso|placebo|sham"
    r"|mock|naive|baseline|reference)\b"
)
#: Signs of a reference class, the most telling first.
_CONTROL_LIKE = [
    _CONTROL,
    r"\b(non|not|no|un)\b|^(non|untreated|unaffected|uninfected|unexposed|unstim)|-$",
    r"\b(negative|neg|false|absent)\b|^(0|0\.0|-1|-1\.0)$",
    r"\b(benign|bn|adjacent|intact|before|pre|low|n)\b",
]
#: Where words meet without a space: DiseaseControl, WTLiver, diseaseHC, Control2; but not HeLa.
_WORD_JOINT = re.compile(
    r"_|(?<=[A-Za-z])(?=[A-Z][a-z]{2})|(?<=[a-z]{2})(?=[A-Z]{2})|(?<=[A-Za-z]{2})(?=\d)"
)


def is_pooled(label: str) -> bool:
    """Whether a label names pooled quality-control samples."""
    return re.fullmatch(f"({_POOLED}){_SUFFIX}", folded(label)) is not None


def is_technical(label: str) -> bool:
    """Whether a label names samples that monitor the instrument: QC, pools and blanks."""
    return is_pooled(label) or re.fullmatch(_BLANK + _SUFFIX, folded(label)) is not None


def choose_rows(y: Texts, wanted: Sequence[object] | None) -> tuple[Bools, list[Finding]]:
    """Return the samples that have a label of a class to be analysed."""
    present, findings = sorted(set(y.tolist()) - {""}), []
    if unlabelled := int((y == "").sum()):
        findings.append(Finding("unlabelled", count=unlabelled))
    if wanted is not None:
        kept = [find_class(name, present, "classes") for name in wanted]
    else:
        kept = [name for name in present if not is_technical(name)]
        kept = kept if len(kept) >= 2 else present
    rows = np.isin(y, kept)
    if others := [name for name in present if name not in kept]:
        code = "quality-controls" if wanted is None else "other-classes"
        findings.append(Finding(code, count=int(np.isin(y, others).sum()), classes=others))
    if wanted is None:
        _refuse_non_classes(y[rows].tolist())
    return rows, findings


def testable_rows(y: Texts, units: Texts, rows: Bools) -> tuple[Bools, list[Finding]]:
    """Drop from `rows` the classes with one unit, which cannot be both learned and tested."""
    sizes = {name: len(np.unique(units[rows & (y == name)])) for name in sorted(set(y[rows]))}
    single = [name for name, size in sizes.items() if size == 1]
    noun = "sample" if np.isin(y[rows], single).sum() == len(single) else "subject"
    if len(sizes) < 2:
        raise InputError(f"At least two classes are needed, but there is only {listed(sizes)}.")
    if len(sizes) - len(single) < 2:
        raise InputError(
            f"The study is too small to test: {listed(single)} "
            f"{'has' if len(single) == 1 else 'each have'} only one {noun}, so a difference "
            f"between classes cannot be told from one between {noun}s. "
            f"At least two classes need two {noun}s or more."
        )
    findings = [Finding("lone-classes", classes=single, unit=noun)] if single else []
    return rows & ~np.isin(y, single), findings


def choose_positive(
    classes: Sequence[str], wanted: object | None
) -> tuple[int | None, list[Finding]]:
    """Return the positive one of two classes: by default the one that is not a control."""
    if len(classes) != 2:
        if wanted is not None:
            raise InputError(
                f"{option('positive')} needs two classes, but there are {len(classes)}: "
                f"{listed(classes, 20)}. Choose two with {option('classes')}."
            )
        return None, []
    if wanted is not None:
        return classes.index(find_class(wanted, classes, "positive")), []
    positive = int(_control_signs(classes[0]) >= _control_signs(classes[1]))
    return positive, [Finding("positive-class", name=classes[positive])]


def is_named_like_a_control(name: str) -> bool:
    """Whether a label plainly names a reference class."""
    return _control_signs(name)[0] > 0


def _control_signs(name: str) -> list[int]:
    """Count each kind of sign; "not healthy" has none."""
    words = folded(_WORD_JOINT.sub(" ", name))
    words = re.sub(rf"\b(non|not|no|un)[ -]?({_CONTROL})", "", words)
    return [len(re.findall(pattern, words)) for pattern in _CONTROL_LIKE]


def check_spelling(y: Texts) -> list[Finding]:
    """Point out class names that differ only in letter case or spacing."""
    spellings: dict[str, list[str]] = {}
    for name in sorted(set(y.tolist()) - {""}):
        spellings.setdefault(folded(name), []).append(name)
    return [
        Finding("label-typo", "warning", names=names)
        for names in spellings.values()
        if len(names) > 1
    ]


def _refuse_non_classes(labels: list[str]) -> None:
    if not labels:
        raise InputError("No sample has a label.")
    counts = Counter(labels)
    scattered = len(counts) > 4 and sum(size == 1 for size in counts.values()) > len(labels) / 3
    numbers = [name for name in counts if _NUMBER.fullmatch(name.strip())]
    whole = all(re.fullmatch(r"[-+]?\d+([.,]0*)?", name.strip()) for name in numbers)
    many = len(numbers) > (MOST_NUMBERED_CLASSES if whole else MOST_FRACTIONAL_CLASSES)
    if len(numbers) > len(counts) / 2 and (scattered or many):
        raise InputError(
            f"The target looks continuous: {len(numbers):,} different numbers among "
            f"{len(labels):,} samples, such as {listed(numbers, 3)}. hdlss predicts classes. "
            f"Choose another {option('target')}, cut this one into classes, or name them with "
            f"{option('classes')}."
        )
    if scattered:
        raise InputError(
            f"The target looks like an id: {len(counts):,} different values among "
            f"{len(labels):,} samples, such as {listed(counts, 3)}. "
            f"Choose another {option('target')}, or name the classes with {option('classes')}."
        )
