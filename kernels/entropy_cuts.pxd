cimport cython

from synth.kernels.budget cimport Budget
from synth.kernels.memory cimport Pool
from synth.kernels.table cimport Column, Entry, Table


cdef struct Block:
    # Neighbouring values of a column. Its first and last entries are in the sample; the commonest value has none.
    int start, end
    int low, high  # codes
    int next
    # Within the span being cut, weight times entropy:
    double floor  # that no cut inside the block goes below
    double beyond  # of the cut just above it


cdef struct Span:
    int first, last  # blocks; the last is outside


cdef struct Spread:
    # A span's classes.
    int present
    double rows, weight
    double entropy  # in bits


cdef struct Cut:
    int block
    int entry  # the first above the cut, or -1 for the block's end
    double left_over  # weight times entropy


@cython.final
cdef class EntropyCutter:
    cdef Pool pool
    cdef Table table
    cdef Budget budget
    cdef bint unit
    cdef int classes, block_size
    cdef int* labels  # by row of the table; `classes` outside the sample
    cdef double* weights  # likewise, and 0 outside; NULL if all are 1
    cdef const Entry* entries
    cdef Block* blocks
    cdef int n_blocks, capacity
    cdef double* sums  # by block, of all before it: each class's weight, then the rows, then the whole weight
    cdef Span* stack
    # By class:
    cdef int* sampled_rows
    cdef int* unlisted_rows
    cdef int* tally
    cdef int* present  # a list of those in the span
    cdef double* sampled_weights
    cdef double* low
    cdef double* high
    cdef double* counts

    cdef int cut(self, const Column* column, double* points) except -1 nogil
    cdef int new_block(self) except -1 nogil
    cdef void count(self, int start, int end, double* out) noexcept nogil
    cdef int end_of_block(self, int start, int end) noexcept nogil
    cdef int append_blocks(self, int start, int end) except -1 nogil
    cdef int gather(self, const Column* column) except -1 nogil
    cdef Spread spread(self, int first, int last) noexcept nogil
    cdef double survey(self, Span span, const Spread* whole) except? -1 nogil
    cdef int scan(self, Span span, const Spread* whole, int at, Cut* best) except -1 nogil
    cdef int divide(self, int at, int entry) except -1 nogil
    cdef int accepted_cut(self, Span span) except -2 nogil

    cdef inline double* before(self, int block) noexcept nogil:
        return self.sums + <size_t>block * (self.classes + 2)

    cdef inline bint is_sampled(self, int entry) noexcept nogil:
        return self.labels[self.entries[entry].row] < self.classes
