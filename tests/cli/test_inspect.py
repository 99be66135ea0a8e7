import pytest

from hdlss.cli.main import main

TABLE = 'gene,a,b,c,d,pool\nTP53,1,2,n.d.,4,5\n"1,6-AG",0,6,7,8,9\nMYC,9,8,7,6,5\n'
SHEET = "sample,diagnosis,plate,barcode\na,x,1,p\nb,y,1,q\nc,x,2,r\nd,y,2,s\n"


@pytest.fixture
def inspect(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    files = {
        "table.csv": TABLE,
        "sheet.csv": SHEET,
        "drop.txt": "MYC\n",
        "a.fa": ">a\nAC\n>b\nACG\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    return lambda *words: (main(["inspect", *words]), *capsys.readouterr())


def test_shows_the_reading_and_the_possible_targets(inspect):
    status, out, _ = inspect("table.csv", "--labels", "sheet.csv", "--missing", "n.d.")
    assert status == 0
    for part in "4: 'a'", "1 missing", "'diagnosis': x (2), y (2)", "'plate'", "sheet.csv: 'pool'":
        assert part in out
    assert "Other annotations: 'barcode'" in out


def test_lists_of_names(inspect):
    words = ["--missing", "n.d.", "--exclude", 'pool,"1,6-AG"', "--exclude", "@drop.txt"]
    assert "features  1: 'TP53'\n" in inspect("table.csv", *words)[1]


def test_sequences(inspect):
    assert "2 to 3 letters each" in inspect("a.fa")[1]


def test_bad_input_exits_with_its_cause(inspect):
    status, out, error = inspect("table.csv")
    assert (status, out) == (2, "")
    assert "table.csv: Line 2 ('TP53'), column 4 ('c') reads 'n.d.'" in error
