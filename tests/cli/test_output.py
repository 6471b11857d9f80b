import csv
import io
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest

from synth import Learner, save_model
from synth.models import TreeModel
from tests.render import cases


def test_exports_predict_as_the_command_does(synth):
    synth("fit", "j48", "wine.csv", "--out", "model.json")
    wine = pd.read_csv("wine.csv")
    predicted = pd.read_csv(
        io.StringIO(synth("predict", "model.json", "wine.csv", "--proba", "--explain").out), dtype=str
    )
    assert (predicted.columns[0], predicted.columns[-1], predicted.shape[1]) == ("prediction", "explanation", 5)
    assert all(f" THEN {label} (" in text for label, text in predicted[["prediction", "explanation"]].to_numpy())
    predict = cases.load_python(synth("show", "model.json", "--as", "python").out)["predict"]
    with Path("wine.csv").open() as file:
        assert list(map(predict, csv.DictReader(file))) == predicted["prediction"].tolist()
    assert cases.run_sql(synth("show", "model.json", "--as", "sql").out, wine) == predicted["prediction"].tolist()


def test_an_output_that_a_model_lacks_is_one_message(synth):
    synth("fit", "pipeline(then=j48)", "wine.csv", "--out", "model.json")
    printed = synth("show", "model.json", "--as", "sql", code=2)
    assert "has no SQL" in printed.err and not printed.out


@pytest.mark.parametrize("dialect", [[], ["--dialect", "sqlite"]])
def test_sql_has_the_columns_of_predict_for_the_files_own_cells(synth, dialect):
    header = "@relation r\n@attribute day date yyyy-MM-dd\n@attribute n real\n@attribute y {z, a}\n@data\n"
    rows = [("2020-01-01", "-999", "a"), ("2021-06-01", "2", "z"), ("2020-09-01", "5", "z"), ("2021-01-01", "1", "a")]
    Path("data.arff").write_text(header + "".join(",".join(row) + "\n" for row in rows * 3))
    synth("fit", "logistic", "data.arff", "--missing", "-999", "--out", "model.json")
    printed = synth("show", "model.json", "--as", "sql", "--proba", *dialect)
    with closing(sqlite3.connect(":memory:")) as database:
        pd.DataFrame(rows * 3, columns=["day", "n", "y"]).to_sql("t", database)
        found = pd.read_sql(f"SELECT {printed.out} FROM t", database)
    predicted = pd.read_csv(io.StringIO(synth("predict", "model.json", "data.arff", "--proba").out))
    pd.testing.assert_frame_equal(found, predicted)
    assert not printed.err


@pytest.mark.parametrize("option", [["--proba"], ["--dialect", "mysql"]])
def test_the_options_of_sql_need_sql(synth, option):
    synth("fit", "j48", "wine.csv", "--out", "model.json")
    assert f"{option[0]} needs --as sql" in synth("show", "model.json", *option, code=2).err


@pytest.fixture
def awkward(synth):
    labels = ["a\r=1", "b;=1", "\t=1", "\x1b]0;title\x07\x9b2J"]
    X = pd.DataFrame({"=x\x1b[2J": range(8)})
    save_model(Learner("tree").fit(X, sorted(labels * 2)), "model.json")
    X.to_csv("data.csv", index=False)
    return sorted(labels * 2)


@pytest.mark.parametrize("separator", ",;\t")
def test_no_cell_is_a_formula_however_a_spreadsheet_splits_the_file(synth, awkward, separator):
    synth("predict", "model.json", "data.csv", "--out", "out.csv")
    with Path("out.csv").open(newline="", encoding="utf-8") as file:
        cells = [cell for row in csv.reader(file, delimiter=separator) for cell in row]
    assert cells == ["prediction", *(f"'{label}" if label == "\t=1" else label for label in awkward)]


@pytest.mark.parametrize("form", ["text", "dot", "python", "sql", None])
def test_a_terminal_gets_no_control_character(synth, awkward, monkeypatch, form):
    command = ["show", "model.json", "--as", form] if form else ["predict", "model.json", "data.csv", "--proba"]
    assert ("\x1b" in synth(*command).out) == (form in ("sql", None))
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    printed = synth(*command)
    assert "title" in printed.out and (printed.out + printed.err).replace("\n", "").replace("\t", "").isprintable()


def test_the_model_is_run_once_for_every_column_and_its_classes_need_not_be_sorted(synth, monkeypatch):
    X = pd.DataFrame({"x": [0, 0, 0, 1, 1, 1, 2, 2]})
    learner = Learner("tree").fit(X, pd.Series(pd.Categorical([*"bbaccaab"], categories=[*"bca"])))
    save_model(learner, "model.json")
    X.to_csv("data.csv", index=False)
    labels, shares = learner.predict(X).tolist(), learner.predict_proba(X).tolist()
    calls, probabilities = [], TreeModel.probabilities
    monkeypatch.setattr(TreeModel, "probabilities", lambda *given: calls.append(1) or probabilities(*given))
    _, *rows = csv.reader(synth("predict", "model.json", "data.csv", "--proba", "--explain").out.splitlines())
    assert [row[0] for row in rows] == labels and [list(map(float, row[1:4])) for row in rows] == shares
    assert all(f" THEN {row[0]} (" in row[4] for row in rows) and len(calls) == 1


@pytest.mark.parametrize(("left_out", "warned"), [("sum", "day first"), ("date", "decimal commas")])
def test_an_export_warns_of_the_notation_that_it_cannot_read_in_its_own_columns(synth, left_out, warned):
    Path("d.csv").write_text("sum;date;y\n" + "1,5;31/01/2024;a\n2,5;01/03/2024;b\n" * 4)
    synth("fit", "tree", "d.csv", "--ignore", left_out, "--out", "model.json")
    for form in ("sql", "python"):
        (line,) = synth("show", "model.json", "--as", form).err.splitlines()
        assert warned in line
    assert not synth("show", "model.json").err


@pytest.mark.parametrize(("mark", "other"), [(";", "2.5"), (",", "7"), (",", "2.5")])
def test_a_column_that_had_decimal_commas_is_not_guessed_to_have_points(synth, mark, other):
    def write(*rows):
        Path("d.csv").write_text("".join(f"{mark.join(row)}\n" for row in [("x", "other", "y"), *rows]))

    write(*[('"1,5"', other, "few"), ("58.138", other, "many")] * 4)
    synth("fit", "tree", "d.csv", "--out", "model.json")
    write(("58.138", other, "many"))
    assert "may be 58.138 or 58138" in synth("predict", "model.json", "d.csv", code=2).err
    for settling, label in [('"1,5"', "many"), ("1.5", "few")]:
        write(("58.138", other, label), (settling, other, "few"))
        assert synth("predict", "model.json", "d.csv").out.split()[1:] == [label, "few"]
