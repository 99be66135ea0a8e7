"""Rules of the source that the import contract cannot state."""

import ast
from collections import Counter
from pathlib import Path

import hdlss
from hdlss.wording.checks import CHECKS
from hdlss.wording.methods import METHODS
from hdlss.wording.phrasebook import REMARKS

SOURCE = Path(hdlss.__file__).parent
NODES = [
    node for file in SOURCE.rglob("*.py") for node in ast.walk(ast.parse(file.read_text("utf-8")))
]


def test_no_class_name_means_two_things():
    names = Counter(node.name for node in NODES if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []


def test_every_finding_has_words():
    codes = {
        node.args[0].value
        for node in NODES
        if isinstance(node, ast.Call)
        and getattr(node.func, "id", "") == "Finding"
        and isinstance(node.args[0], ast.Constant)
    }
    assert len(codes) > 50
    assert codes <= {*CHECKS.entries, *METHODS.entries, *REMARKS.entries}


def test_every_check_is_in_the_manual():
    manual = "".join(
        page.read_text("utf-8") for page in Path(__file__).parents[1].glob("docs/*.md")
    )
    assert [code for code in CHECKS.entries if f"`{code}`" not in manual] == []
