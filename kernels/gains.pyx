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
    LIFT = 1 << 30  # more than rounding can take off a gain, so that 0 can stand for no cut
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


cdef struct Tally:
    # A copy of what a walk reads, which the compiler can keep in registers.
    const int* labels
    const int64_t* size_terms
    const int64_t* zero_terms
    const int64_t* one_terms
    int64_t** cursors  # by class, at the term of its rows so far
    int64_t sum  # of those terms; with two classes, the rows of the second


cdef GainFinder new_gain_finder(Table table, const int* labels, bint counts_cuts):
    """Without `counts_cuts`, a cut's `n_valid` says only whether there is one."""
    cdef GainFinder finder = GainFinder.__new__(GainFinder)
    cdef int classes = table.n_classes
    finder.pool, finder.labels, finder.n_log_n = Pool(), labels, table.n_log_n
    finder.counts_cuts = counts_cuts
    finder.gains = <int64_t*>finder.pool.take(table.n_rows + 1, sizeof(int64_t))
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


cdef inline void offer(Peak* peak, int size, int64_t gain) noexcept nogil:
    if gain > peak.need:
        peak.size, peak.need = size, gain + peak.tie


cdef inline Tally open_tally(GainFinder finder, bint two_classes) noexcept nogil:
    cdef int label
    for label in range(0 if two_classes else finder.classes):
        finder.cursors[label] = finder.starts[label]
    return Tally(finder.labels, finder.size_terms, finder.starts[0], finder.starts[1], finder.cursors, 0)


cdef inline int64_t gain_after(Tally* tally, bint two_classes, const Entry* entry, int64_t size) noexcept nogil:
    """Set one more row apart, the `size`th."""
    cdef int label = tally.labels[entry.row]
    if two_classes:
        tally.sum += label
        return tally.zero_terms[size - tally.sum] + tally.one_terms[tally.sum] - tally.size_terms[size]
    cdef int64_t* cursor = tally.cursors[label]
    tally.cursors[label] = cursor + 1
    tally.sum += cursor[1] - cursor[0]
    return tally.sum - tally.size_terms[size]


cdef inline void walk_below_floor(GainFinder finder, bint two_classes, const Run* run, Peak* peak) noexcept nogil:
    """Where few gains are expected to reach the floor, only those need be looked at."""
    cdef Tally tally = open_tally(finder, two_classes)
    cdef const Entry* entry = run.first
    cdef int64_t size, gain, need = peak.need, step = run.step
    for size in range(1, run.count + 1):
        gain = gain_after(&tally, two_classes, entry, size)
        if gain > need and size >= peak.least and entry.code != code_at(run, size):
            offer(peak, size, gain)
            need, peak.n_valid = peak.need, 1
        entry += step


cdef inline void walk_by_entry(GainFinder finder, bint two_classes, const Run* run, Peak* peak) noexcept nogil:
    """Record every gain, with masks where a branch would be a coin toss, and then look for the highest."""
    cdef Tally tally = open_tally(finder, two_classes)
    cdef const Entry* entry = run.first
    cdef int64_t* gains = finder.gains
    cdef int64_t size, gain, is_cut, highest = 0, n_valid = 0, step = run.step, count = run.count
    cdef int64_t least = peak.least
    for size in range(1, least):
        gain_after(&tally, two_classes, entry, size)
        entry += step
    for size in range(least, count):
        is_cut = -<int64_t>(entry.code != entry[step].code)
        gain = gains[size] = (gain_after(&tally, two_classes, entry, size) + LIFT) & is_cut
        highest = max(highest, gain)
        n_valid -= is_cut
        entry += step
    is_cut = -<int64_t>(entry.code != run.beyond)
    gain = gains[count] = (gain_after(&tally, two_classes, entry, count) + LIFT) & is_cut
    highest = max(highest, gain)
    peak.n_valid += n_valid - is_cut
    if highest and highest - LIFT > peak.need:
        size, highest = least if step > 0 else count, max(highest - finder.slack, peak.need + LIFT + 1)
        while gains[size] < highest:
            size += step
        offer(peak, size, gains[size] - LIFT)


cdef inline int count_value(GainFinder finder, const Run* run, int size) noexcept nogil:
    """Count the entries from `size` on that share its code into `near`, and return where they end."""
    cdef const int* labels = finder.labels
    cdef int* near = finder.near
    cdef int64_t step = run.step
    cdef const Entry* entry = run.first + size * step
    cdef int j, end, code = entry.code
    cdef uint64_t packed
    if finder.classes > LANES:
        while size < run.count and entry.code == code:
            near[labels[entry.row]] += 1
            entry += step
            size += 1
        return size
    # Adding to memory would wait for the last addition to the same class.
    while size < run.count and entry.code == code:
        end, packed = min(run.count, size + 255), 0
        while size + 4 <= end and entry[3 * step].code == code:
            for j in range(4):
                packed += LANE[labels[entry[j * step].row]]
            entry += 4 * step
            size += 4
        while size < end and entry.code == code:
            packed += LANE[labels[entry.row]]
            entry += step
            size += 1
        for j in range(finder.classes):
            near[j] += packed & 255
            packed >>= 8
    return size


cdef inline void walk_by_value(GainFinder finder, const Run* run, Peak* peak) noexcept nogil:
    """For many entries to a value: only count them, and sum over the classes at each change."""
    cdef const double* n_log_n = finder.n_log_n
    cdef int* near = finder.near
    cdef int j, size = 0
    cdef double bits
    for j in range(finder.classes):
        near[j] = 0
    while size < run.count:
        size = count_value(finder, run, size)
        if size >= peak.least and code_at(run, size - 1) != code_at(run, size):
            bits = finder.unsplit - n_log_n[size] - n_log_n[finder.rows - size]
            for j in range(finder.classes):
                bits += n_log_n[near[j]] + n_log_n[finder.whole[j] - near[j]]
            offer(peak, size, <int64_t>(bits * finder.unit))
            peak.n_valid += 1


cdef inline void walk(GainFinder finder, bint two_classes, const Run* run, Peak* peak) noexcept nogil:
    if not finder.is_tabled:
        finder.tabulate()
    if finder.floor > NO_GAIN and not finder.counts_cuts:
        walk_below_floor(finder, two_classes, run, peak)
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
    finder.work += run.count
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
