import gzip

import numpy as np
import pandas as pd
import pytest

from synth import read_table
from synth.data.files.tables import read_columns
from synth.errors import SynthError, SynthWarning

CSV = b"colour,size,class\nred,1,a\nblue,2,b\n"
ARFF = b"% note\n@relation r\n@attribute x real\n@attribute class {b,a}\n@data\n1,a\n2,b\n"


@pytest.fixture
def write(tmp_path):
    def write(content):
        (tmp_path / "data.txt").write_bytes(content)
        return tmp_path / "data.txt"

    return write


@pytest.mark.parametrize("content", [CSV, ARFF, gzip.compress(CSV, mtime=0), gzip.compress(ARFF, mtime=0)])
def test_the_content_decides_the_format(write, content):
    X, y, weights = read_table(str(write(content)), return_weights=True)
    assert (list(X.iloc[:, -1]), list(y), weights.tolist()) == ([1, 2], ["a", "b"], [1, 1])


def test_any_column_can_be_the_target(write):
    X, y = read_table(write(CSV), "colour")
    assert (list(X), y.name, list(y)) == (["size", "class"], "colour", ["red", "blue"])


def test_rows_without_a_label_are_left_out(write):
    with pytest.warns(SynthWarning, match="2 of 5 rows without a label in 'class', the first on line 4"):
        X, y = read_table(write(CSV + b"red,3,\nred,4,?\nred,5,a\n"))
    assert X["size"].to_dict() == {0: 1, 1: 2, 2: 5}
    assert y.to_dict() == {0: "a", 1: "b", 2: "a"}


@pytest.mark.parametrize(
    ("content", "target", "message"),
    [
        (CSV, "color", "no column 'color'.*Did you mean 'colour'"),
        (b"x,y\n1,a\n2,a\n", None, "only one class, 'a'"),
        (b"x,y\n1,\n2,?\n", None, "no labels"),
        (b"x,y\n" + b"".join(b"a,%d.5\n" % row for row in range(9)), None, "9 different numbers in 9 rows"),
        (ARFF + b"3,a\n4,a\n", "x", "4 different numbers in 4 rows"),
        (b"x,y\n", None, "no rows"),
        (b"", None, "no rows"),
        (b"x,x,y\n1,2,a\n", None, "columns 1 and 2 have the same name, 'x'"),
        (gzip.compress(CSV, mtime=0)[:-12], None, "truncated"),
        (b"PK\x03\x04\x14\x00\x00\x00" + bytes(range(256)), None, "workbook is truncated"),
        (bytes(range(256)), None, "not text"),
    ],
)
def test_a_refusal_names_the_file_and_the_cause(write, content, target, message):
    with pytest.raises(SynthError, match=rf"data\.txt: .*{message}"):
        read_table(write(content), target)


@pytest.mark.parametrize("name", ["absent.csv", "."])
def test_an_unreadable_path(tmp_path, name):
    with pytest.raises(SynthError, match="cannot read the file"):
        read_table(tmp_path / name)


@pytest.mark.filterwarnings("ignore:.*empty rows")
def test_columns_follow_the_training_schema(write):
    path = write(b"note,size,note,doors,class\ninf,NA,1,02,\n,,,,\nx,2.5,y,4,\n,,,,\n")
    expected = {"doors": pd.Categorical(["02", None, "4"]), "size": [np.nan, np.nan, 2.5]}
    pd.testing.assert_frame_equal(read_columns(path, {"doors": "nominal", "size": "numeric"}), pd.DataFrame(expected))


def test_one_column_of_one_row(write):
    assert read_columns(write(b"size\n3\n"), {"size": "numeric"}).to_dict("list") == {"size": [3]}


def test_a_category_is_the_same_text_in_both_formats(write):
    schema = {"a": "nominal", "b": "nominal"}
    from_csv = read_columns(write(b'a,b\n"x, y",01\n" z",1.0\n'), schema)
    header = b"@relation r\n@attribute a {'x, y'}\n@attribute b real\n@attribute c real\n@data\n"
    from_arff = read_columns(write(header + b"'x, y',01,junk\n' z',1.0,?\n"), schema)
    assert from_csv.to_dict("list") == from_arff.to_dict("list") == {"a": ["x, y", " z"], "b": ["01", "1.0"]}


@pytest.mark.parametrize(
    ("content", "schema", "message"),
    [
        (CSV, {"color": "nominal"}, "needs the column 'color'.*'colour'"),
        (CSV, {"colour": "numeric"}, "line 2, column 'colour': 'red' is not a number"),
        (ARFF, {"class": "numeric"}, "line 6, column 'class': 'a' is not a number"),
    ],
)
def test_columns_that_do_not_fit_the_schema(write, content, schema, message):
    with pytest.raises(SynthError, match=message):
        read_columns(write(content), schema)


def test_word_counts_are_sparse(data_dir):
    X, y = read_table(data_dir / "oh0.wc.arff.gz")
    assert (X.shape, y.nunique()) == ((1003, 3182), 10)
    assert set(X.dtypes) == {pd.SparseDtype(float, 0.0)}


@pytest.mark.parametrize("name", ["credit-g", "labor", "car", "glass"])
def test_a_real_set_reads_the_same_as_csv(data_dir, tmp_path, name):
    X, y = read_table(data_dir / f"{name}.arff.gz")
    X.join(y).to_csv(tmp_path / "copy.csv", sep=";", decimal=",", index=False)
    X_again, y_again = read_table(tmp_path / "copy.csv")
    pd.testing.assert_frame_equal(X_again.join(y_again).astype(object), X.join(y).astype(object))
