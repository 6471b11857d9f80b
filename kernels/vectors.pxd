from libc.stdint cimport int64_t, uint64_t

from synth.kernels.table cimport Entry


cdef enum:
    PAGE_ROWS = 1024  # as many bits as one instruction can pick from
    MOST_PAGES = 8  # past this, reading each row's byte from memory is faster


cdef enum Vectors:
    PLAIN
    AVX2
    AVX512


cdef Vectors vectors_in_use() noexcept nogil
cdef int overlap(const uint64_t* first, const uint64_t* second, int words) noexcept nogil
cdef void pack_pages(const unsigned char* passes, int n_pages, uint64_t* pages) noexcept nogil
cdef int64_t sift_avx512(
    const Entry* entries, int64_t count, const unsigned char* passes, const uint64_t* pages, int n_pages,
    Entry* passed, Entry* others, uint64_t* marks,
) noexcept nogil
cdef int64_t sift_avx2(
    const Entry* entries, int64_t stretches, const unsigned char* passes, Entry* passed, Entry* others, uint64_t* marks
) noexcept nogil
