"""Each field's own formats."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse

from hdlss import InputError, read
from hdlss.io.options import Expected


def tabs(text):
    return "".join(
        line.strip().replace(" | ", "\t").replace("~", "") + "\n"
        for line in text.strip().splitlines()
    )


GEO = tabs("""
    !Series_title | "Crohn's disease"

    !Sample_title | "one" | "two" | "three"
    !Sample_description | "a 5" dish" | "a 5" dish" | "a 5" dish"
    !Sample_geo_accession | "GSM1" | "GSM2" | "GSM3"
    !Sample_characteristics_ch1 | "age: 30" | "tissue: ileum" | "age: 50"
    !Sample_characteristics_ch1 | "tissue: colon" | "time: 1:30" | "Tissue: colon"
    !series_matrix_table_begin
    "ID_REF" | "GSM1" | "GSM2" | "GSM3"
    0010 | 1.5 | null | 3
    "b" | 4 | 5 | ~
    !series_matrix_table_end
""")


def test_geo_assigns_characteristics_by_key(write):
    data = read(write(GEO), target="tissue")
    assert (data.samples, data.features) == (["GSM1", "GSM2", "GSM3"], ["0010", "b"])
    assert list(data.y) == ["colon", "ileum", "colon"]
    assert list(data.sheet["age"]) == ["30", "", "50"]
    assert list(data.sheet["time"]) == ["", "1:30", ""]
    np.testing.assert_array_equal(data.X, [[1.5, 4], [np.nan, 5], [3, np.nan]])


def test_geo_without_rows_or_end_is_refused(write):
    with pytest.raises(InputError, match="cut short"):
        read(write(GEO.replace("!series_matrix_table_end", "")))
    with pytest.raises(InputError, match="no data rows"):
        read(write(GEO[: GEO.index("0010")] + "!series_matrix_table_end\n"))


def test_geo_titles_match_a_sheet_or_a_table_of_counts(write):
    assert list(read(write(GEO), {"three": "x", "two": "y", "one": "z"}).y) == ["z", "y", "x"]
    counts = write("gene,two,one,three\na,1,2,3\nb,4,5,6\n", "counts.csv")
    assert list(read(counts, write(GEO), "tissue").y) == ["ileum", "colon", "colon"]


GCT = tabs("""
    #1.2 | ~ | ~
    2 | 4
    Name | Description | a | b | c | d
    p1 | 7157 | 1 | 2 | 3 | 4
    p2 | na | 5 | ~ | 7 | 8
