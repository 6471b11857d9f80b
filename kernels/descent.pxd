cimport cython

from synth.kernels.matrix cimport Matrix
from synth.kernels.memory cimport Pool
from synth.kernels.tree cimport Tree


cpdef enum MissingPredict:
    MIX_BRANCHES
    STOP_AT_NODE
    TAKE_HEAVIEST


cdef struct Visit:
    int node
    bint ends  # the row's prediction is read here
    double share


@cython.final
cdef class Walker:
    cdef Pool pool
    cdef Tree tree
    cdef Matrix matrix
    cdef MissingPredict strategy
    cdef Visit* visits

    cdef int walk(self, int row) noexcept nogil
