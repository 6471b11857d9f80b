cdef int* ints(array) except NULL
cdef double* doubles(array) except NULL
cdef object copy_ints(const int* items, Py_ssize_t count)
cdef object copy_doubles(const double* items, Py_ssize_t count)
