"""RIPPER's description length of one class's rules and of their exceptions, in bits (Cohen; Quinlan)."""

cimport cython
from libc.math cimport log2

from synth.kernels.coverage cimport Covered
from synth.kernels.drafts cimport Drafts
from synth.kernels.memory cimport Pool
from synth.kernels.row_sets cimport Word, copy_set, intersect, subtract


cdef double subset_bits(double size, double chosen, double chance) noexcept nogil:
    """To name `chosen` of `size` things, each having that chance."""
    chance = min(chance, 1 - 1e-12)
    return (-chosen * log2(chance) if chance > 0 else 0) - (size - chosen) * log2(1 - chance) if size > 0 else 0


cpdef double rule_bits(int length, double n_conditions) noexcept nogil:
    """Halved, since many conditions say nearly the same."""
    if length == 0:
        return 0
    cdef double bits = log2(length) + (2 * log2(log2(length)) if length > 1 else 0)
    n_conditions = max(n_conditions, length)
    return 0.5 * (bits + subset_bits(n_conditions, length, length / n_conditions))


cpdef double exception_bits(
    double covered, double uncovered, double false_positives, double false_negatives, double expected_share
) noexcept nogil:
    """`expected_share` is the part of the errors expected to be false positives."""
    cdef double errors = false_positives + false_negatives
    cdef double in_covered = expected_share * errors if covered > uncovered else false_positives
    cdef double in_uncovered = false_negatives if covered > uncovered else (1 - expected_share) * errors
    return (
        log2(covered + uncovered + 1)
        + subset_bits(covered, false_positives, in_covered / covered if covered > 0 else 0)
        + subset_bits(uncovered, false_negatives, in_uncovered / uncovered if uncovered > 0 else 0)
    )


@cython.final
cdef class Ledger:
    def __init__(self, Drafts rules, double n_conditions):
        self.pool, self.rules, self.coverage, self.n_conditions = Pool(), rules, rules.coverage, n_conditions
        self.left, self.taken = self.coverage.new_sets(1), self.coverage.new_sets(1)

    cdef void open(self, const Word* scope, int label, double expected_share) noexcept nogil:
        """Start on a class, whose rules will be the next ones added."""
        self.scope, self.first, self.expected_share = scope, self.rules.count, expected_share
        self.whole = self.coverage.weigh(scope, label)

    cdef int recount(self) except -1 nogil:
        cdef int rule, words = self.coverage.words
        self.added = <Covered*>self.pool.resize(self.added, self.rules.n_made + 1, sizeof(Covered))
        self.covered = Covered(self.whole.label, 0, 0)
        copy_set(self.left, self.scope, words)
        for rule in range(self.first, self.rules.count):
            intersect(self.taken, self.left, self.rules.at[rule].cover, words)
            subtract(self.left, self.left, self.taken, words)
            self.added[rule] = self.coverage.weigh(self.taken, self.whole.label)
            self.covered.positive += self.added[rule].positive
            self.covered.total += self.added[rule].total
            self.coverage.budget.spend(100 + words)
        return 0

    cdef double data_bits(self, Covered covered) noexcept nogil:
        cdef double quantum = self.coverage.quantum
        return exception_bits(
            covered.total * quantum,
            (self.whole.total - covered.total) * quantum,
            (covered.total - covered.positive) * quantum,
            (self.whole.positive - covered.positive) * quantum,
            self.expected_share,
        )

    cdef double total_bits(self) noexcept nogil:
        """As of the last recount."""
        cdef double bits = self.data_bits(self.covered)
        cdef int rule
        for rule in range(self.first, self.rules.count):
            bits += rule_bits(self.rules.at[rule].length, self.n_conditions)
        return bits

    cdef bint strike(self, int rule, double* saved) noexcept nogil:
        """Take a rule out of the counts if that lengthens nothing, or if it is wrong at least half the time."""
        cdef Covered added = self.added[rule]
        cdef Covered rest = Covered(
            added.label, self.covered.positive - added.positive, self.covered.total - added.total
        )
        cdef double saving = (
            rule_bits(self.rules.at[rule].length, self.n_conditions)
            + self.data_bits(self.covered) - self.data_bits(rest)
        )
        if saving < 0 and 2 * added.positive > added.total:
            return False
        self.covered = rest
        saved[0] += saving
        return True

    cdef double bits_with(self, int rule) except? -1 nogil:
        """What the variants of a rule compete on: its bits and the data's, less what striking later rules saves."""
        self.recount()
        cdef double saved = 0, bits = self.data_bits(self.covered)
        cdef int later
        for later in range(rule + 1, self.rules.count):
            self.strike(later, &saved)
        return bits - saved + rule_bits(self.rules.at[rule].length, self.n_conditions)

    cdef int delete_costly(self) except -1 nogil:
        cdef double saved = 0
        cdef int rule
        self.recount()
        for rule in range(self.rules.count - 1, self.first - 1, -1):
            if self.strike(rule, &saved):
                self.rules.remove(rule)
        return 0
