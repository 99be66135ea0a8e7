import numpy as np
import pytest

from hdlss.numerics.arrays import dense


class Study:
    """Six samples by forty features, and the ways of writing them down."""

    def __init__(self):
        self.samples = [f"S{number}" for number in (1, 2, 3, 10, 11, 12)]
        self.features = [f"g{number}" for number in range(40)]
        self.classes = ["case", "control", "case", "control", "control", "case"]
        self.X = np.random.default_rng(0).normal(5, 3, (6, 40)).round(4)

    def rows(self, corner="id"):
        pairs = zip(self.samples, self.X.tolist(), strict=True)
        return [[corner, *self.features], *([name, *values] for name, values in pairs)]

    def columns(self, corner="id"):
        return [list(line) for line in zip(*self.rows(corner), strict=True)]

    def sheet(self):
        return [["sample", "class"], *map(list, zip(self.samples, self.classes, strict=True))]

    def with_column(self, rows, at, title, values):
        cells = [title, *values]
        return [[*row[:at], cell, *row[at:]] for row, cell in zip(rows, cells, strict=True)]

    def labelled(self):
        return self.with_column(self.rows(), 1, "class", self.classes)

    def check(self, data):
        assert (data.samples, data.features) == (self.samples, self.features)
        assert list(data.y) == self.classes
        np.testing.assert_array_equal(dense(data.X), self.X)


@pytest.fixture
def study():
    return Study()


@pytest.fixture
def write(tmp_path):
    """Save text, bytes or rows of cells under a name, and return the path."""

    def write(content, name="data.csv", separator=","):
        if isinstance(content, list):
            content = "".join(separator.join(map(str, row)) + "\n" for row in content)
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write
