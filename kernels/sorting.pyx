"""A stable sort of items by a number."""

from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memcpy, memset

cdef enum:
    FEW = 48
    MOST_BUCKETS = 2048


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
    """Sort in place by key, which is never NaN, and return the items.

    They are dealt into buckets that divide the range of the keys' bits evenly, and each bucket is sorted likewise.
    """
    if count <= FEW:
        insertion_sort(items, count)
        return items
    cdef uint64_t low = ordered_bits(items[0].key), high = low
    cdef int[MOST_BUCKETS + 1] places
    cdef int i, bucket, n_buckets, start = 0, shift = 0
    for i in range(count):
        low, high = min(low, ordered_bits(items[i].key)), max(high, ordered_bits(items[i].key))
    if low == high:
        return items
    while (high >> shift) - (low >> shift) >= <uint64_t>min(count, MOST_BUCKETS):
        shift += 1
    low >>= shift
    n_buckets = <int>((high >> shift) - low) + 1
    memset(places, 0, (n_buckets + 1) * sizeof(int))
    for i in range(count):
        places[(ordered_bits(items[i].key) >> shift) - low + 1] += 1
    for bucket in range(n_buckets):
        places[bucket + 1] += places[bucket]
    for i in range(count):
        bucket = <int>((ordered_bits(items[i].key) >> shift) - low)
        spare[places[bucket]] = items[i]
        places[bucket] += 1
    memcpy(items, spare, count * sizeof(Keyed))
    for bucket in range(n_buckets):
        if places[bucket] - start > 1:
            sort_keyed(items + start, spare, places[bucket] - start)
        start = places[bucket]
    return items
