from synth.kernels.histogram cimport Histogram
from synth.kernels.memory cimport Pool
from synth.kernels.row_sets cimport Word


cdef int measure_typicality(Histogram histogram, const Word* rows, double* by_row, Pool pool) except -1 nogil
