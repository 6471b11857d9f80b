cimport cython
from libc.string cimport memset

from synth.kernels.budget cimport Budget
from synth.kernels.cells cimport Cells
from synth.kernels.memory cimport Pool
from synth.kernels.variables cimport Variable, Variables


cpdef enum LocalKind:
    BAYES
    BDEU
    ENTROPY
    AIC
    MDL


cdef class NetworkScore:
    cdef Pool pool
    cdef readonly Variables variables
    cdef Budget budget
    cdef readonly bint is_decomposable
    cdef bint is_symmetric  # two nodes with the same parents gain equally from each other

    cdef double family(self, int node, const int* parents, int count) except? -1 nogil
    cdef int gains(
        self, int node, const int* parents, int count, const int* candidates, int n_candidates, double* out
    ) except -1 nogil
    cdef int commit(self, int node, const int* parents, int count) except -1 nogil


cdef struct Term:
    # A function of a count: n ln n if `prior` is 0, else lgamma(prior + n) - lgamma(prior).
    double prior
    double offset
    double* known  # by whole count, 0 until computed; NULL if counts may be fractions


cdef struct Tallies:
    # By cell or by configuration:
    double* whole
    double* part  # of one code of the extra parent
    double* moved  # of all its listed codes
    int* in_part
    int* in_moved
    int n_part, n_moved


cdef enum:
    N_TERMS = 128


@cython.final
cdef class LocalScore(NetworkScore):
    cdef LocalKind kind
    cdef double prior
    cdef Cells cells
    cdef int arity, n_configurations
    cdef double possible  # configurations, seen or not
    cdef Tallies by_cell, by_configuration
    cdef int* whole_counts
    cdef Term[N_TERMS] terms
    cdef int n_terms
    cdef double rated_for, rating

    cdef int enter(self, int node, const int* parents, int count) except -1 nogil
    cdef int term(self, double prior, Term* out) except -1 nogil
    cdef int terms_for(self, double possible, Term* cell, Term* configuration) except -1 nogil
    cdef double rate(self, double possible) except? -1 nogil
    cdef void gather(self, const Variable* extra, int code) noexcept nogil
    cdef double with_parent(self, int extra) except? -1 nogil
    cdef double pearson(self, int extra) except? -1 nogil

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
