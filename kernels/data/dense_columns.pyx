"""A dense matrix by column: reading the cells, sorting those of a tall column, and counting distinct values.

Most columns group their equal cells in a hash table before they are sorted. For a tall column of many values, that
table would outgrow the cache, and save little.
A column comes as a key for each row. A missing cell's key is NaN, and none is -0.
"""

from cpython.buffer cimport PyBUF_WRITE
from cpython.memoryview cimport PyMemoryView_FromMemory
from libc.math cimport INFINITY, NAN, fabs, isfinite, isnan
from libc.stdint cimport UINT64_MAX, int64_t, uint32_t, uint64_t
from libc.string cimport memcpy

from synth.kernels.core.memory cimport Pool, doubles
from synth.kernels.core.simd cimport STEPS_AHEAD, prefetch
from synth.kernels.core.sorting cimport Group, Keyed, Ranking, rank_cells, sort_keyed
from synth.kernels.data.matrix cimport Matrix

import numpy as np


cdef enum:
    TALL = 32_768  # rows
    PROBE_STRIDE = 61  # a prime, so that a column of a round period shows all its values
    MOST_SUMMARISED = 8  # columns in one pass. Fresh memory for more would cost as much as the passes that it saves.
    TILE_ROWS = 128  # whose cells in the columns being read stay in the cache


cdef void read_dense(Matrix matrix, int first, int64_t most, double* keys) noexcept nogil:
    """The keys of some neighbouring columns, one column after another, each with a spare place at its end."""
    cdef int64_t j, row, start = 0, n_rows = matrix.n_rows, n_columns = matrix.n_columns
    cdef const double* values = matrix.values + first
    while start < n_rows:
        for j in range(min(most, n_columns - first)):
            for row in range(start, min(start + <int64_t>TILE_ROWS, n_rows)):
                keys[j * (n_rows + 1) + row] = key_of(values[row * n_columns + j])
        start += TILE_ROWS


cdef bint is_tall_and_varied(const double* keys, int count, Pool scratch) except -1 nogil:
    """Whether the rows are many, and evenly spaced ones have at least half as many values. Only speed depends on it."""
    if count < TALL:
        return False
    cdef int i, n_probed = count // PROBE_STRIDE
    cdef Keyed* cells = <Keyed*>scratch.take(n_probed + 1, 3 * sizeof(Keyed) + sizeof(Group) + sizeof(int))
    cdef Group* groups = <Group*>(cells + 3 * (n_probed + 1))
    cdef Ranking ranking = Ranking(<int*>(groups + n_probed + 1), groups, cells + n_probed + 1, 0)
    for i in range(n_probed):
        cells[i] = Keyed(keys[i * PROBE_STRIDE], i)
    rank_cells(cells, n_probed, &ranking, scratch)
    scratch.give_back(cells)
    return 2 * ranking.n_distinct >= n_probed


cdef inline uint64_t ordered_bits(double key) noexcept nogil:
    """An integer that orders as the number does."""
    cdef int64_t bits
    memcpy(&bits, &key, sizeof(double))
    return <uint64_t>bits ^ (<uint64_t>(bits >> 63) | 0x8000000000000000ULL)


cdef int sort_words(uint64_t* words, Py_ssize_t count) except -1 with gil:
    """NumPy sorts with vector instructions, and releases the GIL."""
    np.frombuffer(PyMemoryView_FromMemory(<char*>words, count * sizeof(uint64_t), PyBUF_WRITE), np.uint64).sort()
    return 0


cdef int sort_cells(const double* keys, int count, SortedCells* cells, Keyed* spare) except -1 nogil:
    """Sort by key and then by row. `spare` has room for twice the cells."""
    cdef uint64_t* words = cells.words
    cdef uint64_t row_mask = 1
    cdef int i, known = 0
    while row_mask < <uint64_t>count:
        row_mask = 2 * row_mask + 1
    for i in range(count):
        words[i] = ((UINT64_MAX if isnan(keys[i]) else ordered_bits(keys[i])) & ~row_mask) | i
        known += not isnan(keys[i])
    sort_words(words, count)
    cells.known, cells.row_mask = known, row_mask
    for i in range(known):
        prefetch(keys + (words[min(i + <int>STEPS_AHEAD, known - 1)] & row_mask))
        cells.keys[i] = keys[words[i] & row_mask]
    i = 1
    while i < known:
        i = sort_run(cells, i, spare) if cells.keys[i] < cells.keys[i - 1] else i + 1
    return 0


