"""Real databases, each with one table `t` that a test fills and queries.

PostgreSQL and MySQL are reached through the sockets that SYNTH_POSTGRES_SOCKET and SYNTH_MYSQL_SOCKET name, which
`.ci/databases` sets. Without the variable the server's tests are skipped. With it, a server that is absent fails them.
"""

import os
import sqlite3

import duckdb
import numpy as np
import pandas as pd
import pg8000.dbapi
import pymysql
import pytest

from synth.render.sql import write_sql

NAMES = ["sqlite", "postgres", "duckdb", "mysql"]
DatabaseError = (sqlite3.Error, duckdb.Error, pg8000.dbapi.DatabaseError, pymysql.MySQLError)


def sql_of(learner, dialect=None, proba=False):
    classes = range(len(learner._schema.classes)) if proba else ()
    return write_sql(learner._model, learner._schema, dialect, classes)


def _socket(variable):
    if not os.environ.get(variable):
        pytest.skip(f"{variable} names no server's socket")
    return os.environ[variable]


def _connect(name):
    if name == "sqlite":
        return sqlite3.connect(":memory:")
    if name == "duckdb":
        return duckdb.connect(config={"threads": 1})
    if name == "postgres":
        connection = pg8000.dbapi.connect("postgres", unix_sock=_socket("SYNTH_POSTGRES_SOCKET"))
        connection.autocommit = True
        connection.cursor().execute("SET jit = off")
        return connection
    connection = pymysql.connect(user="root", unix_socket=_socket("SYNTH_MYSQL_SOCKET"), autocommit=True)
    connection.query("CREATE DATABASE IF NOT EXISTS synth_test CHARACTER SET utf8mb4")
    connection.select_db("synth_test")
    return connection


class Engine:
    def __init__(self, name):
        self.name, self._connection = name, _connect(name)
        self._cursor = self._connection.cursor()

    def close(self):
        self._connection.close()

    @property
    def dialects(self):
        """Those whose text this engine reads."""
        return [self.name] if self.name == "mysql" else [self.name, None]

    def execute(self, statement):
        self._cursor.execute(statement)

    def create(self, types, rows):
        """`types` has each column's type by name. A row has values for the driver, or SQL in a list of one."""
        mark = "`" if self.name == "mysql" else '"'
        columns = [f"{mark}{name.replace(mark, 2 * mark)}{mark} {kind}" for name, kind in types.items()]
        self.execute("DROP TABLE IF EXISTS t")
        self.execute(f"CREATE TEMPORARY TABLE t (row_key INTEGER, {', '.join(columns)})")
        placeholder = "?" if self.name in ("sqlite", "duckdb") else "%s"
        values = [
            f"({at}, {', '.join(cell[0] if isinstance(cell, list) else placeholder for cell in row)})"
            for at, row in enumerate(rows)
        ]
        parameters = [cell for row in rows for cell in row if not isinstance(cell, list)]
        self._cursor.execute(f"INSERT INTO t VALUES {', '.join(values)}", parameters)

    def create_column(self, kind, cells, name="x"):
        self.create({name: kind}, [[cell] for cell in cells])

    def load(self, X):
        is_number = X.dtypes.map(pd.api.types.is_numeric_dtype)
        types = {name: "DOUBLE PRECISION" if is_number[name] else "TEXT" for name in X}
        self.create(types, X.astype(object).where(X.notna(), None).to_numpy().tolist())

    def select(self, select_list):
        self.execute(f"SELECT {select_list} FROM t ORDER BY row_key")
        rows = list(map(list, self._cursor.fetchall()))
        return pd.DataFrame(rows, columns=[column[0] for column in self._cursor.description], dtype=object)

    def labels(self, expression):
        return self.select(expression).iloc[:, 0].tolist()

    def assert_labels(self, learner, expected, dialects=None):
        for dialect in dialects or self.dialects:
            found = self.labels(sql_of(learner, dialect))
            assert found == list(expected), (dialect, found)

    def assert_error(self, learner, match=None, dialects=None):
        for dialect in dialects or self.dialects:
            with pytest.raises(DatabaseError, match=match):
                self.labels(sql_of(learner, dialect))

    def assert_predicts(self, learner, X, dialects=None, proba=True):
        """Only where two classes tie to within rounding may the other be chosen."""
        self.load(X)
        classes, shares = list(learner._schema.classes), learner._predictions(X).shares
        for dialect in dialects or self.dialects:
            found = self.select(sql_of(learner, dialect, proba)).to_numpy()
            values = learner._model.decision_values(shares)
            chosen = values[np.arange(len(X)), list(map(classes.index, found[:, 0]))]
            assert (values.max(axis=1) - chosen < 1e-9).all(), (dialect, learner.algorithm_)
            if proba:
                message = f"{dialect}: {learner.algorithm_}"
                np.testing.assert_allclose(found[:, 1:].astype(float), shares, rtol=0, atol=1e-8, err_msg=message)
