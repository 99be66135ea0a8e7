"""The package must work from a folder that its user cannot write to."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import hdlss

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")

COMMAND = "import sys; from hdlss.cli.main import main; sys.exit(main())"
ONE_KERNEL = "import hdlss; print(hdlss.pairwise_distances([[0, 1], [2, 4]], metric='l1')[0, 1])"


def set_folder_modes(root, mode):
    for folder, _, _ in os.walk(root):
        Path(folder).chmod(mode)


@pytest.fixture
def python(tmp_path):
    """Run Python on a read-only copy of the package, with a home of the caller's choice."""
    as_user = []
    if os.geteuid() == 0:
        if shutil.which("setpriv") is None:
            pytest.skip("root ignores permissions, and setpriv is not on PATH")
        as_user = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]
    site = tmp_path / "site"
    source = Path(hdlss.__file__).parent
    shutil.copytree(source, site / "hdlss", ignore=shutil.ignore_patterns("__pycache__"))
    set_folder_modes(site, 0o555)
    before = set(site.rglob("*"))

    def run(code, *words, home):
        done = subprocess.run(
            [*as_user, sys.executable, "-c", code, *words],
            env={"PATH": os.environ["PATH"], "PYTHONPATH": str(site), "HOME": str(tmp_path / home)},
            cwd=tmp_path,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        return done

    assert str(site) in run("import hdlss; print(hdlss.__file__)", home="site").stdout
    yield run
    set_folder_modes(site, 0o755)
    assert set(site.rglob("*")) == before


def test_kernels_are_cached_in_the_home_folder(python, tmp_path):
    first, second = (python(ONE_KERNEL, home="home") for _ in range(2))
    assert first.stdout == second.stdout == "5.0\n"
    assert "compiling" in first.stderr
    assert second.stderr == ""
    assert list((tmp_path / "home").rglob("*.nbc"))


def test_analyze_and_predict_need_no_writable_home(python, tmp_path):
    labels = np.arange(12) % 2
    values = np.random.default_rng(0).normal(size=(12, 20)) + 3 * labels[:, None]
    lines = ["sample,class," + ",".join(f"gene{column}" for column in range(20))]
    lines += [f"s{i},{'ab'[labels[i]]}," + ",".join(map(str, row)) for i, row in enumerate(values)]
    (tmp_path / "table.csv").write_text("\n".join(lines))

    python(COMMAND, "analyze", "table.csv", "--target", "class", "--out", "out", home="site")
    assert "<svg" in (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    predicted = python(COMMAND, "predict", "out/model.hdlss", "table.csv", home="site").stdout
    assert [line.split(",")[1] for line in predicted.splitlines()[1:]] == ["a", "b"] * 6
