"""What a tree asks of a split criterion that is not built in."""

from synth.kernels.criteria cimport CUSTOM, Tally, Totals, allocate_tally, allocate_totals, sum_branches, sum_totals
from synth.kernels.memory cimport Pool


cdef double ask_judge(const Totals* totals, const Tally* tally) noexcept nogil:
    return (<Judge>totals.judge).merit(totals, tally)


cdef class Judge:
    """It serves one fit."""

    cdef int prepare(self, int rows, int classes) except -1:
        self.pool, self.entered = Pool(), NULL
        self.walker.near = <double*>self.pool.take(classes, sizeof(double))
        self.walker.changed = <int*>self.pool.take(classes + 1, sizeof(int))
        self.walker.is_changed = <unsigned char*>self.pool.take(classes, 1)
        return 0

    cdef void attach(self, Totals* totals) noexcept nogil:
        """Let `merit_of` ask this judge."""
        totals.judge, totals.ask_judge = <void*>self, ask_judge

    cdef void start_walk(self, int classes) noexcept nogil:
        cdef int j
        self.walker.size, self.walker.weight, self.walker.n_changed = 0, 0, 0
        for j in range(classes):
            self.walker.near[j], self.walker.is_changed[j] = 0, False

    cdef double merit(self, const Totals* totals, const Tally* tally) noexcept nogil:
        """Of one split."""
        return 0

    cdef int rate(self, const Sweep* sweep, const Totals* totals) noexcept nogil:
        """Fill the batch with the valid cuts' sizes, weights and merits, and return their number."""
        return 0

    cdef int end_rehearsal(self) except -1 nogil:
        self.rehearsing = False
        return 0

    cdef int check(self) except -1 nogil:
        """Raise what `merit` and `rate` could not."""
        return 0

    def merit_of(self, const double[:, ::1] counts):
        """The merit of one table, with a row for each branch."""
        cdef Totals totals
        cdef Tally tally
        cdef int i, j, branches = counts.shape[0], classes = counts.shape[1]
        self.prepare(0, classes)
        allocate_totals(&totals, CUSTOM, classes, self.pool)
        allocate_tally(&tally, branches, classes, self.pool)
        for i in range(branches):
            for j in range(classes):
                tally.counts[i * classes + j] = counts[i, j]
                totals.counts[j] += counts[i, j]
        sum_totals(&totals)
        sum_branches(&totals, &tally)
        cdef double value = self.merit(&totals, &tally)
        self.check()
        return value
