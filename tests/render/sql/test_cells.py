"""A cell is read as the model reads it, whatever its column's type, or else the database raises an error."""

import numpy as np
import pandas as pd
import pytest

from synth import Learner, SynthError, read_table
from tests.render.sql.engines import sql_of

pytestmark = pytest.mark.filterwarnings("ignore::synth.errors.SynthWarning")

MISSING = "missing"


def namer(values, name="x"):
    """A tree that labels each value by its position, and a missing one as such."""
    column = pd.Series(values)
    X = pd.DataFrame({name: pd.concat([column] * 3 + [column.reindex([-1])] * 4, ignore_index=True)})
    y = [*map(str, range(len(column)))] * 3 + [MISSING] * 4
    learner = Learner("tree(criterion=gini, stop=min_rows(n=1), missing_train=own_branch)", keep="*").fit(X, y)
    assert learner.predict(X).tolist() == y
    return learner


def categories(*texts, name="x"):
    return namer(pd.Categorical(texts, categories=texts), name)


def expect(*positions):
    return [MISSING if at is None else str(at) for at in positions]


@pytest.mark.parametrize(
    ("name", "values"),
    [("age", [1.0, 2.0]), ("2019", [1.0, 2019.0]), ("smoker", ["smoker", "not"]), ("a*/b", ["p", "q"])],
)
def test_a_column_that_the_table_lacks_is_an_error(engine, name, values):
    learner = namer(values, name)
    engine.create_column("TEXT", ["3"], name="other")
    engine.assert_error(learner)
    engine.load(pd.DataFrame({name: values}))
    engine.assert_labels(learner, expect(0, 1))


@pytest.mark.parametrize("sentence", ["j48", "logistic", "zero_r"])
def test_the_default_text_is_right_or_a_syntax_error(engine, sentence):
    X = pd.DataFrame({"age": np.arange(8.0)})
    learner = Learner(sentence).fit(X, ["a\\n"] * 5 + ["b"] * 3)
    engine.load(X)
    engine.assert_labels(learner, learner.predict(X))
    if engine.name == "mysql":
        engine.assert_error(learner, "syntax", [None])


@pytest.mark.parametrize("words", [("TRUE", "FALSE"), ("True", "False"), ("1", "0")])
def test_booleans_in_any_spelling_or_type(engine, words):
    learner = categories(*words)
    for kind, cells in [("BOOLEAN", [["TRUE"], ["FALSE"]]), ("INTEGER", [1, 0]), ("TEXT", ["true", "FALSE"])]:
        engine.create_column(kind, [*cells, None])
        engine.assert_labels(learner, expect(0, 1, None))
    if engine.name == "mysql":
        engine.create_column("BIT(1)", [1, 0])
        engine.assert_labels(learner, expect(0, 1))


@pytest.mark.parametrize("words", [("t", "f"), ("Yes", "No")])
def test_words_that_a_loader_made_booleans(engine, words):
    learner = categories(*words)
    engine.create_column("TEXT", [*words, "true"])
    engine.assert_labels(learner, expect(0, 1, None), [engine.name])
    if engine.name in ("postgres", "duckdb"):
        engine.create_column("BOOLEAN", words)
        engine.assert_labels(learner, expect(0, 1), [engine.name])
        engine.assert_error(learner, "--dialect", [None])


def test_booleans_in_a_numeric_column(engine):
    engine.create_column("BOOLEAN", [["FALSE"], ["TRUE"]])
    engine.assert_labels(namer([0.0, 1.0]), expect(0, 1), [engine.name])


@pytest.mark.parametrize("value", [0.1, 0.7, 1234.5677, 16777216.0, 1.2345678e-5])
def test_a_32_bit_float_is_the_decimal_that_it_prints_as(engine, value):
    learner = namer([value * (1 - 1e-10), value, value * (1 + 1e-10)])
    engine.create_column("REAL" if engine.name == "postgres" else "FLOAT", [value])
    engine.assert_labels(learner, expect(1))


