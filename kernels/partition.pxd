cimport cython
from libc.math cimport NAN
from libc.stdint cimport int64_t

from synth.kernels.memory cimport Pool
from synth.kernels.sample cimport Rows, Sample
from synth.kernels.sieve cimport Sieve
from synth.kernels.table cimport MISSING, Column, Entry, Table


cdef struct Segment:
    int column
    int count
    Entry* entries


cdef struct Portion:
    # A node's rows, and their entries in each column that could still split them.
    Rows rows
    int n_segments
    Segment* segments  # NULL until filled; the entries follow in the same allocation
    int64_t n_entries  # in the segments. Those of a column that was dropped may still lie between them.


cdef struct Sink:
    Portion* portion
    Entry* start
    Entry* end
    int least  # entries that a segment needs


@cython.final
cdef class Partitioner:
    cdef Table table
    cdef Pool pool
    cdef double least_weight
    cdef Sieve sieve
    cdef int* route  # by row

    cdef int fill_root(self, Sample sample, Portion* root) except -1 nogil
    cdef int divide(self, Portion* parent, Portion** children, int count, bint keep_parent) except -1 nogil
    cdef int sift(self, const Portion* parent, Portion* first, Portion* second, Portion* heir) except -1 nogil
    cdef int deal(self, const Portion* parent, Portion** children, int count, Portion* heir) except -1 nogil
    cdef void release(self, Portion* portion) noexcept nogil
    cdef int open_sink(self, Sink* sink, Portion* portion, int n_segments, const Portion* donor) except -1 nogil


cdef inline Column view_of(Table table, const Segment* segment) noexcept nogil:
    """The segment's column, cut down to the node's entries."""
    cdef Column view = table.columns[segment.column]
    view.entries = segment.entries
    view.count = view.known = segment.count
    while view.known > 0 and view.entries[view.known - 1].code == MISSING:
        view.known -= 1
    return view


cdef inline void spread_values(const Column* view, const Rows* rows, double* by_row) noexcept nogil:
    """Write each row's value at its place in the table; NaN if it is missing."""
    cdef double common = view.values[view.common]
    cdef int i
    for i in range(rows.count):
        by_row[rows.rows[i]] = common
    for i in range(view.known):
        by_row[view.entries[i].row] = view.values[view.entries[i].code]
    for i in range(view.known, view.count):
        by_row[view.entries[i].row] = NAN
