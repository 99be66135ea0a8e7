import io
import sys

from hdlss.cli.main import main


def test_names_that_the_console_cannot_show_are_escaped(tmp_path, monkeypatch):
    (tmp_path / "t.csv").write_text("sample,IL-1β,TNF\na,1,2\nb,3,5\nc,4,1\n", encoding="utf-8")
    console = io.TextIOWrapper(io.BytesIO(), "ascii")
    monkeypatch.setattr(sys, "stdout", console)
    assert main(["inspect", str(tmp_path / "t.csv")]) == 0
    assert rb"IL-1\u03b2" in console.buffer.getvalue()
