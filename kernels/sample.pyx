"""A view of a table: the rows, weights and columns that one fit may learn from."""

cimport cython
from libc.stdint cimport uint64_t
from libc.string cimport memset

from synth.kernels.buffers cimport doubles, ints
from synth.kernels.memory cimport Pool
from synth.kernels.numerics cimport shuffle
from synth.kernels.table cimport Table

import itertools

import numpy as np

cdef object keys = itertools.count()


cdef object aligned(array):
    """An array that lies in a network's buffer may start at any byte."""
    return array if array.flags.aligned else array.copy()


@cython.final
cdef class Sample:
    """Never changed once made. `key` is unique to it, for caches that must not keep it alive."""

    def __init__(self, Table table, rows, weights, columns=None):
        """Rows are distinct, weights are positive, and columns rise."""
        self.table = table
        self.key = next(keys)
        self.rows = rows = aligned(rows)
        self.weights = weights = aligned(weights)
        self.columns = np.arange(table.n_columns, dtype=np.intc) if columns is None else aligned(columns)
        if len(rows) != len(weights):
            raise ValueError("rows and weights differ in length")
        self.n_columns, self.column_list = len(self.columns), ints(self.columns)
        self.members.count, self.members.rows, self.members.weights = len(rows), ints(rows), doubles(weights)
        self.members.unit = True
        cdef int i
        for i in range(self.members.count):
            self.members.unit &= self.members.weights[i] == 1

    @property
    def nbytes(self):
        return self.rows.nbytes + self.weights.nbytes + self.columns.nbytes

    @property
    def labels(self):
        labels = np.empty(self.members.count, dtype=np.intc)
        cdef int* view = ints(labels)
        cdef int i
        for i in range(self.members.count):
            view[i] = self.table.labels[self.members.rows[i]]
        return labels

    @property
    def is_pure(self):
        """Whether its rows are all of one class."""
        cdef int i
        for i in range(1, self.members.count):
            if self.table.labels[self.members.rows[i]] != self.table.labels[self.members.rows[0]]:
                return False
        return True

    @property
    def total_weight(self):
        return float(self.members.count if self.members.unit else self.weights.sum())

    def subset(self, chosen):
        """The rows that a mask or an array of positions picks."""
        return Sample(self.table, self.rows[chosen], self.weights[chosen], self.columns)

    def hold_out(self, double share, uint64_t seed):
        """Split at random, class by class, into the rows kept and the share held out."""
        held = np.empty(self.members.count, dtype=np.bool_)
        cdef unsigned char[::1] marks = held.view(np.uint8)
        mark_held_out(&self.members, self.table, share, &seed, &marks[0], Pool())
        return self.subset(~held), self.subset(held)


cdef int allocate_rows(Rows* rows, int capacity, Pool pool) except -1 nogil:
    rows.count = 0
    rows.weights = <double*>pool.take(capacity, sizeof(double) + sizeof(int))
    rows.rows = <int*>(rows.weights + capacity)
    return 0


cdef void release_rows(Rows* rows, Pool pool) noexcept nogil:
    pool.give_back(rows.weights)
    rows.weights = NULL


cdef void count_classes(const Rows* rows, Table table, double* counts) noexcept nogil:
    cdef const int* labels = table.labels
    cdef int i
    memset(counts, 0, table.n_classes * sizeof(double))
    for i in range(rows.count):
        counts[labels[rows.rows[i]]] += rows.weights[i]


cdef int mark_held_out(
    const Rows* rows, Table table, double share, uint64_t* seed, unsigned char* held, Pool pool
) except -1 nogil:
    """Mark a share of each class, by position. Rounding carries over, and every class keeps a row."""
    cdef int* order = <int*>pool.take(rows.count + table.n_classes, sizeof(int))
    cdef int* quota = order + rows.count
    cdef int i, label, size
    cdef double owed = 0
    memset(quota, 0, table.n_classes * sizeof(int))
    for i in range(rows.count):
        order[i] = i
        quota[table.labels[rows.rows[i]]] += 1
    for label in range(table.n_classes):
        size = quota[label]
        owed += share * size
        quota[label] = max(0, min(<int>(owed + 0.5), size - 1))
        owed -= quota[label]
    shuffle(seed, order, rows.count)
    for i in range(rows.count):
        label = table.labels[rows.rows[order[i]]]
        held[order[i]] = quota[label] > 0
        quota[label] -= 1
    pool.give_back(order)
    return 0
