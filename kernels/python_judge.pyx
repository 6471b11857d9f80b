"""A split criterion that is a Python function of many tables of counts.

A call costs as much as a thousand cuts, so a node's cuts are met twice: once to gather their tables, and once more
to hand their merits out.
"""

cimport cython
from libc.string cimport memcpy

from synth.kernels.criteria cimport Tally, Totals
from synth.kernels.judge cimport Judge, Sweep, next_cut
from synth.kernels.numerics cimport NO_WEIGHT

import numpy as np

cdef int BATCH_CELLS = 1 << 15
cdef int CALL_WORK = 30_000, CELL_WORK = 15


@cython.final
cdef class PythonJudge(Judge):
    cdef object function
    cdef object error
    cdef bint failed
    cdef double[:, :, ::1] tables
    cdef int n_tables
    cdef list answers
    cdef const double[::1] merits
    cdef Py_ssize_t n_handed_out

    def __init__(self, function):
        """The function takes weights by split, branch and class, and gives each split's merit."""
        self.function, self.answers, self.keeps_classes, self.rehearses = function, [], True, True

    cdef int prepare(self, int rows, int classes) except -1:
        self.tables = np.empty((BATCH_CELLS // (2 * classes) + 1, 2, classes))
        return Judge.prepare(self, rows, classes)

    cdef double merit(self, const Totals* totals, const Tally* tally) noexcept nogil:
        cdef double merit = 0
        if not self.failed:
            with gil:
                try:
                    merit = self.function(table_of(totals, tally))[0]
                except BaseException as error:
                    self.failed, self.error = True, error
        self.work += CALL_WORK + CELL_WORK * tally.branches * totals.classes
        return merit

    cdef int rate(self, const Sweep* sweep, const Totals* totals) noexcept nogil:
        cdef int count = 0
        self.start_walk(totals.classes)
        while next_cut(&self.walker, sweep, totals):
            if self.rehearsing:
                self.gather(totals, sweep.run.step < 0)
                continue
            sweep.batch[count].size, sweep.batch[count].weight = self.walker.size, self.walker.weight
            sweep.batch[count].merit = self.merits[self.n_handed_out]
            self.n_handed_out += 1
            count += 1
        self.work += 4 * sweep.run.count + totals.classes
        return count

    cdef void gather(self, const Totals* totals, bint descending) noexcept nogil:
        """The branch of the lower values comes first."""
        cdef double* near = &self.tables[self.n_tables, descending, 0]
        cdef double* far = &self.tables[self.n_tables, not descending, 0]
        cdef int j
        for j in range(totals.classes):
            near[j], far[j] = self.walker.near[j], totals.counts[j] - self.walker.near[j]
            far[j] = far[j] if far[j] > NO_WEIGHT else 0
        self.n_tables += 1
        if self.n_tables == self.tables.shape[0]:
            self.ask()

    cdef void ask(self) noexcept nogil:
        if self.n_tables and not self.failed:
            with gil:
                try:
                    self.answers.append(self.function(np.array(self.tables[:self.n_tables])))
                except BaseException as error:
                    self.failed, self.error = True, error
            self.work += CALL_WORK + CELL_WORK * 2 * self.n_tables * self.tables.shape[2]
        self.n_tables = 0

    cdef int end_rehearsal(self) except -1 nogil:
        self.ask()
        self.check()
        with gil:
            self.merits = np.concatenate([np.empty(0), *self.answers])
            self.answers.clear()
        self.rehearsing, self.n_handed_out = False, 0
        return 0

    cdef int check(self) except -1 nogil:
        if self.failed:
            with gil:
                raise self.error
        return 0


cdef object table_of(const Totals* totals, const Tally* tally):
    """A batch of one table, without its empty branches."""
    table = np.empty((1, tally.branches, totals.classes))
    cdef double[:, :, ::1] cells = table
    cdef int i, kept = 0
    for i in range(tally.branches):
        if tally.weights[i] > 0:
            memcpy(&cells[0, kept, 0], tally.counts + <size_t>i * totals.classes, totals.classes * sizeof(double))
            kept += 1
    return table[:, :kept]