""")


@pytest.mark.parametrize("labels", ["0 0 1 1", "ALL ALL AML AML", "x\tx\ty\ty", "1 1 2 2"])
def test_gct_with_cls(write, labels):
    data = read(write(GCT), write(f"4 2 1\n# ALL AML\n{labels}\n", "labels.cls"))
    assert list(data.y) == ["ALL", "ALL", "AML", "AML"]
    assert (data.samples, data.feature_labels) == (list("abcd"), ["7157", ""])


def test_cls_names_are_taken_as_written_in_any_order(write):
    assert read(write(GCT), write("4 2 1\n#ALL AML\nAML ALL AML ALL", "x.cls")).y[0] == "AML"


@pytest.mark.parametrize(
    ("content", "classes"),
    [
        ("# ALL AML\nx x y y", "ALL AML"),
        ("# ALL AML\n1 1 2 2", "ALL AML"),
        ("# ALL AML\naml aml all all", "aml all"),
        ("AML AML ALL ALL", "AML ALL"),
    ],
)
def test_other_cls_labels(write, content, classes):
    assert list(read(write(GCT), write(f"4 2 1\n{content}\n", "x.cls")).y[1:3]) == classes.split()


def test_cls_numbers_stay_where_genepattern_and_gsea_disagree(write):
    data = read(write(GCT), write("4 2 1\n# ALL AML\n1 1 0 0\n", "x.cls"))
    assert "".join(data.y) == "1100"
    assert "keep their numbers" in " ".join(data.notes)


def test_a_plain_table_for_gsea_with_empty_descriptions(write):
    table = write("NAME,DESCRIPTION,a,b\nf,na,1,2\ng,na,3,4\nh,na,5,6\n")
    data = read(table, write("2 2 1\n# x y\n0 1\n", "x.cls"), samples_in="columns")
    assert (data.samples, data.feature_labels) == (["a", "b"], None)


def test_counts_in_gct_and_cls_are_checked(write):
    with pytest.raises(InputError, match="announces 3 rows"):
        read(write(GCT.replace("2\t4", "3\t4", 1)))
    with pytest.raises(InputError, match=r"4 samples but x\.cls has 3"):
        read(write(GCT), write("3 2 1\n# a b\n0 0 1\n", "x.cls"))


def test_gct_with_numeric_annotations(write):
    text = """
        #1.3
        2 | 2 | 1 | 2
        id | entrez | 10 | 20
        amount | na | 0.5 | -666
        kind | na | 1 | 2
        7 | 100 | 1 | 2
        8 | 200 | 3 | 4
    """
    data = read(write(tabs(text)), target="kind")
    assert (data.X.tolist(), list(data.sheet["amount"])) == ([[1, 3], [2, 4]], ["0.5", ""])


def test_feature_counts(write):
    text = """
        # Program:featureCounts v2.0.1; Command:"featureCounts" "-a" "x.gtf"
        Geneid | Chr | Start | End | Strand | Length | gene_name | x/a.bam | x/b.bam
        E1 | 1;1 | 5;9 | 8;20 | +;+ | 16 | TP53 | 3 | 4
        E2 | 2 | 5 | 8 | - | 4 | MYC | 0 | 1
        E3 | 2 | 15 | 18 | - | 4 | KIT | 7 | 1
    """
    data = read(write(tabs(text)))
    assert (data.samples, data.assay) == (["x/a.bam", "x/b.bam"], "counts")
    assert data.feature_labels == ["TP53", "MYC", "KIT"]


@pytest.mark.parametrize("header", ["", "gene\ta\tb\n"])
def test_htseq(write, header):
    data = read(write(header + "E1\t1\t2\nE2\t3\t4\n__no_feature\t99\t99\n__ambiguous\t9\t9\n"))
    assert (data.X.tolist(), data.assay) == ([[1, 3], [2, 4]], "counts")


MAX_QUANT = tabs("""
    Protein IDs | Gene names | Intensity | Intensity a | Intensity b | LFQ intensity a | LFQ intensity b | Reverse | Potential contaminant | id
    P1 | TP53 | 9 | 4 | 5 | 10 | 0 | ~ | ~ | 0
    P2 | ~ | 9 | 4 | 5 | 1 | 1 | + | ~ | 1
    P3;P4 | MYC | 9 | 4 | 5 | 30 | 40 | ~ | ~ | 2
    P5 | ~ | 9 | 4 | 5 | 1 | 1 | ~ | + | 3
    P6 | KIT | 9 | 4 | 5 | 0 | 60 | ~ | ~ | 4
