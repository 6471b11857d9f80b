# The walks of `GainFinder` along a run. They find the same cut, and each is the fastest on some shape of data.
# This header has no module.

from libc.stdint cimport int64_t, uint64_t

from synth.kernels.gains cimport LANES, GainFinder
from synth.kernels.runs cimport Run, code_at
from synth.kernels.table cimport Entry


cdef enum:
    LIFT = 1 << 30  # more than rounding can take off a gain, so that 0 can stand for no cut
    BLOCK = 12  # entries


cdef struct Peak:
    int64_t need  # what the next cut must exceed
    int64_t tie  # added to a winner's gain for that; negative when walking down, so that the lowest cut wins
    int size  # the run's entries before the winner; 0 until there is one
    int least
    int n_valid


cdef struct Walker:
    # A copy of what a walk reads, which the compiler can keep in registers.
    const int* labels
    const int64_t* size_terms
    const int64_t* zero_terms
    const int64_t* one_terms
    int64_t** cursors  # by class, at the term of its rows so far
    int64_t sum  # of those terms; with two classes, the rows of the second


cdef inline void offer(Peak* peak, int size, int64_t gain) noexcept nogil:
    if gain > peak.need:
        peak.size, peak.need = size, gain + peak.tie


cdef inline Walker new_walker(GainFinder finder, bint two_classes) noexcept nogil:
    cdef int label
    for label in range(0 if two_classes else finder.classes):
        finder.cursors[label] = finder.starts[label]
    return Walker(finder.labels, finder.size_terms, finder.starts[0], finder.starts[1], finder.cursors, 0)


cdef inline int64_t gain_after(Walker* walker, bint two_classes, const Entry* entry, int64_t size) noexcept nogil:
    """Set one more row apart, the `size`th."""
    cdef int label = walker.labels[entry.row]
    if two_classes:
        walker.sum += label
        return walker.zero_terms[size - walker.sum] + walker.one_terms[walker.sum] - walker.size_terms[size]
    cdef int64_t* cursor = walker.cursors[label]
    walker.cursors[label] = cursor + 1
    walker.sum += cursor[1] - cursor[0]
    return walker.sum - walker.size_terms[size]


cdef inline bint skip_block(Walker* walker, const Entry* entries, int64_t size, int64_t need) noexcept nogil:
    """Set a block of two classes' rows apart, unless a cut within it could exceed `need`.

    Gain is convex in the counts, so it is highest at a corner of the box that they move through.
    """
    cdef int64_t i, more = 0, ones = walker.sum
    for i in range(BLOCK):
        more += walker.labels[entries[i].row]
    cdef int64_t low_zeros = walker.zero_terms[size - ones]
    cdef int64_t high_zeros = walker.zero_terms[size - ones + BLOCK - more]
    cdef int64_t low_ones = walker.one_terms[ones], high_ones = walker.one_terms[ones + more]
    cdef const int64_t* sizes = walker.size_terms + size
    if (
        max(
            max(low_zeros + low_ones - sizes[0], high_zeros + high_ones - sizes[BLOCK]),
            max(low_zeros + high_ones - sizes[more], high_zeros + low_ones - sizes[BLOCK - more]),
        )
        > need
    ):
        return False
    walker.sum += more
    return True


cdef inline void walk_below_floor(GainFinder finder, bint two_classes, const Run* run, Peak* peak) noexcept nogil:
    """Where few gains are expected to reach the floor, only those need be looked at."""
    cdef Walker walker = new_walker(finder, two_classes)
    cdef const Entry* entry = run.first
    cdef int64_t size, gain, end, start = 0, need = peak.need, step = run.step, count = run.count
    while start < count:
        end = count
        if two_classes and start + BLOCK <= count:
            end = start + BLOCK
            if skip_block(&walker, entry if step > 0 else entry - (BLOCK - 1), start, need):
                start = end
                entry += BLOCK * step
                continue
        for size in range(start + 1, end + 1):
            gain = gain_after(&walker, two_classes, entry, size)
            if gain > need and size >= peak.least and entry.code != code_at(run, size):
                offer(peak, size, gain)
                need, peak.n_valid = peak.need, 1
            entry += step
        start = end


cdef inline int count_cuts(const Run* run, int least) noexcept nogil:
    cdef const Entry* entries = run.first + least - 1 if run.step > 0 else run.first - (run.count - 1)
    cdef int i, count = code_at(run, run.count - 1) != run.beyond
    for i in range(run.count - least):
        count += entries[i].code != entries[i + 1].code
    return count


cdef inline void walk_one_value(GainFinder finder, bint two_classes, const Run* run, Peak* peak) noexcept nogil:
    """The only cut is at the end."""
    cdef Walker walker = new_walker(finder, two_classes)
    cdef const Entry* entry = run.first
    cdef int64_t size, gain = 0
    for size in range(1, run.count + 1):
        gain = gain_after(&walker, two_classes, entry, size)
        entry += run.step
    if run.first.code != run.beyond:
        offer(peak, run.count, gain)
        peak.n_valid += 1


cdef inline void walk_by_entry(GainFinder finder, bint two_classes, const Run* run, Peak* peak) noexcept nogil:
    """Record every gain, with masks where a branch would be a coin toss, and then look for the highest."""
    cdef Walker walker = new_walker(finder, two_classes)
    cdef const Entry* entry = run.first
    cdef int64_t* gains = finder.gains
    cdef int64_t size, gain, is_cut, highest = 0, n_valid = 0, step = run.step, count = run.count
    cdef int64_t least = peak.least
    for size in range(1, least):
        gain_after(&walker, two_classes, entry, size)
        entry += step
    for size in range(least, count):
        is_cut = -<int64_t>(entry.code != entry[step].code)
        gain = gains[size] = (gain_after(&walker, two_classes, entry, size) + LIFT) & is_cut
        highest = max(highest, gain)
        n_valid -= is_cut
        entry += step
    is_cut = -<int64_t>(entry.code != run.beyond)
    gain = gains[count] = (gain_after(&walker, two_classes, entry, count) + LIFT) & is_cut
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
    cdef const uint64_t* lanes = finder.lanes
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
                packed += lanes[labels[entry[j * step].row]]
            entry += 4 * step
            size += 4
        while size < end and entry.code == code:
            packed += lanes[labels[entry.row]]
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
