"""The best cut of a column by information gain, where rows weigh 1 and none is missing: the commonest case by far.

It finds what `CutFinder` would. A node's terms are tabled once for all its columns, as integers, which leaves a few
additions for each entry and no branch to guess.
"""

cimport cython
from libc.stdint cimport int64_t, uint64_t

from synth.kernels.criteria cimport Totals
from synth.kernels.cuts cimport Cut
from synth.kernels.memory cimport Pool
from synth.kernels.numerics cimport MERIT_SLACK, WEIGHT_SLACK
from synth.kernels.runs cimport Run, code_at
from synth.kernels.table cimport Column, Entry, Table, first_above

cdef enum:
    MARGIN = 100  # slacks by which a cut must fall short to be passed over, so that no chain of ties is broken
    LANES = 8  # classes whose counts fit in one word, a byte each

cdef uint64_t[LANES] LANE = [1, 1 << 8, 1 << 16, 1 << 24, 1ULL << 32, 1ULL << 40, 1ULL << 48, 1ULL << 56]
cdef double RANGE = 2.0 ** 60
cdef int64_t NO_GAIN = -(1LL << 62)


cdef struct Peak:
    int64_t need  # what the next cut must exceed
    int64_t tie  # added to a winner's gain for that; negative when walking down, so that the lowest cut wins
    int size  # the run's entries before the winner; 0 until there is one
    int least
    int n_valid


cdef GainFinder new_gain_finder(Table table, const int* labels):
    cdef GainFinder finder = GainFinder.__new__(GainFinder)
    cdef int classes = table.n_classes
    finder.pool, finder.labels, finder.n_log_n = Pool(), labels, table.n_log_n
    finder.whole = <int*>finder.pool.take(3 * classes, sizeof(int))
    finder.near, finder.left = finder.whole + classes, finder.whole + 2 * classes
    finder.class_terms = <int64_t*>finder.pool.take(table.n_rows + classes, sizeof(int64_t))
    finder.size_terms = <int64_t*>finder.pool.take(table.n_rows + 1, sizeof(int64_t))
    finder.starts = <int64_t**>finder.pool.take(2 * classes, sizeof(int64_t*))
    finder.cursors = finder.starts + classes
    return finder


cdef inline int64_t term(const double* n_log_n, double per_bit, int part, int whole) noexcept nogil:
    return <int64_t>((n_log_n[part] + n_log_n[whole - part] - n_log_n[whole]) * per_bit)


