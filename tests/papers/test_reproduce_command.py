import csv
import html
from xml.etree import ElementTree

import pytest

from hdlss.cli.main import main
from hdlss.papers.experiments import Claim, Experiment, Paper
from hdlss.papers.tamatani import paper as tamatani


def rows(path):
    with path.open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream))


@pytest.mark.parametrize(("paper", "n_figures"), [("horikawa", 11), ("tamatani", 4)])
def test_a_quick_run_writes_a_page_with_every_claim(paper, n_figures, tmp_path, capsys):
    assert main(["reproduce", paper, "--quick", "--out", str(tmp_path), "--jobs", "1"]) == 0
    page, claims = (tmp_path / "report.html").read_text("utf-8"), rows(tmp_path / "claims.csv")
    assert {claim["verdict"] for claim in claims} == {"held"}
    assert all(
        claim["statement"] in page and claim["measured"] in html.unescape(page) for claim in claims
    )
    assert capsys.readouterr().out.count("held  ") == len(claims)
    figures = [ElementTree.parse(path) for path in tmp_path.glob("*.svg")]
    assert len(figures) == page.count("<svg") == n_figures
    for table in set(tmp_path.glob("*.csv")) - {tmp_path / "claims.csv"}:
        assert f'href="{table.name}"' in page
        assert rows(table)


def test_a_failed_claim_is_reported_and_results_are_kept(tmp_path, monkeypatch, capsys):
    claim = Claim("Pigs fly.", "One does.", "None did.", held=False)
    finding = Experiment("pigs", "Pigs", "We watched.", {"flights": [0]}, [], [claim])
    monkeypatch.setattr(tamatani, "PAPER", Paper("Pigs", "", "", [lambda effort: finding]))
    monkeypatch.chdir(tmp_path)
    assert main(["reproduce", "tamatani"]) == 0
    out = capsys.readouterr().out
    assert "did not hold  Pigs fly. None did." in out
    assert "held: 0 of 1 from the paper" in out
    assert "Did not hold" in (tmp_path / "tamatani" / "report.html").read_text("utf-8")
    assert main(["reproduce", "tamatani"]) == 2
    assert "--overwrite" in capsys.readouterr().err
    assert main(["reproduce", "tamatani", "--overwrite"]) == 0
