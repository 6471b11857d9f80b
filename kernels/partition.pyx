"""Hand a node's sorted entries down to its children, keeping their order, so that nothing is sorted twice."""

cimport cython
from libc.math cimport ceil
from libc.stdint cimport int64_t
from libc.string cimport memcpy, memset

from synth.kernels.memory cimport Pool
from synth.kernels.numerics cimport WEIGHT_SLACK
from synth.kernels.sample cimport Rows, Sample, allocate_rows, release_rows
from synth.kernels.sieve cimport SPARE_ENTRIES, new_sieve
from synth.kernels.table cimport Column, Entry, Table

cdef enum:
    NOWHERE = 0
    EVERYWHERE = -1


cdef inline bint add_segment(Portion* portion, int least, int column, Entry* entries, int count) noexcept nogil:
    """Unless the entries are too few to fill a branch, or hold one value only."""
    cdef Segment* segment = portion.segments + portion.n_segments
    cdef bint kept = count >= least
    if count == portion.rows.count:
        kept &= count > 0 and entries[0].code != entries[count - 1].code
    segment.column, segment.count, segment.entries = column, count, entries
    portion.n_segments += kept
    portion.n_entries += count * kept
    return kept


cdef inline void close_segment(Sink* sink, int column) noexcept nogil:
    """Keep the entries just written, or let the next ones overwrite them."""
    cdef int count = <int>(sink.end - sink.start)
    sink.start += count * add_segment(sink.portion, sink.least, column, sink.start, count)
    sink.end = sink.start


@cython.final
cdef class Partitioner:
    def __init__(self, Table table, double least_weight):
        """`least_weight` is what a branch must weigh."""
        self.table = table
        self.least_weight = least_weight
        self.pool, self.sieve = Pool(), new_sieve(table)
        self.route = <int*>self.pool.take(table.n_rows, sizeof(int))

    cdef int open_sink(self, Sink* sink, Portion* portion, int n_segments, const Portion* donor) except -1 nogil:
        cdef const Rows* rows = &portion.rows
        cdef int64_t capacity = 0
        cdef double heaviest = 1 if rows.unit else WEIGHT_SLACK
        cdef int i
        for i in range(0 if rows.unit else rows.count):
            heaviest = max(heaviest, rows.weights[i])
        if donor == NULL:
            for i in range(rows.count):
                capacity += self.table.row_entries[rows.rows[i]]
            n_segments = <int>min(<int64_t>n_segments, capacity) + 1  # one for the write that is not kept
            portion.segments = <Segment*>self.pool.take(
                1, n_segments * sizeof(Segment) + (capacity + SPARE_ENTRIES) * sizeof(Entry)
            )
            sink.start = <Entry*>(portion.segments + n_segments)
        else:
            portion.segments, sink.start = donor.segments, donor.segments[0].entries
        portion.n_segments = portion.n_entries = 0
        sink.portion, sink.end = portion, sink.start
        sink.least = <int>max(1.0, min(ceil((self.least_weight - WEIGHT_SLACK) / heaviest), rows.count + 1.0))
        return 0

    cdef int fill_root(self, Sample sample, Portion* root) except -1 nogil:
        cdef const Column* column
        cdef Sink sink
        cdef int i
        allocate_rows(&root.rows, sample.members.count, self.pool)
        root.rows.count, root.rows.unit = sample.members.count, sample.members.unit
        memcpy(root.rows.rows, sample.members.rows, root.rows.count * sizeof(int))
        memcpy(root.rows.weights, sample.members.weights, root.rows.count * sizeof(double))
        memset(self.sieve.passes, 0, self.table.n_rows)
        self.sieve.set_rows(&root.rows, True)
        self.sieve.seal()
        self.open_sink(&sink, root, sample.n_columns, NULL)
        for i in range(sample.n_columns):
            column = self.table.columns + sample.column_list[i]
            if root.rows.count == self.table.n_rows:
                memcpy(sink.end, column.entries, column.count * sizeof(Entry))
                sink.end += column.count
            else:
                sink.end += self.sieve.sift(column.entries, column.count, sink.end, NULL)
            close_segment(&sink, sample.column_list[i])
        return 0

    cdef int divide(self, Portion* parent, Portion** children, int count, bint keep_parent) except -1 nogil:
        """Fill the segments of children that have their rows. A row is in none, one or all of them.

        Unless the parent is kept, the largest child takes over its memory: it never writes ahead of the reading.
        """
        if count == 0:
            return 0
        cdef Portion* largest = children[0]
        cdef Portion* other
        cdef int child
        for child in range(1, count):
            if children[child].rows.count > largest.rows.count:
                largest = children[child]
        cdef Portion* heir = NULL if keep_parent else largest
        if count > 2:
            self.deal(parent, children, count, heir)
        else:
            other = children[children[0] == largest] if count == 2 else NULL
            self.sieve.set_rows(&parent.rows, False)
            if other != NULL:
                self.sieve.set_rows(&other.rows, True)
            if (
                other != NULL
                and other.rows.count + largest.rows.count == parent.rows.count
                and self.sieve.count_passing(&largest.rows) == 0
            ):
                self.sift(parent, other, largest, heir)
            else:
                if other != NULL:
                    self.sift(parent, other, NULL, heir)
                    self.sieve.set_rows(&other.rows, False)
                self.sieve.set_rows(&largest.rows, True)
                self.sift(parent, largest, NULL, heir)
        if not keep_parent:
            parent.segments = NULL
        return 0

    cdef int sift(self, const Portion* parent, Portion* first, Portion* second, Portion* heir) except -1 nogil:
        """The rows that pass the sieve are the first child's, and the rest are the second's, if there is one."""
        cdef Sink passed, others
        self.open_sink(&passed, first, parent.n_segments, parent if first == heir else NULL)
        others.start = NULL
        if second != NULL:
            self.open_sink(&others, second, parent.n_segments, parent if second == heir else NULL)
        if parent.n_segments == 0:
            return 0
        cdef const Entry* origin = parent.segments[0].entries
        cdef Segment segment = parent.segments[parent.n_segments - 1]
        self.sieve.seal()
        self.sieve.sift(origin, segment.entries + segment.count - origin, passed.start, others.start)

        # The children are filled as copies, which the compiler can keep in registers.
        cdef Portion one = first[0], two = second[0] if second != NULL else one
        cdef int64_t start, before
        cdef int i, count
        for i in range(parent.n_segments):
            segment = parent.segments[i]
            start = segment.entries - origin
            before = self.sieve.passed_before(start)
            count = <int>(self.sieve.passed_before(start + segment.count) - before)
            add_segment(&one, passed.least, segment.column, passed.start + before, count)
            if second != NULL:
                add_segment(&two, others.least, segment.column, others.start + start - before, segment.count - count)
        first[0] = one
        if second != NULL:
            second[0] = two
        return 0

    cdef int deal(self, const Portion* parent, Portion** children, int count, Portion* heir) except -1 nogil:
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
                sinks + child, children[child], parent.n_segments, parent if children[child] == heir else NULL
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

    cdef void release(self, Portion* portion) noexcept nogil:
        release_rows(&portion.rows, self.pool)
        self.pool.give_back(portion.segments)
        portion.segments = NULL
