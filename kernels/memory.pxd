cimport cython


cdef struct Block:
    Block* previous
    Block* next


@cython.final
cdef class Pool:
    cdef Block ring

    cdef void* take(self, size_t count, size_t size) except NULL nogil
    cdef void* take_zeros(self, size_t count, size_t size) except NULL nogil
    cdef void* resize(self, void* memory, size_t count, size_t size) except NULL nogil
    cdef void give_back(self, void* memory) noexcept nogil