cdef int sort_run(SortedCells* cells, int inside, Keyed* spare) noexcept nogil:
    """Sort the cells that share their leading bits with the one `inside`, and return where they end."""
    cdef int i, start = inside, end = inside
    cdef uint64_t row_mask = cells.row_mask, leading = cells.words[inside] & ~row_mask
    while start > 0 and cells.words[start - 1] & ~row_mask == leading:
        start -= 1
    while end < cells.known and cells.words[end] & ~row_mask == leading:
        spare[end - start] = Keyed(cells.keys[end], <int>(cells.words[end] & row_mask))
        end += 1
    for i in range(start, inside):
        spare[i - start] = Keyed(cells.keys[i], <int>(cells.words[i] & row_mask))
    sort_keyed(spare, spare + end - start, end - start)
    for i in range(start, end):
        cells.keys[i], cells.words[i] = spare[i - start].key, leading | spare[i - start].item
    return end


# A Bloom filter in blocks: a key sets two bits of one block.

cdef struct FilterBlock:
    uint32_t seen
    uint32_t seen_again


cdef struct Probe:
    uint32_t block
    uint32_t bits


cdef enum:
    BATCH = 256  # keys are hashed before any is looked up, so that no look-up waits for another


cdef void probe_batch(
    const double* keys, int count, const FilterBlock* blocks, uint64_t n_blocks, Probe* probes
) noexcept nogil:
    cdef uint64_t hashed
    cdef int i
    for i in range(count):
        memcpy(&hashed, keys + i, sizeof(double))
        hashed = (hashed ^ (hashed >> 32)) * 0x9E3779B97F4A7C15ULL
        probes[i].block = ((hashed >> 32) * n_blocks) >> 32
        probes[i].bits = (1U << ((hashed >> 27) & 31)) | (1U << ((hashed >> 22) & 31))
        prefetch(blocks + probes[i].block)


cdef struct Unique:
    # Some finite keys, each of which occurs once in its column.
    int count
    double least
    double greatest


cdef int remove_unique(double* keys, int count, Unique* unique, Pool scratch) except -1 nogil:
    """Remove most of the finite keys that occur once, and no others. The rest move to the front."""
    cdef uint64_t n_blocks = count // 4 + 1
    cdef FilterBlock* blocks = <FilterBlock*>scratch.take_zeros(n_blocks, sizeof(FilterBlock))
    cdef FilterBlock* block
    cdef Probe[BATCH] probes
    cdef Probe probe
    cdef int i, batch, size, n_left = 0, n_batches = (count - 1) // BATCH + 1
    cdef double key, least = INFINITY, greatest = -INFINITY
    for batch in range(n_batches):
        size = min(count - batch * BATCH, BATCH)
        probe_batch(keys + batch * BATCH, size, blocks, n_blocks, probes)
        for probe in probes[:size]:
            block = blocks + probe.block
            block.seen_again |= probe.bits * (block.seen & probe.bits == probe.bits)
            block.seen |= probe.bits
    for batch in range(n_batches):
        size = min(count - batch * BATCH, BATCH)
        probe_batch(keys + batch * BATCH, size, blocks, n_blocks, probes)
        for i in range(size):
            key, probe = keys[batch * BATCH + i], probes[i]
            if blocks[probe.block].seen_again & probe.bits == probe.bits or not fabs(key) < INFINITY:
                keys[n_left] = key
                n_left += 1
            else:
                least, greatest = min(least, key), max(greatest, key)
    scratch.give_back(blocks)
    unique[0] = Unique(count - n_left, least, greatest)
    return 0


cdef ColumnSummary* summarise_dense(Matrix matrix, Pool pool) except NULL:
    """A summary of each column. It is several times as fast as sorting a table."""
    cdef ColumnSummary* summaries = <ColumnSummary*>pool.take(matrix.n_columns, sizeof(ColumnSummary))
    block = np.empty((min(<int>MOST_SUMMARISED, matrix.n_columns), matrix.n_rows + 1))
    cdef double* keys
    cdef Unique unique
    cdef int j, n_left, n_rows = matrix.n_rows
    for j in range(matrix.n_columns):
        column = block[j % MOST_SUMMARISED]
        keys, unique = doubles(column), Unique(0, INFINITY, -INFINITY)
        with nogil:
            if j % MOST_SUMMARISED == 0:
                read_dense(matrix, j, MOST_SUMMARISED, keys)
            if is_tall_and_varied(keys, n_rows, pool):
                remove_unique(keys, n_rows, &unique, pool)
            n_left = n_rows - unique.count
            keys[n_left] = NAN
        column[:n_left].sort()
        with nogil:
            summaries[j] = summarise_keys(keys, unique, n_rows)
    return summaries


cdef ColumnSummary summarise_keys(const double* rising, Unique unique, int n_rows) noexcept nogil:
    """From the keys that were removed and the others, which end in NaN."""
    cdef int i = 0, start = 0, longest = unique.count > 0, n_finite = unique.count
    cdef double least = unique.least, greatest = unique.greatest
    while not isnan(rising[i]):
        i += 1
        if rising[i] != rising[start]:
            if isfinite(rising[start]):
                least, greatest, n_finite = min(least, rising[start]), max(greatest, rising[start]), n_finite + 1
            start, longest = i, max(longest, i - start)
    return ColumnSummary(n_finite, least, greatest, n_rows - longest)
