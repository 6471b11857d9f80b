cimport cython

from synth.kernels.coverage cimport Coverage
from synth.kernels.memory cimport Pool
from synth.kernels.refinement cimport Standing
from synth.kernels.row_sets cimport Word
from synth.kernels.rulebook cimport Condition


cpdef enum:
    LONGEST_RULE = 32


cdef struct Draft:
    # A rule being learnt. Its class is `standing.covered.label`.
    Standing standing
    Word* cover
    int length
    Condition conditions[LONGEST_RULE]


@cython.final
cdef class Drafts:
    cdef Pool pool
    cdef Coverage coverage
    cdef Draft** at
    cdef int count, n_made

    cdef Draft* push(self) except NULL nogil
    cdef void move(self, int source, int place) noexcept nogil
    cdef void remove(self, int place) noexcept nogil


@cython.final
cdef class Omissions:
    cdef Coverage coverage
    cdef int length
    cdef Word* passing  # by condition
    cdef Word* prefixes  # by the number of first conditions
    cdef Word* suffixes  # by the first condition
    cdef Word* middle
    cdef Word* cover
    cdef int first, second  # the conditions left out; equal if only one is

    cdef int prepare(self, const Draft* draft, const Word* rows) except -1 nogil
    cdef bint advance(self, bint pairs) noexcept nogil

    cdef inline Word* prefix(self, int length) noexcept nogil:
        return self.prefixes + <size_t>length * self.coverage.words


cdef void copy_draft(Draft* out, const Draft* draft, int words) noexcept nogil
cdef void omit(Draft* draft, int first, int second) noexcept nogil
cdef void find_cover(Draft* draft, const Word* rows, Coverage coverage) noexcept nogil


cdef inline int label_of(const Draft* draft) noexcept nogil:
    return draft.standing.covered.label


cdef inline void append_condition(Draft* draft, Condition condition, Coverage coverage) noexcept nogil:
    draft.conditions[draft.length] = condition
    draft.length += 1
    coverage.restrict(draft.cover, &condition)
