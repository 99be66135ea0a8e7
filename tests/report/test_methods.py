import re

from hdlss.wording.references import _WORKS


def test_each_citation_has_its_reference_and_no_other(study, case):
    provenance = study(case).provenance
    cited = set(re.findall(r"\(([^\W\d]+)[^()]*, (\d{4})\)", provenance.methods))
    listed = {re.match(r"(\w+) .*? \((\d{4})\)", one).groups() for one in provenance.references}
    assert cited == listed != set()
    assert not re.search(r"  |\b(is|are) (filled|scaled|not)\b|look like", provenance.methods)


def test_every_reference_has_a_volume_and_pages():
    for work in _WORKS.values():
        assert re.search(r" \d+((\(\d+\))?:\d+-\d+|, article \d+)$", work.place)


def test_the_rule_that_ran_is_named(study):
    methods = study("gaps").provenance.methods
    assert "bias-corrected diagonal linear discriminant analysis" in methods
    assert "canonical" not in methods


def test_only_what_ran_is_described(study):
    said = {name: study(name).provenance.methods for name in ("cohort", "confounded", "sequences")}
    assert "A further 12 samples (case, n = 6; control, n = 6) were set aside" in said["cohort"]
    assert "No permutation test was possible" in said["confounded"]
    assert "allowing for batch" in said["confounded"]
    assert re.search("The classifier used .* distances", said["sequences"])
    assert not re.search("cohort|Features were|panels|batch", said["sequences"])
