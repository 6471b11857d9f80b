"""What one count adds to a local score. Values for whole counts are computed once."""

cimport cython
from libc.math cimport NAN, lgamma
from libc.string cimport memset

from synth.kernels.memory cimport Pool
from synth.kernels.sample cimport Sample


@cython.final
cdef class Terms:
    def __init__(self, Sample sample):
        self.pool, self.nothing = Pool(), NAN
        self.n_known = min(sample.members.count + 1, <int>MOST_KNOWN) if sample.members.unit else 0

    cdef int find(self, double prior, Term* out) except -1 nogil:
        cdef int i
        for i in range(self.count):
            if self.terms[i].prior == prior:
                out[0] = self.terms[i]
                return 0
        out[0] = Term(prior, lgamma(prior) if prior else 0, 0, &self.nothing)
        if self.count < MOST_TERMS:
            out.n_known, out.known = self.n_known, <double*>self.pool.take(self.n_known + 1, sizeof(double))
            memset(out.known, 0xFF, (self.n_known + 1) * sizeof(double))  # NaN
            self.terms[self.count] = out[0]
            self.count += 1
        return 0
