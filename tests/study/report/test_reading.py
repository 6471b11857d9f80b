import pytest

from synth.errors import SynthError
from synth.study.report.pairing import pair_up
from synth.study.report.reading import read_results

SCORES = {"a": {"iris": 0.9, "wine": 0.75}, "b": {"iris": 0.8, "wine": 0.625}}
WIDE = "dataset,a,b\niris,0.9,0.8\nwine,0.75,0.625\n"
LONG = "iris,a,0.9\niris,b,0.8\nwine,a,0.75\nwine,b,0.625\n"


@pytest.fixture
def read(tmp_path):
    def run(content, *arguments, **options):
        (path := tmp_path / "scores.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
        return pair_up(read_results(path, *arguments, **options))

    return run


def scores_of(paired):
    (table,) = paired.scores.values()
    return table.round(9).to_dict()


@pytest.mark.parametrize(
    "content",
    [
        WIDE,
        WIDE.replace("dataset", ""),
        WIDE.replace("dataset", "Benchmark").replace(",", "\t").encode("utf-16"),
        "\ufeffOur results;;\r\n;;\r\nData set;a;b\r\niris;0,9;0,8\r\nwine;0,75;0,625\r\n",
        "dataset,a,b\niris,90%,80%\nwine,75%,62.5%\n",
        "a,b,name\n0.9,0.8,iris\n0.75,0.625,wine\n",
        "Method,iris,wine\na,0.9,0.75\nb,0.8,0.625\n",
        "dataset,fold,a,b\niris,0,1,0.8\niris,1,0.8,0.8\nwine,0,0.75,0.625\n",
        "dataset,method,score\n" + LONG,
        "dataset_name,Classifier,AUC\n" + LONG,
        "dataset,method,gmean,seconds\n" + LONG.replace("\n", ",3\n"),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(read, content):
    paired = read(content)
    assert scores_of(paired) == SCORES
    assert not paired.cautions


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (WIDE + "Average,0.825,0.7125\nMean rank,1,2\n", "'Average', which is a summary; 'Mean rank'"),
        (",dataset,a,b\n0,iris,0.9,0.8\n1,wine,0.75,0.625\n", "the column 'column 1'"),
        ("dataset,field,a,b\niris,botany,0.9,0.8\nwine,food,0.75,0.625\n", "the column 'field'"),
        ("dataset,a,b,c\niris,0.9,0.8,\nwine,0.75,0.625,NA\n", "no score at all: c"),
        (WIDE + "glass,0.1,-\n", "1 of 3 data sets, for every method, because some have no score there: glass"),
        (WIDE + "glass,,\n", "there: glass"),
    ],
)
def test_what_is_left_out_is_named(read, content, said):
    paired = read(content)
    assert scores_of(paired) == SCORES
    assert said in paired.cautions[0]


def test_names_that_look_like_something_else_stay_names(read):
    scores = scores_of(read("id,model,'=b,NA\n031,0.5,0.25,1\n31,0.75,0.5,0\n"))
    assert scores == {"model": {"031": 0.5, "31": 0.75}, "=b": {"031": 0.25, "31": 0.5}, "NA": {"031": 1, "31": 0}}


def test_choosing_methods_brings_back_the_data_sets_that_others_lack(read):
    content = 'dataset,a,"f(x, y)",c\niris,1,2,3\nwine,4,5,\n'
    assert list(scores_of(read(content))["a"]) == ["iris"]
    assert scores_of(read(content, None, ["f(x, y)"])) == {"f(x, y)": {"iris": 2, "wine": 5}}
    assert list(scores_of(read(content, None, ["a, C"]))) == ["a", "c"]


@pytest.mark.parametrize(("lower_is_better", "expected"), [(False, [5 / 3, 4 / 3]), (True, [2, 1])])
def test_gaps_are_also_ranked_last(read, lower_is_better, expected):
    paired = read("dataset,a,b\nx,0,-1\ny,,-5\nz,,7\n", lower_is_better=lower_is_better)
    assert next(iter(paired.gaps_last.values())).tolist() == pytest.approx(expected)


def test_a_row_without_a_limit_counts_at_each(read):
    paired = read("dataset,method,time_limit,score\nx,a,10,0.9\nx,a,2,0.5\nx,b,,0.7\n")
    assert [(limit, *table.loc["x"]) for limit, table in paired.scores.items()] == [(2, 0.5, 0.7), (10, 0.9, 0.7)]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("dataset,a,b\n", {}, "no rows below the header"),
        ("iris,0.9,0.8\nwine,0.75,0.625\n", {}, "first row holds scores"),
        ("a,b\n0.9,0.8\n0.75,0.625\n", {}, "'a', holds scores"),
        (WIDE + "glass,0.5,oops\n", {}, "line 4, column 'b': 'oops' is not a number, but it must be"),
        (WIDE + "glass,0.5,inf\n", {}, "line 4, column 'b': 'inf' is infinite"),
        (WIDE + "iris,0.5,0.5\n", {}, "lines 2 and 4 both score the method 'a' on the data set 'iris'"),
        (WIDE + ",0.5,0.5\n", {}, "line 4 names no data set"),
        (WIDE.replace(",b", ",a"), {}, "same name"),
        ("dataset,a\niris,0.9 ± 0.1\n", {}, "plain numbers"),
        ("dataset,a,b\niris,1,\nwine,,1\n", {}, "No data set has a score from every method"),
        ("dataset,method,auc,seconds\n" + LONG.replace("\n", ",3\n"), {}, "--measure: auc, seconds"),
        ("dataset,method,score\n" + LONG, {"measure": "scor"}, "Did you mean 'score'"),
        (WIDE, {"methods": ["a,z"]}, "no method 'z'"),
    ],
)
def test_a_mistake_names_its_cause(read, content, options, message):
    with pytest.raises(SynthError, match=message):
        read(content, **options)
