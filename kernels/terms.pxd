cimport cython
from libc.math cimport lgamma, log

from synth.kernels.memory cimport Pool
from synth.kernels.numerics cimport NO_WEIGHT

cdef enum:
    MOST_TERMS = 128
    MOST_KNOWN = 2048


cdef struct Term:
    # A function of a count: n ln n if `prior` is 0, else lgamma(prior + n) - lgamma(prior).
    double prior
    double offset
    int n_known
    double* known  # by whole count below `n_known`, and NaN until computed; the place after those stays NaN


@cython.final
cdef class Terms:
    cdef Pool pool
    cdef int count, n_known
    cdef Term[MOST_TERMS] terms
    cdef double nothing

    cdef int find(self, double prior, Term* out) except -1 nogil


cdef inline double compute(const Term* term, double n) noexcept nogil:
    if n <= NO_WEIGHT:
        return 0
    return lgamma(term.prior + n) - term.offset if term.prior else n * log(n)


cdef inline double of_whole(const Term* term, int n) noexcept nogil:
    cdef double value = term.known[min(n, term.n_known)]
    if value != value:
        value = compute(term, n)
        if n < term.n_known:
            term.known[n] = value
    return value


cdef inline double of_weight(const Term* term, double n) noexcept nogil:
    return of_whole(term, <int>n) if term.n_known else compute(term, n)
