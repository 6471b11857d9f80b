cimport cython
from libc.string cimport memset

from synth.kernels.budget cimport Budget
from synth.kernels.cells cimport Cells
from synth.kernels.memory cimport Pool
from synth.kernels.terms cimport Term
from synth.kernels.variables cimport Variable, Variables


cdef struct Tally:
    # By cell or by configuration:
    double* whole
    double* part  # of one code of the extra parent
    double* moved  # of all its listed codes
    int* in_part
    int* in_moved
    int n_part, n_moved


@cython.final
cdef class Tallies:
    cdef Pool pool
    cdef Variables variables
    cdef Budget budget
    cdef Cells cells
    cdef int n_configurations
    cdef Tally by_cell, by_configuration
    cdef int* whole_counts
    cdef double rated_for, rating  # the last prior count asked for, or -1, and the answer

    cdef int enter(self, const int* nodes, int count) except -1 nogil
    cdef double rate(self, const Term* cell, const Term* configuration) noexcept nogil
    cdef void gather(self, const Variable* extra, int code) noexcept nogil
    cdef double with_parent(self, int extra, const Term* cell, const Term* configuration) except? -1 nogil
    cdef double pearson(self, int extra, const Term* unused) except? -1 nogil

    cdef inline int configuration_of(self, int cell) noexcept nogil:
        return cell if cell < self.n_configurations else self.cells.origins[cell]

    cdef inline void weigh(self, const int* rows, int count, double* by_cell) noexcept nogil:
        """Add up many rows, or with NULL all. Integers are several times faster where rows share a cell."""
        cdef const double* weights = self.variables.sample.members.weights
        cdef const int* of_row = self.cells.of_row
        cdef int* counts = self.whole_counts
        cdef int i
        if not self.variables.sample.members.unit:
            for i in range(count):
                by_cell[of_row[rows[i] if rows else i]] += weights[rows[i] if rows else i]
            return
        memset(counts, 0, self.cells.count * sizeof(int))
        for i in range(count):
            counts[of_row[rows[i] if rows else i]] += 1
        for i in range(self.cells.count):
            by_cell[i] = counts[i]