cdef inline void fill_terms(int64_t* terms, const double* n_log_n, double per_bit, int whole) noexcept nogil:
    cdef int part
    for part in range(whole // 2 + 1):
        terms[part] = terms[whole - part] = term(n_log_n, per_bit, part, whole)


cdef inline void offer(Peak* peak, int size, int64_t gain, bint valid) noexcept nogil:
    # Masks, since a compiler would turn conditions into branches.
    cdef int64_t wins = -<int64_t>(valid & (gain > peak.need))
    peak.n_valid += valid
    peak.size ^= (peak.size ^ size) & wins
    peak.need = gain + peak.tie if wins else peak.need


cdef inline void walk_by_entry(GainFinder finder, bint two_classes, const Run* run, Peak* found) noexcept nogil:
    cdef Peak peak = found[0]
    cdef const Entry* entry = run.first
    cdef const int* labels = finder.labels
    cdef const int64_t* size_terms = finder.size_terms
    cdef const int64_t* zero_terms = finder.starts[0]
    cdef const int64_t* one_terms = finder.starts[1]
    cdef int64_t** cursors = finder.cursors
    cdef int64_t* cursor
    cdef int64_t size, ones = 0, terms = 0, step = run.step, count = run.count
    cdef int label
    if not two_classes:
        for label in range(finder.classes):
            cursors[label] = finder.starts[label]
    for size in range(1, count + 1):
        label = labels[entry.row]
        if two_classes:
            ones += label
            terms = zero_terms[size - ones] + one_terms[ones]
        else:
            cursor = cursors[label]
            cursors[label] = cursor + 1
            terms += cursor[1] - cursor[0]
        if size == count:
            break
        if size >= peak.least:
            offer(&peak, size, terms - size_terms[size], entry.code != entry[step].code)
        entry += step
    offer(&peak, count, terms - size_terms[count], entry.code != run.beyond)
    found[0] = peak


cdef inline void walk_by_value(GainFinder finder, const Run* run, Peak* peak) noexcept nogil:
    """For many entries to a value: only count them, and sum over the classes at each change."""
    cdef const Entry* entry = run.first
    cdef const Entry* end
    cdef const int* labels = finder.labels
    cdef const double* n_log_n = finder.n_log_n
    cdef int* near = finder.near
    cdef int j, code, size = 0, classes = finder.classes, rows = finder.rows
    cdef int64_t step = run.step
    cdef uint64_t packed
    cdef double bits, unsplit = n_log_n[rows]
    for j in range(classes):
        near[j] = 0
        unsplit -= n_log_n[finder.whole[j]]
    while size < run.count:
        code = entry.code
        if classes <= LANES:
            # Adding to memory would wait for the last addition to the same class.
            end, packed = entry + min(run.count - size, 255) * step, 0
            while entry != end and entry.code == code:
                packed += LANE[labels[entry.row]]
                entry += step
            for j in range(classes):
                near[j] += packed & 255
                packed >>= 8
        else:
            end = run.first + run.count * step
            while entry != end and entry.code == code:
                near[labels[entry.row]] += 1
                entry += step
        size = <int>((entry - run.first) * step)
        if size >= peak.least and code_at(run, size) != code:
            bits = unsplit - n_log_n[size] - n_log_n[rows - size]
            for j in range(classes):
                bits += n_log_n[near[j]] + n_log_n[finder.whole[j] - near[j]]
            offer(peak, size, <int64_t>(bits * finder.unit), True)


cdef inline void improve(GainFinder finder, Run* run, Peak* peak, Cut* best) noexcept nogil:
    """Let the run's best cut replace `best`, if it is better."""
    cdef int rows = finder.rows
    if min(run.count, rows - peak.least) < peak.least:
        return
    if run.count > rows - peak.least:
        run.beyond, run.count = code_at(run, rows - peak.least), rows - peak.least
    peak.size, peak.tie = 0, run.step * finder.slack
    cdef int64_t most_values = (code_at(run, run.count - 1) - run.first.code) * run.step + 1
    if most_values * (finder.classes + 12) <= run.count:
        walk_by_value(finder, run, peak)
    else:
        if not finder.is_tabled:
            finder.tabulate()
        # Constant arguments make the compiler write a loop for each case.
        if finder.classes == 2:
            walk_by_entry(finder, True, run, peak)
        else:
            walk_by_entry(finder, False, run, peak)
    finder.work += 2 * run.count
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
        for j in range(self.classes):
            self.whole[j] = self.left[j] = <int>totals.counts[j]
        self.unit = RANGE / self.n_log_n[self.rows]
        self.slack = <int64_t>(MERIT_SLACK * self.rows * self.unit)
        self.is_tabled, self.floor, self.peeled, self.rarest, self.peeled_gain = False, NO_GAIN, 0, -1, 0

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
        """Some cut of the node has this gain, so a lower one need not be found."""
        self.floor = max(self.floor, <int64_t>(gain * self.rows * self.unit) - MARGIN * self.slack)

    cdef bint peel(self, int count) noexcept nogil:
        """Set rows of the rarest classes apart, until that could reach the floor or more than `count` are gone.

        No other choice of as many rows leaves a purer rest, and those set apart are taken to be pure.
        """
        cdef const double* n_log_n = self.n_log_n
        cdef int* left = self.left
        cdef int j, rest
        while self.peeled_gain < self.floor:
            if self.rarest < 0 or left[self.rarest] == 0:
                self.rarest = -1
                for j in range(self.classes):
                    if left[j] and (self.rarest < 0 or left[j] < left[self.rarest]):
                        self.rarest = j
            j, rest = left[self.rarest], self.rows - self.peeled
            self.peeled_gain += (n_log_n[rest] - n_log_n[rest - 1] - n_log_n[j] + n_log_n[j - 1]) * self.unit
            left[self.rarest] -= 1
            self.peeled += 1
            if self.peeled > count:
                return True
        return False

    cdef void find(self, Cut* best, const Column* view, double least) noexcept nogil:
        """The lowest of the best cuts that leave `least` rows on both sides, unless it is below the floor."""
        cdef Peak peak = Peak(self.floor, 0, 0, <int>min(least - WEIGHT_SLACK, self.rows) + 1, 0)
        cdef Run run = Run(view.entries, 1, view.count - 1, view.entries[view.count - 1].code)
        best.low_weight = 0
        if view.count < self.rows:
            run.count, run.beyond = first_above(view.entries, view.count, view.common), view.common
        cdef int below = run.count
        improve(self, &run, &peak, best)
        if view.count < self.rows:
            run = Run(view.entries + view.count - 1, -1, view.count - below, view.common)
            improve(self, &run, &peak, best)
        best.n_valid = peak.n_valid if best.low_weight else 0
