"""A stable sort of items by a number."""

from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memcpy, memset

cdef int FEW = 48


cdef inline uint64_t ordered_bits(double key) noexcept nogil:
    """An integer that orders as the number does."""
    cdef int64_t bits
    memcpy(&bits, &key, sizeof(double))
    return <uint64_t>bits ^ (<uint64_t>(bits >> 63) | 0x8000000000000000ULL)


cdef void insertion_sort(Keyed* items, int count) noexcept nogil:
    cdef Keyed held
    cdef int i, j
    for i in range(1, count):
        held = items[i]
        j = i
        while j > 0 and items[j - 1].key > held.key:
            items[j] = items[j - 1]
            j -= 1
        items[j] = held


cdef Keyed* sort_keyed(Keyed* items, Keyed* spare, int count) noexcept nogil:
    """Sort by key, which is never NaN, and return whichever of the two buffers holds the result.

    A radix sort that skips the bytes on which all keys agree: counts and codes differ in only two or three.
    """
    if count <= FEW:
        insertion_sort(items, count)
        return items
    cdef uint64_t first = ordered_bits(items[0].key), differing = 0
    cdef int[257] starts
    cdef int i, shift, byte
    for i in range(count):
        differing |= ordered_bits(items[i].key) ^ first
    for shift in range(0, 64, 8):
        if (differing >> shift) & 255 == 0:
            continue
        memset(starts, 0, sizeof(starts))
        for i in range(count):
            starts[((ordered_bits(items[i].key) >> shift) & 255) + 1] += 1
        for i in range(256):
            starts[i + 1] += starts[i]
        for i in range(count):
            byte = (ordered_bits(items[i].key) >> shift) & 255
            spare[starts[byte]] = items[i]
            starts[byte] += 1
        items, spare = spare, items
    return items