@pytest.mark.parametrize("kind", ["INTEGER", "DECIMAL(10, 3)"])
def test_whole_numbers_and_decimals_are_computed_as_doubles(engine, kind):
    X = pd.DataFrame({"x": np.arange(12.0)})
    learner = Learner("naive_bayes").fit(X, np.arange(12) // 6)
    engine.create_column(kind, range(12))
    for dialect in engine.dialects:
        found = engine.select(sql_of(learner, dialect, proba=True)).iloc[:, 1:].astype(float)
        np.testing.assert_allclose(found, learner.predict_proba(X), rtol=1e-9)


def test_numbers_and_markers_held_as_text(engine):
    learner = namer([-5.0, 0.5, 100.0])
    engine.create_column("TEXT", ["-5", " .5 ", "1E2", "", "?", "NA", "NaN", None])
    dialects = [engine.name] if engine.name == "postgres" else None
    engine.assert_labels(learner, expect(0, 1, 2, None, None, None, None, None), dialects)


@pytest.mark.parametrize("text", ["unknown", "12 kg", "1,5", "1.2.3", "2024-01-31"])
def test_other_text_among_numbers_is_an_error(engine, text):
    engine.create_column("TEXT", ["1", text])
    engine.assert_error(namer([1.0, 2.0]))


@pytest.mark.parametrize("other", ["2,5", "2.5"])
def test_after_decimal_commas_a_point_that_may_separate_thousands_is_an_error(engine, tmp_path, other):
    (tmp_path / "d.csv").write_text("x;other;y\n" + f"1,5;{other};few\n58.138;{other};many\n" * 4)
    learner = Learner("tree").fit(*read_table(tmp_path / "d.csv"))
    dialects = [engine.name] if engine.name == "postgres" else None
    for kind, text in [("TEXT", "58.138"), ("VARCHAR(9)", " -1.000\r")]:
        engine.create_column(kind, ["1", text])
        engine.assert_error(learner, "thousands", dialects)
    engine.create_column("TEXT", ["58138", "58138.000", "0.138", "58.13", "1.5e5"])
    engine.assert_labels(learner, ["many", "many", "few", "few", "many"], dialects)
    for kind in ("DOUBLE PRECISION", "REAL", "DECIMAL(9, 3)", "INTEGER"):
        engine.create_column(kind, [["58.138"], 58138])
        engine.assert_labels(learner, ["few", "many"])
    if engine.name != "postgres":
        engine.create_column("BOOLEAN", [["TRUE"]])
        engine.assert_labels(learner, ["few"])


@pytest.mark.parametrize("kind", ["TEXT", "INTEGER"])
def test_a_date_without_dashes_is_not_taken_for_milliseconds(engine, kind):
    engine.create_column(kind, ["20240301"])
    engine.assert_error(namer(pd.to_datetime(["2024-01-31", "2024-03-01"])), "without dashes")


def test_nan_is_missing(engine):
    if engine.name in ("postgres", "duckdb"):
        engine.create_column("DOUBLE PRECISION", [["'NaN'"], 2.0])
    else:
        engine.create_column("TEXT", ["nan", "2"])
    engine.assert_labels(namer([1.0, 2.0]), expect(None, 1))


def test_the_markers_of_training_are_missing(engine, tmp_path):
    (tmp_path / "d.csv").write_text("n,word,y\n" + "1,unk,a\n9,other,b\n-999,UNK,c\nUNK,UNK,c\n" * 4)
    X, y = read_table(tmp_path / "d.csv", missing=["-999", "UNK"])
    number, word = (Learner("tree(missing_train=own_branch)").fit(X[[name]], y) for name in X)
    engine.create_column("DOUBLE PRECISION", [1.0, 9.0, -999.0], name="n")
    engine.assert_labels(number, "abc")
    engine.create_column("TEXT", ["1", "-999.0", "UNK"], name="n")
    engine.assert_labels(number, "acc", [engine.name])
    engine.create_column("TEXT", ["unk", "Unk", "UNK", " UNK", "?"], name="word")
    engine.assert_labels(word, "aaccc")


def test_categories_that_are_numbers(engine):
    learner = categories("01", "2.5", "1e-07", "1234567890123456", "5more")
    engine.create_column("DOUBLE PRECISION", [1.0, 2.5, 1e-7, 1234567890123456.0, 1234567890123457.0, 5.0])
    engine.assert_labels(learner, expect(0, 1, 2, 3, None, None))
    engine.create_column("DECIMAL(6, 2)", [1, 2.5])
    engine.assert_labels(learner, expect(0, 1))
    texts = ["+1.", "25E-1", "5MORE", "1-2", "1.0.0", "--1", "1e", ".", "e1", "-", "", "1 1", "1e+"]
    engine.create_column("TEXT", texts)
    engine.assert_labels(learner, expect(0, 1, 4, *[None] * 10))


def test_long_codes_stay_apart(engine):
    learner = categories("70000000000000001", "070000000000000002")
    engine.create_column("BIGINT", [70000000000000001, 70000000000000002, 70000000000000003])
    engine.assert_labels(learner, expect(0, 1, None))
    engine.create_column("DOUBLE PRECISION", [7e16])
    engine.assert_error(learner, "plain digits")


def test_respelt_categories(engine):
    known = ["Month-to-month", "Straße", "Москва", "café", "cafe", "ΟΔΟΣ", "istanbul", "a", "A", "a ", "b\\n", "서울"]
    texts = [*known, " MONTH-to-Month\t", "\xa0STRASSE\r\n", "москва", "CAFÉ", "CAFE\u0301", "Cafe ", "cafè", "οδος"]
    texts += ["İstanbul", "ISTANBUL", "A ", "á", "B\\N", "b\n", "\u1109\u1165\u110b\u116e\u11af", "month to month"]
    learner = categories(*known)
    expected = learner.predict(pd.DataFrame({"x": texts})).tolist()
    assert expected[len(known) :] == expect(0, 1, 2, 3, 3, 4, None, 5, None, 6, None, None, 10, None, 11, None)
    engine.create_column("TEXT", texts)
    engine.assert_labels(learner, expected)


def test_a_columns_collation_does_not_merge_categories(engine):
    texts = ["a", "A", "á", "a ", "à"]
    kinds = {
        "sqlite": "TEXT COLLATE NOCASE",
        "duckdb": "TEXT COLLATE NOCASE.NOACCENT",
        "postgres": "TEXT COLLATE pg_temp.loose",
        "mysql": "VARCHAR(9) CHARACTER SET latin1 COLLATE latin1_swedish_ci",
    }
    if engine.name == "postgres":
        options = "provider = icu, locale = 'und-u-ks-level1', deterministic = false"
        engine.execute(f"CREATE COLLATION pg_temp.loose ({options})")
    learner = categories(*texts[:4])
    engine.create_column(kinds[engine.name], texts)
    engine.assert_labels(learner, expect(0, 1, 2, 3, None), None if engine.name == "sqlite" else [engine.name])
    if engine.name != "sqlite":
        engine.assert_error(learner, dialects=[None])


@pytest.mark.parametrize("mode", ["ANSI,NO_BACKSLASH_ESCAPES", "TRADITIONAL"])
def test_the_way_that_a_server_reads_strings_does_not_matter(engine, mode):
    texts = ["a\\", "é'", "b"]
    engine.create_column("TEXT", [*texts, "É'"])
    setting, value = {
        "mysql": ("SESSION sql_mode", f"'{mode}'"),
        "postgres": ("standard_conforming_strings", "off" if "," in mode else "on"),
    }.get(engine.name, (None, None))
    if setting:
        engine.execute(f"SET {setting} = {value}")
    engine.assert_labels(categories(*texts), expect(0, 1, 2, 1), [engine.name])
    if setting:
        engine.execute(f"SET {setting} = DEFAULT")


def test_ordered_categories(engine):
    grades = pd.Categorical(["low", "top"], categories=["low", "mid", "high", "top"], ordered=True)
    learner, texts = namer(grades), ["low", "MID", "high ", "top", "other"]
    engine.create_column("TEXT", texts)
    engine.assert_labels(learner, learner.predict(pd.DataFrame({"x": texts})))
    assert learner.predict(pd.DataFrame({"x": texts})).tolist() == expect(0, 0, 1, 1, None)


def around(moment, step):
    """A tree that tells a moment from its two neighbours."""
    return namer([moment - step, moment, moment + step])


MICROSECOND = pd.Timedelta(microseconds=1)


@pytest.mark.parametrize("moment", ["2024-02-29 23:05:07.25", "1899-12-31 00:00:00"])
def test_dates_in_their_own_types_as_text_or_as_milliseconds(engine, moment):
    moment = pd.Timestamp(moment)
    learner, utc = around(moment, MICROSECOND), moment.tz_localize("UTC")
    zoned = [utc.tz_convert(zone).isoformat() for zone in ("+05:30", "-08:00")]
    texts = [str(moment), moment.isoformat() + "Z", *zoned, zoned[0].replace("+05:30", "+0530"), zoned[1][:-3]]
    engine.create_column("TEXT", [*texts, "", None])
    engine.assert_labels(learner, expect(*[1] * len(texts), None, None))
    engine.create_column("DATETIME(6)" if engine.name == "mysql" else "TIMESTAMP", [str(moment)])
    engine.assert_labels(learner, expect(1))
    engine.create_column("BIGINT", [utc.value // 10**6])
    engine.assert_labels(learner, expect(1))
    if engine.name in ("postgres", "duckdb"):
        zone = "Asia/Kolkata" if engine.name == "postgres" else "Etc/GMT-5"  # DuckDB 1.3 drops an offset's seconds
        engine.execute(f"SET TimeZone = '{zone}'")
        engine.create_column("TIMESTAMPTZ", [zoned[1]])
        engine.assert_labels(learner, expect(1))


def test_every_month_has_its_days(engine):
    days = pd.to_datetime(["1900-03-01", "1969-12-31", "2000-02-29", *(f"2023-{month}-28" for month in range(1, 13))])
    learner = namer(days.append([days - pd.Timedelta(hours=1), days + pd.Timedelta(hours=1)]))
    engine.create_column("DATE", days.strftime("%Y-%m-%d"))
    engine.assert_labels(learner, expect(*range(len(days))))


@pytest.mark.parametrize(
    "text", ["31/01/2024", "2023-02-29", "2024-13-01", "0000-00-00", "2024-01-31 1:05 PM", "2024-01-31 10:00 CET"]
)
def test_a_date_in_another_form_is_an_error(engine, text):
    engine.create_column("TEXT", [text])
    engine.assert_error(around(pd.Timestamp("2024-01-31"), MICROSECOND), "is not a date")


@pytest.mark.parametrize(
    ("hours", "texts"),
    [
        (26.5, ["26:30:00", "1 day, 2:30:00", "1 days 02:30:00"]),
        (-26.5, ["-26:30:00", "-2 days +21:30:00", "-1 days -02:30:00"]),
        (48, ["2 days"]),
    ],
)
def test_durations(engine, hours, texts):
    learner = around(pd.Timedelta(hours=hours), MICROSECOND)
    engine.create_column("TEXT", texts)
    engine.assert_labels(learner, expect(*[1] * len(texts)))
    engine.create_column("TIME" if engine.name == "mysql" else "INTERVAL", texts[:1] if hours < 48 else ["48:00:00"])
    engine.assert_labels(learner, expect(1))


def test_times_of_day(engine):
    learner = namer([pd.Timestamp(f"2000-01-01 {text}").time() for text in ("09:04:59", "09:05", "09:05:00.5")])
    engine.create_column("TIME(6)" if engine.name == "mysql" else "TIME", ["09:05", "09:05:00.5"])
    engine.assert_labels(learner, expect(1, 2))


@pytest.mark.parametrize("frequency", ["M", "Q", "Q-JAN", "Y", "W", "D"])
def test_periods_by_name_or_by_any_date_in_them(engine, frequency):
    period = pd.Period("2024-02-14", frequency)
    days = [each.strftime("%Y-%m-%d") for each in (period.start_time, period.end_time, (period + 1).start_time)]
    engine.create_column("TEXT", [str(period), str(period - 1), *days, f"{days[1]} 23:59"])
    engine.assert_labels(around(period, 1), expect(1, 0, 1, 1, 2, 1))


def test_columns_that_differ_only_in_case_need_postgres():
    learner = Learner("j48").fit(pd.DataFrame({"a": [0.0, 0, 1, 1], "A": 0.0}), [0, 0, 1, 1])
    with pytest.raises(SynthError, match="--dialect postgres"):
        sql_of(learner)
    assert '"a"' in sql_of(learner, "postgres")


def test_a_column_named_like_a_value_of_the_query(engine):
    X = pd.DataFrame({"a": [0.0, 0, 1, 1] * 3, "x_a": [0.0, 1] * 6, "text_a": [0.0] * 9 + [1.0] * 3, "_step": 0.0})
    engine.assert_predicts(Learner("logistic").fit(X.assign(_step=range(12)), np.arange(12) % 3), X)


def test_a_nul_character_is_refused():
    with pytest.raises(SynthError, match="NUL"):
        sql_of(Learner("j48").fit(pd.DataFrame({"a\0b": [0, 0, 1, 1]}), [0, 0, 1, 1]))
