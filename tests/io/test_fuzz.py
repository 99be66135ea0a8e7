"""Damaged files are read or refused: never a traceback, a warning or a hang."""

import random

import pytest

from hdlss import InputError, read
from hdlss.io.options import Expected

SEEDS = {
    "rows": "id,class,a,b,c\ns1,x,1.5,2,3\ns2,y,4,5,6\ns3,x,7,8,9\ns4,y,1,0,2\n",
    "columns": "gene;s1;s2;s3;s4\nclass;x;y;x;y\na;1,5;2;3;4\nb;4;5;6;7\n",
    "r": '"s1" "s2"\n"a" 1 2\n"b" 3 4\n"c" 5 6\n"d" 7 8\n',
    "bare": "1,2,3,4,5,6\n4,5,1,2,2,2\n7,1,9,3,3,1\n",
    "geo": '!Series_title\t"t"\n!Sample_geo_accession\t"s1"\t"s2"\n'
    '!Sample_characteristics_ch1\t"class: x"\t"class: y"\n!series_matrix_table_begin\n'
    '"ID_REF"\t"s1"\t"s2"\na\t1\t2\nb\t3\t4\n!series_matrix_table_end\n',
    "gct": "#1.3\n2\t2\t1\t1\nid\td\ts1\ts2\nclass\t\tx\ty\na\tu\t1\t2\nb\tv\t3\t4\n",
    "arff": "@relation r\n@attribute a real\n@attribute 'b c' real\n@attribute class {x,y}\n"
    "@data\n1,2,x\n{0 3, 2 y}\n",
    "fasta": ">s1|x one\nACGT\nAC\n>s2|y\nTTGA\n",
    "phylip": "4\ns1\ns2 0.1\ns3 0.2 0.3\ns4 0.4 0.5 0.6\n",
    "pairs": "s2 s1 0.1\ns3 s1 0.2\ns3 s2 0.3\ns4 s1 0.4\ns4 s2 0.5\ns4 s3 0.6\n",
    "square": "\ts1\ts2\ts3\ns1\t0\t1\t2\ns2\t1\t0\t3\ns3\t2\t3\t0\n",
    "mothur": "label\tGroup\tnumOtus\ta\tb\n0.03\ts1\t2\t1\t2\n0.03\ts2\t2\t3\t4\n",
    "metaphlan": "#mpa\nclade_name\ts1\ts2\nk__B\t100\t100\nk__B|s__a\t100\t100\n",
    "bar plot": "index,k__B;p__F,k__B;p__G,class\ns1,1,2,x\ns2,3,4,y\n",
    "maxquant": "Protein IDs\tIntensity s1\tIntensity s2\tReverse\na\t1\t0\t\nb\t2\t3\t+\n",
    "perseus": "s1\ts2\tname\n#!{Type}E\tE\tT\n#!{C:class}x\ty\t\n1\t2\ta\n3\t4\tb\n",
    "progenesis": "Compound,Max Fold Change,s1,s2,s1,s2\na,1,2,3,4,5\nb,6,7,8,9,1\n",
    "quantities": "gene,s1_count,s2_count,s1_tpm,s2_tpm\na,1,2,3,4\nb,5,6,7,8\n",
    "sequences": "id,class,sequence\ns1,x,ACGT\ns2,y,TTGA\n",
}
SHEETS = ["id,class,donor\ns1,x,1\ns2,y,1\ns3,x,2\ns4,y,2\n", "4 2 1\n# x y\n0 1 0 1\n"]
PIECES = [
    *",;\t \n\n\"'#!>|{}@.-0\\\r\x1f\x1e²é",
    "NA",
    "1e999",
    "9" * 30,
    "Total",
    "class",
    "\n\n",
]
OPTIONS = [
    {},
    {},
    {"target": "class"},
    {"kind": "series"},
    {"kind": "distances"},
    {"kind": "sequences"},
    {"samples_in": "columns", "exclude": ["s1"]},
    {"samples_in": "rows", "groups": "donor"},
    {"expected": Expected(["a", "b"], target="class")},
    {"expected": Expected(["s1", "s2", "s3"], "distances")},
]
ROUNDS = 120


def damaged(text, rng):
    for _ in range(rng.randint(0, 3)):
        at = rng.randrange(len(text) + 1)
        lines = text.split("\n")
        line = rng.randrange(len(lines))
        text = rng.choice(
            [
                text[:at] + rng.choice(PIECES) + text[at + rng.randint(0, 2) :],
                text[:at] + rng.choice(PIECES) + text[at:],
                text[:at] + text[at + rng.randint(1, 12) :],
                text[:at],
                "\n".join(lines[:line] + lines[line + 1 :]),
                "\n".join(lines[: line + 1] + lines[line:]),
            ]
        )
    return text


@pytest.mark.filterwarnings("error", "ignore::hdlss.ReadingWarning")
@pytest.mark.parametrize("name", SEEDS)
def test_damaged_text(write, name):
    rng, accepted = random.Random(name), 0
    for _ in range(ROUNDS):
        sheet = write(damaged(rng.choice(SHEETS), rng), "sheet") if rng.random() < 0.3 else None
        try:
            data = read(write(damaged(SEEDS[name], rng)), sheet, **rng.choice(OPTIONS))
        except InputError:
            continue
        accepted += 1
        assert 0 < len(data.X) == len(set(data.samples)) == len(data.samples)
        assert all(len(column) == len(data.X) for column in data.sheet.values())
        if data.kind in ("table", "distances"):
            assert 0 < data.X.shape[1] == len(set(data.features))
    assert accepted


@pytest.mark.parametrize(
    "start", [b"PAR1", b"\x93NUMPY", b"MATLAB 5.0 MAT-file", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"]
)
def test_damaged_binary_files(write, start):
    with pytest.raises(InputError, match="cannot be read as"):
        read(write(start + random.Random(0).randbytes(600)))