""")  # noqa: E501


@pytest.mark.parametrize(
    "spelling", [str, lambda text: text.replace(" ", ".").replace("Reverse", "Decoy")]
)
def test_max_quant(write, spelling):
    data = read(write(spelling(MAX_QUANT)))
    assert (data.samples, data.features) == (["a", "b"], ["P1", "P3;P4", "P6"])
    np.testing.assert_array_equal(data.X, [[10, 30, np.nan], [np.nan, 40, 60]])
    assert data.feature_labels == ["TP53", "MYC", "KIT"]
    assert "2 features flagged" in " ".join(data.notes)
    assert "2 zeros" in " ".join(data.notes)


def test_max_quant_families(write):
    assert read(write(MAX_QUANT), quantity="intensity").X[:, 0].tolist() == [4, 5]
    labelled = MAX_QUANT.replace("LFQ intensity ", "Reporter intensity corrected 1 ")
    assert read(write(labelled)).samples == ["1 a", "1 b"]
    sheet = {"LFQ intensity b": "x", "LFQ intensity a": "y"}
    assert list(read(write(MAX_QUANT), sheet).y) == ["y", "x"]


def test_dia_nn(write):
    text = r"""
        Protein.Group | Protein.Names | Genes | N.Sequences | N.Proteotypic.Sequences | D:\a.raw | D:\b.raw
        P1 | A_HUMAN | A | 3 | 2 | 1.5 | ~
        P2 | B_HUMAN | B | 4 | 4 | 0 | 7
    """  # noqa: E501
    data = read(write(tabs(text)))
    np.testing.assert_array_equal(data.X, [[1.5, np.nan], [np.nan, 7]])
    assert (data.feature_labels, data.assay) == (["A", "B"], "intensities")


def test_qiime_table_and_sheet(write):
    table = "# Constructed from biom file\n#OTU ID\t1\t2\ttaxonomy\n55\t1.0\t0.0\tk__B; g__C\n9\t3.0\t4.0\tk__B\n"  # noqa: E501
    sheet = "#SampleID\tsite\n#q2:types\tcategorical\n# a remark\n2\tgut\n1\tskin\n"
    data = read(write(table), write(sheet, "map.txt"), "site")
    assert (data.features, list(data.y), data.assay) == (
        ["55", "9"],
        ["skin", "gut"],
        "composition",
    )
    assert data.feature_labels == ["k__B; g__C", "k__B"]


def test_qiime_bar_plot_export(write):
    data = read(write("index,d__B;p__F,Unassigned;__,site,ph\na,1,2,gut,7.1\nb,3,4,skin,5.5\n"))
    assert (data.X.tolist(), list(data.sheet["ph"])) == ([[1, 2], [3, 4]], ["7.1", "5.5"])


@pytest.mark.parametrize("header", ["#mpa_vJan21\nclade_name\ta\tb", "ID\ta\tb\n#SampleID\tM\tM"])
def test_metaphlan_gives_one_rank(write, header):
    rows = ["UNCLASSIFIED", "k__B", "k__B|g__G", "k__B|g__G|s__G_a", "k__B|g__G|s__G_a|t__1"]
    path = write(header + "".join(f"\n{row}\t{at}\t50.5" for at, row in enumerate(rows)))
    assert (read(path).X.tolist(), read(path).feature_labels) == ([[3], [50.5]], ["G_a"])
    assert read(path, rank="genus").features == ["k__B|g__G"]
    with pytest.raises(InputError, match="'kingdom', 'genus'"):
        read(path, rank="family")


def test_mothur_takes_one_cut_off(write):
    text = """
        label | Group | numOtus | Otu1 | Otu2 | Otu3
        0.03 | 1 | 3 | 1 | 2 | 3
        0.03 | 2 | 3 | 4 | 5 | 6
        0.05 | 1 | 2 | 3 | 3
        0.05 | 2 | 2 | 9 | 6
    """
    assert read(write(tabs(text))).X.tolist() == [[1, 2, 3], [4, 5, 6]]
    assert read(write(tabs(text)), rank="0.05").X.tolist() == [[3, 3], [9, 6]]


def test_microbiome_analyst_layout(write):
    data = read(write("#NAME,a,b,c,d\n#CLASS,x,x,y,y\nt1,1,2,3,4\nt2,5,6,7,8\n"))
    assert (list(data.y), data.features) == (list("xxyy"), ["t1", "t2"])


def test_arff(write):
    text = """% A comment
        @relation 'a study'
        @attribute id string
        @attribute 'gene one' numeric
        @Attribute snp{0,1,2}
        @attribute relapse { 1, 0 }
        @data
        'a, b', 1.5, 2, 1
        % another
        "c", ?, 1, 0, {2}
        {0 d, 1 4}
        e,3,0,0
    """
    data = read(write(text))
    assert (data.samples, data.features) == (["a, b", "c", "d", "e"], ["gene one", "snp"])
    assert list(data.y) == ["1", "0", "1", "0"]
    np.testing.assert_array_equal(data.X, [[1.5, 2], [np.nan, 1], [4, 0], [3, 0]])


def save_workbook(path, merged=(), **sheets):
    book = pytest.importorskip("openpyxl").Workbook()
    for name, rows in sheets.items():
        page = book.create_sheet(name)
        for row in rows:
            page.append(row)
    for cells in merged:
        page.merge_cells(cells)
    book.save(path)
    return path


def test_workbook_with_labels_and_names_inside(study, tmp_path):
    study.X = study.X * 1e-12
    names = [["Name", "Label"], *([name, name.upper()] for name in study.features)]
    values = [["Results"], [], *study.columns()]
    path = save_workbook(
        tmp_path / "a.xlsx", Notes=[["hello"]], Samples=study.sheet(), Data=values, Peak=names
    )
    for data in read(path, target="class"), read(path), read(path, path, "class"):
        np.testing.assert_allclose(data.X, study.X, rtol=1e-14)
        assert (list(data.y), data.feature_labels[0]) == (study.classes, "G0")


def test_workbook_with_two_tables_needs_a_choice(study, tmp_path):
    path = save_workbook(tmp_path / "a.xlsx", raw=study.rows(), scaled=study.labelled())
    with pytest.raises(InputError, match="`worksheet`"):
        read(path)
    study.check(read(path, worksheet="scaled"))


def test_merged_cells_label_all_their_samples(study, tmp_path):
    rows = [["A title"], ["class", "a", None, None, "b"], *study.columns()]
    path = save_workbook(tmp_path / "a.xlsx", ["A1:G1", "B2:D2", "E2:G2"], data=rows)
    assert "".join(read(path, target="class").y) == "aaabbb"


def test_workbook_with_a_far_cell_is_refused(tmp_path):
    openpyxl = pytest.importorskip("openpyxl")
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1000000"] = 1
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match="past the limit"):
        read(tmp_path / "a.xlsx")


@pytest.mark.parametrize("turn", [np.asarray, np.transpose])
def test_mat_and_npz(study, tmp_path, turn):
    arrays = {"X": turn(study.X), "Y": study.classes, "genes": study.features, "ids": study.samples}
    np.savez(tmp_path / "a.npz", **arrays)
    scipy.io.savemat(tmp_path / "a.mat", arrays)
    scipy.io.savemat(tmp_path / "b.mat", {"s": {**arrays, "Y": np.array(study.classes, object)}})
    for name in "a.npz", "a.mat", "b.mat":
        study.check(read(tmp_path / name))


def test_mat_version_7_3(study, tmp_path):
    h5py = pytest.importorskip("h5py")
    with h5py.File(tmp_path / "a.mat", "w", userblock_size=512) as file:
        file["X"], file["Y"] = study.X.T, [[1.0, 2, 1, 2, 2, 1]]
    with (tmp_path / "a.mat").open("r+b") as stream:
        stream.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")
    data = read(tmp_path / "a.mat")
    assert "".join(data.y) == "121221"
    np.testing.assert_array_equal(data.X, study.X)


def test_pickles_are_never_loaded(tmp_path):
    np.savez(tmp_path / "a.npz", X=np.array([[{}]], object))
    with pytest.raises(InputError, match="pickle"):
        read(tmp_path / "a.npz")


def test_float32_arrays_are_not_copied(study, tmp_path):
    X = study.X.astype(np.float32)
    assert np.shares_memory(read(X, study.classes).X, X)
    np.save(tmp_path / "a.npy", X)
    assert not read(tmp_path / "a.npy", study.classes).X.flags.owndata


def test_data_frames_and_parquet(study, tmp_path):
    polars = pytest.importorskip("polars")
    frame = pd.DataFrame(study.X, study.samples, study.features)
    labels = pd.Series(study.classes, study.samples)[::-1]
    before = frame.copy()
    study.check(read(frame, labels))
    study.check(read(frame.T, labels.to_frame("class")))
    study.check(read(frame.assign(dx=labels.astype("category")), target="dx"))
    header, *rows = study.labelled()
    study.check(read(polars.DataFrame(rows, header, orient="row")))
    assert read(frame.astype("float32"), labels).X.dtype == np.float32
    assert frame.equals(before)
    pytest.importorskip("pyarrow")
    frame.T.to_parquet(tmp_path / "a.parquet")
    study.check(read(tmp_path / "a.parquet", labels))


def test_frames_with_default_names(study):
    data = read(pd.DataFrame(study.X), pd.Series(study.classes))
    assert list(data.y) == study.classes
    np.testing.assert_array_equal(data.X, study.X)
    shuffled = pd.DataFrame(study.X).iloc[[3, 0, 1, 5, 4, 2]]
    assert read(shuffled, pd.Series(study.classes)).y[0] == study.classes[3]


def test_anndata(study, tmp_path, monkeypatch):
    anndata = pytest.importorskip("anndata")

    cells = anndata.AnnData(
        scipy.sparse.csr_matrix(study.X), {"class": study.classes}, layers={"raw": study.X + 1}
    )
    cells.obs_names, cells.var_names = study.samples, study.features
    study.check(read(cells))
    cells.write_h5ad(tmp_path / "a.h5ad")
    study.check(read(tmp_path / "a.h5ad"))
    assert read(tmp_path / "a.h5ad", quantity="raw").X[0, 0] == study.X[0, 0] + 1
    monkeypatch.setitem(sys.modules, "anndata", None)
    with pytest.raises(InputError, match=r"hdlss\[hdf5\]"):
        read(tmp_path / "a.h5ad")


def test_maxquant_samples_may_be_named_like_silac_channels(write):
    header = ["Protein IDs", *(f"Intensity {name}" for name in "GHL")]
    assert read(write([header, ["p", 1, 2, 3], ["q", 4, 5, 6]])).samples == ["G", "H", "L"]
    silac = ["Protein IDs", "Ratio H/L", "Intensity L", "Intensity L a", "Intensity H a"]
    assert read(write([silac, ["p", 1, 2, 3, 4], ["q", 5, 6, 7, 8]])).samples == ["L a", "H a"]


def test_maxquant_cut_down_to_gene_names(write):
    data = read(write("Gene names,LFQ intensity a,LFQ intensity b\nTP53,5,0\nMYC,7,8\n"))
    assert (data.samples, data.features) == (["a", "b"], ["TP53", "MYC"])
    np.testing.assert_array_equal(data.X, [[5, 7], [np.nan, 8]])


def test_mothur_lines_that_end_in_a_tab(write):
    rows = [["label", "Group", "numOtus", "a", "b", "c", ""]]
    rows += [["unique", name, 3, 1, 2, 3, ""] for name in "st"]
    rows += [["0.03", name, 2, 4, 5, ""] for name in "st"]
    assert read(write(rows, separator="\t"), rank="0.03").X.tolist() == [[4, 5], [4, 5]]


@pytest.mark.parametrize("mark", "|.")
@pytest.mark.parametrize("turned", [False, True])
def test_metaphlan_turned_respelt_and_below_annotations(write, mark, turned):
    species = [mark.join(["k__B", "p__F", f"s__{name}"]) for name in "xyz"]
    rows = [["clade_name", "a", "b"], *([f"remark{at}", "u", "v"] for at in range(6))]
    rows += [["ldl", 130, 95], ["k__B", 100, 100], [f"k__B{mark}p__F", 100, 100]]
    rows += [[name, 30, 40] for name in species]
    data = read(write([*map(list, zip(*rows, strict=True))] if turned else rows))
    assert (data.samples, data.features) == (["a", "b"], species)
    assert list(data.sheet["ldl"]) == ["130", "95"]


def test_one_metaphlan_profile_can_be_classified(write):
    text = "#mpa_v30\n#SampleID\tMetaphlan_Analysis\n"
    text += "#clade_name\tNCBI_tax_id\trelative_abundance\tadditional_species\n"
    text += "k__B\t2\t100.0\t\nk__B|s__x\t2|7\t60.0\t\nk__B|s__y\t2|8\t40.0\t\n"
    data = read(write(text), expected=Expected(["k__B|s__x", "k__B|s__y"]))
    assert data.X.tolist() == [[60, 40]]


def test_parquet_keeps_a_named_index_of_numbers_as_ids(study, tmp_path):
    frame = pd.DataFrame(study.X, pd.Index([40, 7, 19, 3, 88, 51], name="nr_x"), study.features)
    frame.to_parquet(tmp_path / "a.parquet")
    data = read(tmp_path / "a.parquet")
    assert (data.samples[:2], data.features) == (["40", "7"], study.features)


def test_a_frame_of_truth_values(study):
    study.X = 1.0 * (study.X > 5)
    study.check(read(pd.DataFrame(study.X > 0, study.samples, study.features), study.classes))


def test_a_sparse_matrix_saved_by_scipy(study, tmp_path):
    scipy.sparse.save_npz(tmp_path / "a.npz", scipy.sparse.csr_array(study.X))
    np.testing.assert_array_equal(read(tmp_path / "a.npz").X.toarray(), study.X)


def test_one_new_sample_may_be_a_vector(study, tmp_path):
    scipy.io.savemat(tmp_path / "a.mat", {"X": study.X[:1]})
    np.save(tmp_path / "a.npy", study.X[0])
    for name in "a.mat", "a.npy":
        data = read(tmp_path / name, expected=Expected(study.features))
        np.testing.assert_array_equal(data.X, study.X[:1])


@pytest.mark.parametrize("suffix", ["xls", "ods"])
def test_older_and_open_workbooks(suffix):
    """The stored files have a title above their table, and the classes on a second worksheet."""
    data = read(Path(__file__).with_name("stored") / f"study.{suffix}", target="class")
    assert (data.samples, data.features) == (["007", "12", "s3", "s4"], ["TP53", "MYC", "µg"])
    assert list(data.y) == ["case", "control", "case", "control"]
    np.testing.assert_array_equal(data.X[:2], [[1.5, 5, 9], [2, np.nan, 10]])
