"""The best cut of a column by information gain, where rows weigh 1 and none is missing: the commonest case by far.

It finds what `CutFinder` would. A node's terms are tabled once for all its columns, as integers, which leaves a few
additions for each entry and no branch to guess.
"""

cimport cython
from libc.stdint cimport int64_t

from synth.kernels.criteria cimport Totals
from synth.kernels.cuts cimport Cut
from synth.kernels.gain_walks cimport (
    BLOCK,
    Peak,
    count_cuts,
    walk_below_floor,
    walk_by_entry,
    walk_by_value,
    walk_one_value,
)
from synth.kernels.memory cimport Pool
from synth.kernels.numerics cimport MERIT_SLACK, WEIGHT_SLACK
from synth.kernels.peeling cimport Peeling
from synth.kernels.runs cimport Run, code_at
from synth.kernels.table cimport Column, Table, first_above

cdef int64_t ROUNDING = 1 << 13  # units by which equal gains may differ
cdef double RANGE = 2.0 ** 60  # units in the largest term
cdef int64_t NO_GAIN = -(1LL << 62)


cdef GainFinder new_gain_finder(Table table, const int* labels, bint counts_cuts):
    """With `counts_cuts`, a gain must exceed the logarithm of `n_valid`. Without, that only says if there is a cut."""
    cdef GainFinder finder = GainFinder.__new__(GainFinder)
    cdef int j, classes = table.n_classes
    finder.pool, finder.labels, finder.n_log_n = Pool(), labels, table.n_log_n
    finder.counts_cuts = counts_cuts
    finder.gains = <int64_t*>finder.pool.take(table.n_rows + 1, sizeof(int64_t))
    finder.whole = <int*>finder.pool.take(3 * classes, sizeof(int))
    finder.near, finder.peeling.left = finder.whole + classes, finder.whole + 2 * classes
    finder.class_terms = <int64_t*>finder.pool.take(table.n_rows + classes, sizeof(int64_t))
    finder.size_terms = <int64_t*>finder.pool.take(table.n_rows + 1, sizeof(int64_t))
    finder.starts = <int64_t**>finder.pool.take(2 * classes, sizeof(int64_t*))
    finder.cursors = finder.starts + classes
    for j in range(LANES):
        finder.lanes[j] = 1ULL << 8 * j
    return finder


cdef inline void fill_terms(int64_t* terms, const double* n_log_n, double unit, int whole) noexcept nogil:
    cdef int part
    for part in range(whole // 2 + 1):
        terms[part] = terms[whole - part] = <int64_t>((n_log_n[part] + n_log_n[whole - part] - n_log_n[whole]) * unit)


cdef inline void walk(GainFinder finder, bint two_classes, const Run* run, Peak* peak) noexcept nogil:
    cdef int n_valid
    if not finder.is_tabled:
        finder.tabulate()
    if run.first.code == code_at(run, run.count - 1):
        walk_one_value(finder, two_classes, run, peak)
    elif finder.floor > NO_GAIN and not finder.counts_cuts:
        walk_below_floor(finder, two_classes, run, peak)
    elif finder.counts_cuts and two_classes and run.count >= 3 * BLOCK:
        # The penalty is a floor too, and one that a column of noise seldom reaches.
        n_valid = peak.n_valid + count_cuts(run, peak.least)
        if n_valid > 1:
            peak.need = max(peak.need, <int64_t>(finder.n_log_n[n_valid] / n_valid * finder.unit))
        walk_below_floor(finder, True, run, peak)
        peak.n_valid = n_valid
    else:
        walk_by_entry(finder, two_classes, run, peak)


cdef inline void improve(GainFinder finder, Run* run, Peak* peak, Cut* best) noexcept nogil:
    """Let the run's best cut replace `best`, if it is better."""
    cdef int rows = finder.rows
    if run.count > rows - peak.least:
        run.beyond, run.count = code_at(run, rows - peak.least), rows - peak.least
    peak.size, peak.tie = 0, run.step * finder.slack
    cdef int64_t most_values = (code_at(run, run.count - 1) - run.first.code) * run.step + 1
    if most_values * (finder.classes + 20) <= run.count:
        walk_by_value(finder, run, peak)
    elif finder.classes == 2:  # constant arguments make the compiler write a loop for each case
        walk(finder, True, run, peak)
    else:
        walk(finder, False, run, peak)
    finder.work += 15 + run.count
    if peak.size:
        best.merit = (peak.need - peak.tie) / (finder.unit * rows)
        best.low, best.high, best.low_weight = code_at(run, peak.size - 1), code_at(run, peak.size), peak.size
        if run.step < 0:
            best.low, best.high, best.low_weight = best.high, best.low, rows - peak.size


@cython.final
cdef class GainFinder:
    cdef void enter(self, const Totals* totals) noexcept nogil:
        """Take up a node of two classes or more."""
        cdef int j
        self.classes, self.rows = totals.classes, <int>totals.weight
        self.unsplit = totals.margin - totals.term
        for j in range(self.classes):
            self.whole[j] = self.peeling.left[j] = <int>totals.counts[j]
        self.unit = RANGE / self.n_log_n[self.rows]
        self.slack = <int64_t>(MERIT_SLACK * self.rows * self.unit)
        self.is_tabled, self.floor, self.floor_bits = False, NO_GAIN, 0
        self.peeling = Peeling(self.n_log_n, self.classes, self.peeling.left, self.rows, -1, 0, 0)

    cdef void tabulate(self) noexcept nogil:
        cdef int64_t* terms = self.class_terms
        cdef int j
        for j in range(self.classes):
            self.starts[j] = terms
            fill_terms(terms, self.n_log_n, self.unit, self.whole[j])
            terms += self.whole[j] + 1
        fill_terms(self.size_terms, self.n_log_n, self.unit, self.rows)
        self.is_tabled = True

    cdef void raise_floor(self, double gain) noexcept nogil:
        """Some cut of the node has this gain, and the first of the best columns wins, so only a higher one matters."""
        self.floor = max(self.floor, <int64_t>(gain * self.rows * self.unit) + ROUNDING)
        self.floor_bits = self.floor / self.unit
        if self.floor_bits >= min(self.unsplit, <double>self.rows):  # two branches tell one bit at most
            self.peeling.peeled = self.rows + 1

    cdef void find(self, Cut* best, const Column* view, double least) noexcept nogil:
        """The lowest of the best cuts that leave `least` rows on both sides, if it is above the floor."""
        cdef Peak peak = Peak(self.floor, 0, 0, <int>min(least - WEIGHT_SLACK, self.rows) + 1, 0)
        cdef Run run = Run(view.entries, 1, view.count - 1, view.entries[view.count - 1].code)
        cdef int above = 0
        best.low_weight = best.n_valid = 0
        if 2 * <int64_t>peak.least > self.rows:
            return
        if view.count < self.rows:
            run.count, run.beyond = first_above(view.entries, view.count, view.common), view.common
            above = view.count - run.count
        while True:
            if run.count >= peak.least:
                improve(self, &run, &peak, best)
            if above == 0:
                break
            run, above = Run(view.entries + view.count - 1, -1, above, view.common), 0
        if best.low_weight:
            best.n_valid = peak.n_valid
