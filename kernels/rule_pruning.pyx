"""Drop conditions from a rule while its score on held-out rows does not fall."""

from synth.kernels.coverage cimport Coverage, Covered
from synth.kernels.drafts cimport Draft, Omissions, label_of, omit
from synth.kernels.formulas cimport Calculator, take_work
from synth.kernels.heuristics cimport Counts, Heuristic, any_worth, counts_of
from synth.kernels.row_sets cimport Word


cdef struct Judge:
    Heuristic heuristic
    Covered whole
    int classes


cdef double judge_cover(const Judge* judge, Calculator calculator, const Word* cover, Coverage coverage) noexcept nogil:
    """A gain is measured from the empty rule."""
    cdef Covered covered = coverage.weigh(cover, judge.whole.label)
    cdef Counts counts = counts_of(covered, judge.whole, judge.whole, coverage.quantum, judge.classes)
    cdef double score = any_worth(judge.heuristic, calculator, counts)
    if calculator is not None:
        coverage.budget.work += take_work(calculator)
    return score


cdef int prune_rule(
    Draft* draft, Pruning pruning, Calculator calculator, const Word* rows, int classes, Omissions omissions
) except -1 nogil:
    """The class stays, and the cover is left to the caller. Without rows to judge by, nothing is dropped."""
    if pruning.dropping == NO_CONDITION:
        return 0
    cdef Judge judge = Judge(pruning.heuristic, omissions.coverage.weigh(rows, label_of(draft)), classes)
    if judge.whole.total == 0:
        return 0
    omissions.prepare(draft, rows)
    cdef double score, best = judge_cover(&judge, calculator, omissions.prefix(draft.length), omissions.coverage)
    cdef int length, first, second
    if pruning.dropping != ANY_ONE and pruning.dropping != ANY_TWO:
        for length in range(draft.length - 1, -1 if pruning.dropping == FINAL_RUN_OR_ALL else 0, -1):
            score = judge_cover(&judge, calculator, omissions.prefix(length), omissions.coverage)
            if score >= best:
                draft.length, best = length, score
            elif pruning.dropping == THE_LAST:
                break
        return 0
    while True:
        first = second = -1
        while omissions.advance(pruning.dropping == ANY_TWO):
            score = judge_cover(&judge, calculator, omissions.cover, omissions.coverage)
            if score >= best:  # the later conditions were chosen on fewer rows, so they go first
                first, second, best = omissions.first, omissions.second, score
        if first < 0:
            return 0
        omit(draft, first, second)
        omissions.prepare(draft, rows)
