cimport cython
from libc.stdint cimport int64_t, uint64_t

from synth.kernels.memory cimport Pool
from synth.kernels.sample cimport Rows
from synth.kernels.table cimport Entry, Table


cdef enum:
    SPARE_ENTRIES = 8  # that sifting may write past the last one kept
    STRETCH = 16  # entries to a mark


@cython.final
cdef class Sieve:
    cdef Pool pool
    cdef unsigned char* passes  # by row, 0 or 1
    cdef uint64_t* pages  # the same as bits, for AVX-512 on small tables
    cdef int n_pages
    # For each stretch that was last sifted: how many entries passed before it, above a bit for each of its own.
    cdef uint64_t* marks
    cdef unsigned char[256] ones

    cdef void set_rows(self, const Rows* rows, bint passing) noexcept nogil
    cdef int count_passing(self, const Rows* rows) noexcept nogil
    cdef void seal(self) noexcept nogil
    cdef int64_t sift(self, const Entry* entries, int64_t count, Entry* passed, Entry* others) noexcept nogil

    cdef inline int64_t passed_before(self, uint64_t position) noexcept nogil:
        cdef uint64_t mark = self.marks[position // STRETCH], own = mark & ((1ULL << position % STRETCH) - 1)
        return (mark >> STRETCH) + self.ones[own & 255] + self.ones[own >> 8]


cdef Sieve new_sieve(Table table)
