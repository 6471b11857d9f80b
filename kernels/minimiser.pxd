from synth.kernels.budget cimport Budget


cdef class Objective:
    cdef size_t size
    cdef size_t n_penalised  # the leading variables, on which the lasso acts
    cdef double lasso
    cdef double* step_scales  # a rough inverse of each variable's curvature

    cdef double evaluate(self, const double* point, double* gradient) except? -1 nogil


cdef int minimise(Objective objective, double* point, double tolerance, int most_steps, Budget budget) except -1
