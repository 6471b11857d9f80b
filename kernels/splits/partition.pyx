"""Partition a node's sorted entries among its children, keeping their order, so that nothing is sorted twice."""

cimport cython
from libc.math cimport ceil
from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memcpy, memset

from synth.kernels.core.memory cimport Pool
from synth.kernels.core.numerics cimport WEIGHT_SLACK
from synth.kernels.core.simd cimport (
    AVX2, AVX512, MOST_PAGES, PAGE_ROWS, pack_pages, partition_avx2, partition_avx512, vectors_in_use,
)
from synth.kernels.data.sample cimport Rows, Sample, allocate_rows, release_rows
from synth.kernels.data.table cimport Column, Entry, Table


# Divide entries in two by their rows, keeping their order.
#
# A node's columns are filtered as one array, since a loop for each would mostly be spent on guessing where it ends.

cdef RowFilter new_row_filter(Table table):
    """No row passes at first."""
    cdef RowFilter row_filter = RowFilter.__new__(RowFilter)
    cdef int i, n_pages = (table.n_rows - 1) // PAGE_ROWS + 1
    row_filter.pool = Pool()
    row_filter.passes = <unsigned char*>row_filter.pool.take_zeros(n_pages + 1, PAGE_ROWS)
    row_filter.n_pages = n_pages if vectors_in_use() == AVX512 and n_pages <= MOST_PAGES else 0
    row_filter.pages = <uint64_t*>row_filter.pool.take(row_filter.n_pages, PAGE_ROWS // 8)
    row_filter.marks = <uint64_t*>row_filter.pool.take(table.n_entries // BLOCK_SIZE + 1, sizeof(uint64_t))
    for i in range(1, 256):
        row_filter.ones[i] = row_filter.ones[i >> 1] + (i & 1)
    return row_filter


cdef inline int64_t partition_plainly(
    const Entry* entries, int64_t count, const unsigned char* passes, Entry* passed, Entry* others, uint64_t* marks,
    int64_t done, int64_t n_passed,
) noexcept nogil:
    """Go on after `done` blocks, of whose entries `n_passed` passed."""
    # Every entry is written, and kept by stepping past it: a branch here would be a coin toss.
    cdef int64_t block
    cdef uint64_t mark, bit
    cdef Entry entry
    cdef int i
    for block in range(done, (count + BLOCK_SIZE - 1) // BLOCK_SIZE):
        mark = n_passed << BLOCK_SIZE
        for i in range(min(BLOCK_SIZE, count - block * BLOCK_SIZE)):
            entry = entries[block * BLOCK_SIZE + i]
            bit = passes[entry.row]
            mark |= bit << i
            if others != NULL:
                others[block * BLOCK_SIZE + i - n_passed] = entry
            passed[n_passed] = entry
            n_passed += bit
        marks[block] = mark
    return n_passed


@cython.final
cdef class RowFilter:
    cdef void set_rows(self, const Rows* rows, bint passing) noexcept nogil:
        cdef unsigned char* passes = self.passes
        cdef const int* listed = rows.rows
        cdef int i
        for i in range(rows.count):
            passes[listed[i]] = passing

    cdef int count_passing(self, const Rows* rows) noexcept nogil:
        cdef int i, count = 0
        for i in range(rows.count):
            count += self.passes[rows.rows[i]]
        return count

    cdef void pack(self) noexcept nogil:
        """Pack the rows' flags into bits. Call it between `set_rows` and `partition`."""
        if self.n_pages:
            pack_pages(self.passes, self.n_pages, self.pages)

    cdef int64_t partition(self, const Entry* entries, int64_t count, Entry* passed, Entry* others) noexcept nogil:
        """Return how many passed. `others` may be NULL, and either output may be the input itself."""
        cdef int64_t done = 0, n_passed = 0
        if vectors_in_use() == AVX2:
            done = count // BLOCK_SIZE
            n_passed = partition_avx2(entries, done, self.passes, passed, others, self.marks)
        if vectors_in_use() == AVX512:
            n_passed = partition_avx512(
                entries, count, self.passes, self.pages, self.n_pages, passed, others, self.marks
            )
        elif others == NULL:
            n_passed = partition_plainly(entries, count, self.passes, passed, NULL, self.marks, done, n_passed)
        else:
            n_passed = partition_plainly(entries, count, self.passes, passed, others, self.marks, done, n_passed)
        if count % BLOCK_SIZE == 0:
            self.marks[count // BLOCK_SIZE] = n_passed << BLOCK_SIZE
        return n_passed


cdef enum:
    NOWHERE = 0
    EVERYWHERE = -1


cdef inline bint add_segment(NodeEntries* part, int least, int column, Entry* entries, int count) noexcept nogil:
    """Unless the entries are too few to fill a branch, or hold one value only."""
    cdef Segment* segment = part.segments + part.n_segments
    cdef bint kept = count >= least
    if count == part.rows.count:
        kept &= count > 0 and entries[0].code != entries[count - 1].code
    segment.column, segment.count, segment.entries = column, count, entries
    part.n_segments += kept
    part.n_entries += count * kept
    return kept


cdef inline void close_segment(Sink* sink, int column) noexcept nogil:
    """Keep the entries just written, or let the next ones overwrite them."""
    cdef int count = <int>(sink.end - sink.start)
    sink.start += count * add_segment(sink.part, sink.least, column, sink.start, count)
    sink.end = sink.start


@cython.final
cdef class Partitioner:
    def __init__(self, Table table, double least_weight):
        """`least_weight` is what a branch must weigh."""
        table.check_sorted()
        self.table = table
        self.least_weight = least_weight
        self.pool, self.row_filter = Pool(), new_row_filter(table)
        self.route = <int*>self.pool.take(table.n_rows, sizeof(int))

    cdef void filter_by(self, const Rows* rows) noexcept nogil:
        """Let these rows pass the filter, and no other row of the table."""
        memset(self.row_filter.passes, 0, self.table.n_rows)
        self.row_filter.set_rows(rows, True)
        self.row_filter.pack()

    cdef int least_entries(self, const Rows* rows) noexcept nogil:
        """How many entries it takes to fill a branch."""
        cdef double heaviest = 1 if rows.unit else WEIGHT_SLACK
        cdef int i
        for i in range(0 if rows.unit else rows.count):
            heaviest = max(heaviest, rows.weights[i])
        return <int>max(1.0, min(ceil((self.least_weight - WEIGHT_SLACK) / heaviest), rows.count + 1.0))

    cdef int open_sink(self, Sink* sink, NodeEntries* part, int n_segments, const NodeEntries* donor) except -1 nogil:
        cdef const Rows* rows = &part.rows
        cdef int64_t capacity = 0
        cdef int i
        if donor == NULL:
            for i in range(rows.count):
                capacity += self.table.row_entries[rows.rows[i]]
            n_segments = <int>min(<int64_t>n_segments, capacity) + 1  # one for the write that is not kept
            part.segments = <Segment*>self.pool.take(
                1, n_segments * sizeof(Segment) + (capacity + SPARE_ENTRIES) * sizeof(Entry)
            )
            sink.start = <Entry*>(part.segments + n_segments)
        else:
            part.segments, sink.start = donor.segments, donor.segments[0].entries
        part.n_segments, part.n_entries, part.histogram = 0, 0, NULL
        sink.part, sink.end, sink.least = part, sink.start, self.least_entries(rows)
        return 0

    cdef int take_rows(self, Sample sample, NodeEntries* root) except -1 nogil:
        """Give the root a copy of the sample's rows, and filter by them."""
        allocate_rows(&root.rows, sample.members.count, self.pool)
        root.rows.count, root.rows.unit = sample.members.count, sample.members.unit
        memcpy(root.rows.rows, sample.members.rows, root.rows.count * sizeof(int))
        memcpy(root.rows.weights, sample.members.weights, root.rows.count * sizeof(double))
        self.filter_by(&root.rows)
        return 0

    cdef int fill_root(self, Sample sample, NodeEntries* root) except -1 nogil:
        cdef const Column* column
        cdef Sink sink
        cdef int i
        self.take_rows(sample, root)
        self.open_sink(&sink, root, sample.n_columns, NULL)
        for i in range(sample.n_columns):
            column = self.table.columns + sample.column_list[i]
            if root.rows.count == self.table.n_rows:
                memcpy(sink.end, column.entries, column.count * sizeof(Entry))
                sink.end += column.count
            else:
                sink.end += self.row_filter.partition(column.entries, column.count, sink.end, NULL)
            close_segment(&sink, sample.column_list[i])
        return 0

    cdef int divide(self, NodeEntries* parent, NodeEntries** children, int count, bint keep_parent) except -1 nogil:
        """Fill the segments of children that have their rows. A row is in none, one or all of them.

        Unless the parent is kept, the largest child takes over its memory: it never writes ahead of the reading.
        """
        if count == 0:
            return 0
        cdef NodeEntries* largest = children[0]
        cdef NodeEntries* other
        cdef int child
        for child in range(1, count):
            if children[child].rows.count > largest.rows.count:
                largest = children[child]
        cdef NodeEntries* in_place = NULL if keep_parent else largest
        if count > 2:
            self.distribute(parent, children, count, in_place)
        else:
            other = children[children[0] == largest] if count == 2 else NULL
            self.row_filter.set_rows(&parent.rows, False)
            if other != NULL:
                self.row_filter.set_rows(&other.rows, True)
            if (
                other != NULL
                and other.rows.count + largest.rows.count == parent.rows.count
                and self.row_filter.count_passing(&largest.rows) == 0
            ):
                self.partition(parent, other, largest, in_place)
            else:
                if other != NULL:
                    self.partition(parent, other, NULL, in_place)
                    self.row_filter.set_rows(&other.rows, False)
                self.row_filter.set_rows(&largest.rows, True)
                self.partition(parent, largest, NULL, in_place)
        if not keep_parent:
            parent.segments = NULL
        return 0

    cdef void filter_above(self, const Rows* rows, const Column* view, double threshold) noexcept nogil:
        """Of these rows, let those whose value is above the threshold pass the filter. None may be missing."""
        cdef unsigned char* passes = self.row_filter.passes
        cdef bint is_common_above = view.values[view.common] > threshold
        cdef int low = 0, high = view.count, middle
        cdef Entry entry
        while low < high:
            middle = (low + high) // 2
            if view.values[view.entries[middle].code] > threshold:
                high = middle
            else:
                low = middle + 1
        self.row_filter.set_rows(rows, is_common_above)
        for entry in view.entries[0 if is_common_above else low:low if is_common_above else view.count]:
            passes[entry.row] = not is_common_above

    cdef int halve_rows(self, Rows* rows, Rows* children) except -1 nogil:
        """Share out rows that weigh 1: those that pass the filter go second. The larger child takes their memory."""
        cdef const unsigned char* passes = self.row_filter.passes
        cdef int* firsts = rows.rows
        cdef int* seconds = self.route
        cdef int row
        cdef int64_t n_firsts = 0, n_seconds = 0
        for row in rows.rows[:rows.count]:
            firsts[n_firsts] = seconds[n_seconds] = row
            n_seconds += passes[row]
            n_firsts += 1 - passes[row]
        cdef bint is_first_larger = n_firsts >= n_seconds
        cdef Rows* small = children + is_first_larger
        cdef Rows* large = children + (not is_first_larger)
        allocate_rows(small, min(n_firsts, n_seconds), self.pool)
        large[0], rows.weights = rows[0], NULL
        small.count, large.count, small.unit = min(n_firsts, n_seconds), max(n_firsts, n_seconds), True
        memcpy(small.rows, seconds if is_first_larger else firsts, small.count * sizeof(int))
        memcpy(small.weights, large.weights, small.count * sizeof(double))
        if not is_first_larger:
            memcpy(large.rows, seconds, large.count * sizeof(int))
        return 0

    cdef int halve(
        self, NodeEntries* parent, NodeEntries* first, bint fills_first, NodeEntries* second, bint fills_second
    ) except -1 nogil:
        """As `divide`, for the children of `halve_rows`, whose filter is still set."""
        if fills_first and fills_second:
            self.partition(parent, second, first, first if first.rows.count >= second.rows.count else second)
        elif fills_second:
            self.partition(parent, second, NULL, second)
        elif fills_first:
            self.row_filter.set_rows(&first.rows, True)
            self.row_filter.set_rows(&second.rows, False)
            self.partition(parent, first, NULL, first)
        if fills_first or fills_second:
            parent.segments = NULL
        return 0

    cdef int partition(
        self, const NodeEntries* parent, NodeEntries* first, NodeEntries* second, NodeEntries* in_place
    ) except -1 nogil:
        """The rows that pass the filter are the first child's, and the rest are the second's, if there is one."""
        cdef Sink passed, others
        self.open_sink(&passed, first, parent.n_segments, parent if first == in_place else NULL)
        others.start = NULL
        if second != NULL:
            self.open_sink(&others, second, parent.n_segments, parent if second == in_place else NULL)
        if parent.n_segments == 0:
            return 0
        cdef const Entry* origin = parent.segments[0].entries
        cdef Segment segment = parent.segments[parent.n_segments - 1]
        self.row_filter.pack()
        self.row_filter.partition(origin, segment.entries + segment.count - origin, passed.start, others.start)

        # The children are filled as copies, which the compiler can keep in registers.
        cdef NodeEntries one = first[0], two = second[0] if second != NULL else one
        cdef int64_t start, before
        cdef int i, count
        for i in range(parent.n_segments):
            segment = parent.segments[i]
            start = segment.entries - origin
            before = self.row_filter.passed_before(start)
            count = <int>(self.row_filter.passed_before(start + segment.count) - before)
            add_segment(&one, passed.least, segment.column, passed.start + before, count)
            if second != NULL:
                add_segment(&two, others.least, segment.column, others.start + start - before, segment.count - count)
        first[0] = one
        if second != NULL:
            second[0] = two
        return 0

    cdef int distribute(
        self, const NodeEntries* parent, NodeEntries** children, int count, NodeEntries* in_place
    ) except -1 nogil:
        """Among any number of children."""
        cdef Sink* sinks = <Sink*>self.pool.take(count, sizeof(Sink))
        cdef int* route = self.route
        cdef const Rows* rows
        cdef int i, j, child, target
        for i in range(parent.rows.count):
            route[parent.rows.rows[i]] = NOWHERE
        for child in range(count):
            rows = &children[child].rows
            for i in range(rows.count):
                route[rows.rows[i]] = child + 1 if route[rows.rows[i]] == NOWHERE else EVERYWHERE
            self.open_sink(
                sinks + child, children[child], parent.n_segments, parent if children[child] == in_place else NULL
            )

        cdef Segment segment
        cdef Entry entry
        for i in range(parent.n_segments):
            segment = parent.segments[i]
            for j in range(segment.count):
                entry = segment.entries[j]
                target = route[entry.row]
                for child in range(max(target - 1, 0), count if target == EVERYWHERE else target):
                    sinks[child].end[0] = entry
                    sinks[child].end += 1
            for child in range(count):
                close_segment(sinks + child, segment.column)
        self.pool.give_back(sinks)
        return 0

    cdef void release(self, NodeEntries* part) noexcept nogil:
        release_rows(&part.rows, self.pool)
        self.pool.give_back(part.segments)
        part.segments = NULL
