cdef struct Keyed:
    double key
    int item


cdef Keyed* sort_keyed(Keyed* items, Keyed* spare, int count) noexcept nogil
