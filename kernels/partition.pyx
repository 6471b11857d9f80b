"""Hand a node's sorted entries down to its children, keeping their order, so that nothing is sorted twice."""

cimport cython
from libc.math cimport ceil
from libc.stdint cimport int64_t
from libc.string cimport memcpy

from synth.kernels.memory cimport Pool
from synth.kernels.numerics cimport WEIGHT_SLACK
from synth.kernels.sample cimport Rows, Sample, allocate_rows, release_rows
from synth.kernels.table cimport Column, Entry, Table

cdef enum:
    NOWHERE = 0
    EVERYWHERE = -1


cdef inline Entry* sift_one(const Entry* entries, int count, const int* route, Entry* out) noexcept nogil:
    # Every entry is written, and kept by stepping past it: a branch here would be a coin toss.
    cdef Entry entry
    cdef int i
    for i in range(count):
        entry = entries[i]
        out[0] = entry
        out += route[entry.row] & 1
    return out


cdef inline void sift_two(const Segment* segment, const int* route, Sink* sinks) noexcept nogil:
    cdef Entry* first = sinks[0].end
    cdef Entry* second = sinks[1].end
    cdef const Entry* entries = segment.entries
    cdef Entry entry
    cdef int i, bits, count = segment.count
    for i in range(count):
        entry = entries[i]
        bits = route[entry.row]
        first[0] = entry
        second[0] = entry
        first += bits & 1
        second += (bits >> 1) & 1
    sinks[0].end, sinks[1].end = first, second


cdef inline void sift_many(const Segment* segment, const int* route, Sink* sinks, int count) noexcept nogil:
    cdef Entry entry
    cdef int i, child, target
    for i in range(segment.count):
        entry = segment.entries[i]
        target = route[entry.row]
        for child in range(max(target - 1, 0), count if target == EVERYWHERE else target):
            sinks[child].end[0] = entry
            sinks[child].end += 1


cdef inline void close_segment(Sink* sink, int column) noexcept nogil:
    """Keep the entries just written, unless they are too few to fill a branch or hold one value only."""
    cdef Portion* portion = sink.portion
    cdef int count = <int>(sink.end - sink.start)
    cdef Segment* segment = portion.segments + portion.n_segments
    cdef bint kept = count >= sink.least
    if count == portion.rows.count and sink.start[0].code == sink.start[count - 1].code:
        kept = False
    segment.column, segment.count, segment.entries = column, count, sink.start
    portion.n_segments += kept
    portion.n_entries += count * kept
    sink.start = sink.end = sink.start + count * kept


@cython.final
cdef class Partitioner:
    def __init__(self, Table table, double least_weight):
        """`least_weight` is what a branch must weigh."""
        self.table = table
        self.least_weight = least_weight
        self.pool = Pool()
        self.route = <int*>self.pool.take_zeros(table.n_rows, sizeof(int))

    cdef int open_sink(self, Sink* sink, Portion* portion, int n_segments, Portion* donor) except -1 nogil:
        cdef const Rows* rows = &portion.rows
        cdef int64_t capacity = 0
        cdef double heaviest = WEIGHT_SLACK
        cdef int i
        for i in range(rows.count):
            capacity += self.table.row_entries[rows.rows[i]]
            heaviest = max(heaviest, rows.weights[i])
        if donor == NULL:
            # Segments and entries each have a spare slot, for the write that is not kept.
            n_segments = <int>min(<int64_t>n_segments, capacity) + 1
            portion.segments = <Segment*>self.pool.take(
                1, n_segments * sizeof(Segment) + (capacity + 1) * sizeof(Entry)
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
        for i in range(self.table.n_rows):
            self.route[i] = NOWHERE
        for i in range(root.rows.count):
            self.route[root.rows.rows[i]] = 1
        self.open_sink(&sink, root, sample.n_columns, NULL)
        for i in range(sample.n_columns):
            column = self.table.columns + sample.column_list[i]
            sink.end = sift_one(column.entries, column.count, self.route, sink.end)
            close_segment(&sink, sample.column_list[i])
        return 0

    cdef int divide(self, Portion* parent, Portion** children, int count, bint keep_parent) except -1 nogil:
        """Fill the segments of children that have their rows. A row is in none, one or all of them.

        Unless the parent is kept, the largest child takes over its memory: it never writes ahead of the reading.
        """
        if count == 0:
            return 0
        cdef Sink* sinks = <Sink*>self.pool.take(count, sizeof(Sink))
        cdef int* route = self.route
        cdef const Rows* rows
        cdef Portion* donor
        cdef int i, child, largest = 0
        for i in range(parent.rows.count):
            route[parent.rows.rows[i]] = NOWHERE
        for child in range(count):
            rows = &children[child].rows
            for i in range(rows.count):
                route[rows.rows[i]] = child + 1 if route[rows.rows[i]] == NOWHERE else EVERYWHERE
            if rows.count > children[largest].rows.count:
                largest = child
        for child in range(count):
            donor = parent if child == largest and not keep_parent else NULL
            self.open_sink(sinks + child, children[child], parent.n_segments, donor)

        cdef Segment segment
        for i in range(parent.n_segments):
            segment = parent.segments[i]
            if count == 1:
                sinks.end = sift_one(segment.entries, segment.count, route, sinks.end)
            elif count == 2:
                sift_two(&segment, route, sinks)
            else:
                sift_many(&segment, route, sinks, count)
            for child in range(count):
                close_segment(sinks + child, segment.column)
        if not keep_parent:
            parent.segments = NULL
        self.pool.give_back(sinks)
        return 0

    cdef void release(self, Portion* portion) noexcept nogil:
        release_rows(&portion.rows, self.pool)
        self.pool.give_back(portion.segments)
        portion.segments = NULL
