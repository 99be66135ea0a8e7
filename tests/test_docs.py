"""The manual's examples run, and its reference names everything public."""

import re
from pathlib import Path

import pytest

import hdlss

ROOT = Path(__file__).parents[1]
EXAMPLE = re.compile(r"^```python\n(.*?)^```", re.DOTALL | re.MULTILINE)
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if EXAMPLE.search(page.read_text("utf-8"))],
    ids=lambda p: p.name,
)
def test_examples_run_in_order(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for example in EXAMPLE.findall(page.read_text("utf-8")):
        exec(compile(example, page.name, "exec"), names)


@pytest.mark.parametrize("package", [hdlss, hdlss.preprocessing, hdlss.theory])
def test_every_public_name_is_in_the_reference(package):
    documented = set(re.findall(r"^::: (\S+)", (ROOT / "docs/api.md").read_text("utf-8"), re.M))
    for name in package.__all__:
        assert f"{package.__name__}.{name}" in documented


@pytest.mark.parametrize("package", [hdlss, hdlss.preprocessing])
def test_editors_see_the_names_that_load_on_first_use(package):
    source = Path(package.__file__).with_suffix(".pyi").read_text("utf-8")
    seen = re.findall(r"^from (\S+) import (\w+) as", source, re.M)
    lazy = [(f"{package.__name__}.{module}", name) for name, module in package._MODULE_OF.items()]
    assert sorted(seen) == sorted(lazy)
