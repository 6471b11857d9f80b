cimport cython

from synth.kernels.coverage cimport Coverage, Covered
from synth.kernels.drafts cimport Drafts
from synth.kernels.memory cimport Pool
from synth.kernels.row_sets cimport Word


@cython.final
cdef class Ledger:
    cdef Pool pool
    cdef Coverage coverage
    cdef Drafts rules
    cdef double n_conditions
    # One class's rules: those from `first` on.
    cdef int first
    cdef double expected_share
    cdef const Word* scope
    cdef Covered whole
    cdef Covered covered
    cdef Covered* added  # by rule: what it covers and no earlier rule does
    cdef Word* left
    cdef Word* taken

    cdef void open(self, const Word* scope, int label, double expected_share) noexcept nogil
    cdef int recount(self) except -1 nogil
    cdef double data_bits(self, Covered covered) noexcept nogil
    cdef double total_bits(self) noexcept nogil
    cdef bint strike(self, int rule, double* saved) noexcept nogil
    cdef double bits_with(self, int rule) except? -1 nogil
    cdef int delete_costly(self) except -1 nogil
