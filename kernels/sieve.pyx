"""Divide entries in two by their rows, keeping their order.

A node's columns are sifted as one array, since a loop for each would mostly be spent on guessing where it ends.
"""

cimport cython
from libc.stdint cimport int64_t, uint64_t

from synth.kernels.memory cimport Pool
from synth.kernels.sample cimport Rows
from synth.kernels.table cimport Entry, Table
from synth.kernels.vectors cimport (
    AVX2,
    AVX512,
    MOST_PAGES,
    PAGE_ROWS,
    pack_pages,
    sift_avx2,
    sift_avx512,
    vectors_in_use,
)


cdef Sieve new_sieve(Table table):
    """No row passes at first."""
    cdef Sieve sieve = Sieve.__new__(Sieve)
    cdef int i, n_pages = (table.n_rows - 1) // PAGE_ROWS + 1
    sieve.pool = Pool()
    sieve.passes = <unsigned char*>sieve.pool.take_zeros(n_pages + 1, PAGE_ROWS)
    sieve.n_pages = n_pages if vectors_in_use() == AVX512 and n_pages <= MOST_PAGES else 0
    sieve.pages = <uint64_t*>sieve.pool.take(sieve.n_pages, PAGE_ROWS // 8)
    sieve.marks = <uint64_t*>sieve.pool.take(table.n_entries // STRETCH + 1, sizeof(uint64_t))
    for i in range(1, 256):
        sieve.ones[i] = sieve.ones[i >> 1] + (i & 1)
    return sieve


cdef inline int64_t sift_plainly(
    const Entry* entries, int64_t count, const unsigned char* passes, Entry* passed, Entry* others, uint64_t* marks,
    int64_t done, int64_t n_passed,
) noexcept nogil:
    """Go on after `done` stretches, of whose entries `n_passed` passed."""
    # Every entry is written, and kept by stepping past it: a branch here would be a coin toss.
    cdef int64_t stretch
    cdef uint64_t mark, bit
    cdef Entry entry
    cdef int i
    for stretch in range(done, (count + STRETCH - 1) // STRETCH):
        mark = n_passed << STRETCH
        for i in range(min(STRETCH, count - stretch * STRETCH)):
            entry = entries[stretch * STRETCH + i]
            bit = passes[entry.row]
            mark |= bit << i
            if others != NULL:
                others[stretch * STRETCH + i - n_passed] = entry
            passed[n_passed] = entry
            n_passed += bit
        marks[stretch] = mark
    return n_passed


@cython.final
cdef class Sieve:
    cdef void set_rows(self, const Rows* rows, bint passing) noexcept nogil:
        cdef unsigned char* passes = self.passes
        cdef const int* listed = rows.rows
        cdef int i
        for i in range(rows.count):
            passes[listed[i]] = passing

    cdef int count_passing(self, const Rows* rows) noexcept nogil:
        cdef int i, count = 0
        for i in range(rows.count):
            count += self.passes[rows.rows[i]]
        return count

    cdef void seal(self) noexcept nogil:
        """Call between setting rows and sifting."""
        if self.n_pages:
            pack_pages(self.passes, self.n_pages, self.pages)

    cdef int64_t sift(self, const Entry* entries, int64_t count, Entry* passed, Entry* others) noexcept nogil:
        """Return how many passed. `others` may be NULL, and either output may be the input itself."""
        cdef int64_t done = 0, n_passed = 0
        if vectors_in_use() == AVX2:
            done = count // STRETCH
            n_passed = sift_avx2(entries, done, self.passes, passed, others, self.marks)
        if vectors_in_use() == AVX512:
            n_passed = sift_avx512(entries, count, self.passes, self.pages, self.n_pages, passed, others, self.marks)
        elif others == NULL:
            n_passed = sift_plainly(entries, count, self.passes, passed, NULL, self.marks, done, n_passed)
        else:
            n_passed = sift_plainly(entries, count, self.passes, passed, others, self.marks, done, n_passed)
        if count % STRETCH == 0:
            self.marks[count // STRETCH] = n_passed << STRETCH
        return n_passed
