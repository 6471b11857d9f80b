"""C memory that is freed with its owner, so that a kernel can raise at any point without leaking."""

cimport cython
from libc.stdlib cimport free, malloc, realloc
from libc.string cimport memset


cdef extern from *:
    """
    #if defined(__linux__)
    #include <sys/mman.h>
    #endif
    static void synth_advise(void* memory, size_t size) {
    #if defined(MADV_HUGEPAGE)
        size_t lead = -(size_t)memory % 4096;
        if (size >= (size_t)4 << 20) madvise((char*)memory + lead, size - lead, MADV_HUGEPAGE);
    #endif
    }
    """
    # Ask for large pages for a large block, as NumPy does. Kernels read at random, and would wait on page tables.
    void advise "synth_advise"(void* memory, size_t size) noexcept nogil


cdef int out_of_memory() except -1 with gil:
    raise MemoryError


@cython.final
cdef class Pool:
    """Allocations in a ring, each behind a header. A pool serves one thread at a time."""

    def __cinit__(self):
        self.ring.previous = self.ring.next = &self.ring

    def __dealloc__(self):
        while self.ring.next != &self.ring:
            self.give_back(self.ring.next + 1)

    cdef void* take(self, size_t count, size_t size) except NULL nogil:
        cdef Block* block = <Block*>malloc(sizeof(Block) + count * size)
        if block == NULL:
            out_of_memory()
        advise(block, count * size)
        block.previous, block.next = &self.ring, self.ring.next
        block.previous.next = block.next.previous = block
        return block + 1

    cdef void* take_zeros(self, size_t count, size_t size) except NULL nogil:
        return memset(self.take(count, size), 0, count * size)

    cdef void* resize(self, void* memory, size_t count, size_t size) except NULL nogil:
        if memory == NULL:
            return self.take(count, size)
        cdef Block* block = <Block*>realloc(<Block*>memory - 1, sizeof(Block) + count * size)
        if block == NULL:
            out_of_memory()
        block.previous.next = block.next.previous = block
        return block + 1

    cdef void give_back(self, void* memory) noexcept nogil:
        if memory == NULL:
            return
        cdef Block* block = <Block*>memory - 1
        block.previous.next = block.next
        block.next.previous = block.previous
        free(block)
