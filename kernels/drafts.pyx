"""Rules while they are being learnt, each with the rows that it covers."""

cimport cython
from libc.string cimport memcpy

from synth.kernels.coverage cimport Coverage
from synth.kernels.memory cimport Pool
from synth.kernels.row_sets cimport Word, copy_set, intersect
from synth.kernels.rulebook cimport Condition


cdef void copy_draft(Draft* out, const Draft* draft, int words) noexcept nogil:
    out.standing, out.length = draft.standing, draft.length
    memcpy(out.conditions, draft.conditions, draft.length * sizeof(Condition))
    copy_set(out.cover, draft.cover, words)


cdef void omit(Draft* draft, int first, int second) noexcept nogil:
    """Remove two conditions, or one if they are the same. The cover is left to the caller."""
    cdef int i, kept = 0
    for i in range(draft.length):
        draft.conditions[kept] = draft.conditions[i]
        kept += i != first and i != second
    draft.length = kept


cdef void find_cover(Draft* draft, const Word* rows, Coverage coverage) noexcept nogil:
    cdef int i
    copy_set(draft.cover, rows, coverage.words)
    for i in range(draft.length):
        coverage.restrict(draft.cover, draft.conditions + i)


@cython.final
cdef class Drafts:
    """A list. A draft stays where it is in memory, and is used again once it has been removed."""

    def __init__(self, Coverage coverage):
        self.pool, self.coverage = Pool(), coverage

    cdef Draft* push(self) except NULL nogil:
        cdef Draft* draft
        if self.count == self.n_made:
            if self.n_made % 64 == 0:
                self.at = <Draft**>self.pool.resize(self.at, self.n_made + 64, sizeof(Draft*))
            draft = <Draft*>self.pool.take(1, sizeof(Draft) + self.coverage.words * sizeof(Word))
            draft.cover = <Word*>(draft + 1)
            self.at[self.n_made] = draft
            self.n_made += 1
        draft = self.at[self.count]
        draft.length = 0
        self.count += 1
        return draft

    cdef void move(self, int source, int place) noexcept nogil:
        """The drafts in between close up."""
        cdef Draft* moved = self.at[source]
        cdef int step = 1 if place > source else -1
        while source != place:
            self.at[source] = self.at[source + step]
            source += step
        self.at[place] = moved

    cdef void remove(self, int place) noexcept nogil:
        self.count -= 1
        self.move(place, self.count)


@cython.final
cdef class Omissions:
    """What a rule would cover without each of its conditions, or each pair. One condition always stays."""

    def __init__(self, Coverage coverage):
        self.coverage = coverage
        self.passing = coverage.new_sets(LONGEST_RULE)
        self.prefixes, self.suffixes = coverage.new_sets(LONGEST_RULE + 1), coverage.new_sets(LONGEST_RULE + 1)
        self.middle, self.cover = coverage.new_sets(1), coverage.new_sets(1)

    cdef int prepare(self, const Draft* draft, const Word* rows) except -1 nogil:
        cdef size_t words = self.coverage.words
        cdef int i
        self.length, self.first, self.second = draft.length, -1, draft.length
        copy_set(self.prefixes, rows, words)
        copy_set(self.suffixes + draft.length * words, rows, words)
        for i in range(draft.length):
            copy_set(self.passing + i * words, rows, words)
            self.coverage.restrict(self.passing + i * words, draft.conditions + i)
            intersect(self.prefix(i + 1), self.prefix(i), self.passing + i * words, words)
        for i in range(draft.length - 1, -1, -1):
            intersect(self.suffixes + i * words, self.suffixes + (i + 1) * words, self.passing + i * words, words)
        return self.coverage.budget.spend((draft.length + 1) * words)

    cdef bint advance(self, bint pairs) noexcept nogil:
        """Move to the next omission and set its `cover`. False after the last."""
        cdef size_t words = self.coverage.words
        if pairs and self.length > 2 and self.second + 1 < self.length:
            if self.second > self.first:
                intersect(self.middle, self.middle, self.passing + self.second * words, words)
            self.second += 1
        else:
            self.first = self.second = self.first + 1
            if self.first >= self.length or self.length < 2:
                return False
            copy_set(self.middle, self.prefix(self.first), words)
        intersect(self.cover, self.middle, self.suffixes + (self.second + 1) * words, words)
        self.coverage.budget.work += 10 + words
        return True
