"""Choose a node's test among its columns."""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport uint64_t

from synth.kernels.core.budget cimport Budget
from synth.kernels.core.memory cimport Pool
from synth.kernels.core.numerics cimport MERIT_SLACK, draw
from synth.kernels.core.simd cimport LARGE_ARRAY, prefetch
from synth.kernels.core.sorting cimport Keyed, sort_keyed
from synth.kernels.data.sample cimport Sample
from synth.kernels.data.table cimport Column, first_above
from synth.kernels.splits.criteria cimport GAIN_RATIO, GINI, follows_gain
from synth.kernels.splits.cuts cimport threshold_between
from synth.kernels.splits.grouping cimport MULTIWAY, ONE_AGAINST_REST
from synth.kernels.splits.histograms cimport COARSE_BINS, new_histograms
from synth.kernels.splits.partition cimport NodeEntries, Partitioner, Segment
from synth.kernels.splits.scoring cimport Score, ScoreOptions, is_cut, new_scorer
from synth.kernels.tree.structure cimport LEAF, NUMERIC, UNKNOWN, Test, Tree


cdef Splitter new_splitter(Sample sample, SplitOptions options, uint64_t seed, Budget budget):
    sample.table.check_sorted()
    cdef Splitter splitter = Splitter.__new__(Splitter)
    cdef Pool pool = Pool()
    cdef const Column* column
    cdef int i
    splitter.pool, splitter.table, splitter.budget = pool, sample.table, budget
    splitter.options, splitter.random, splitter.n_sampled = options, seed, sample.members.count
    splitter.scorer = new_scorer(sample.table, options.scoring)
    # Gain ratio needs every column's gain for the average, and a random draw must know which are useful.
    splitter.scorer.best_only = options.scoring.criterion != GAIN_RATIO and not options.n_random
    splitter.scores = <Score*>pool.take(sample.n_columns, sizeof(Score))
    splitter.order = <Keyed*>pool.take(2 * sample.n_columns, sizeof(Keyed))
    splitter.routes = <int*>pool.take(sample.table.most_categories + 1, sizeof(int))
    splitter.in_sample = <unsigned char*>pool.take_zeros(sample.table.n_rows, 1)
    for i in range(sample.members.count):
        splitter.in_sample[sample.members.rows[i]] = True

    # C4.5 keeps columns with this many categories out of the average gain, unless it has no others.
    splitter.many_values = INFINITY
    for i in range(sample.n_columns):
        column = sample.table.columns + sample.column_list[i]
        if not column.nominal or column.n_values < 0.3 * sample.members.count:
            splitter.many_values = 0.3 * sample.members.count
            break
    return splitter


cdef inline void fetch(const Segment* segment) noexcept nogil:
    """A search for the commonest value, and the walk back to it, are no pattern that a processor would foresee."""
    cdef int i
    for i in range(0, segment.count if segment.count < 4096 else 0, 8):
        prefetch(segment.entries + i)


@cython.final
cdef class Splitter:
    cdef int choose_histograms(self, Sample sample, Partitioner partitioner, int most_leaves) except -1:
        """Give the scorer `Histograms`, if they would find the same tests for the same work, and sooner."""
        cdef const ScoreOptions* scoring = &self.options.scoring
        cdef bint is_gini = scoring.criterion == GINI
        # A coarse bin does not tell how many values it has. The penalty needs that, and so does the work of Gini.
        cdef bint may_be_coarse = self.scorer.best_only and not scoring.penalise_cuts
        cdef const Column* column
        cdef int i
        if self.options.n_random or self.table.has_missing or not sample.members.unit:
            return 0
        if not (is_gini or follows_gain(scoring.criterion)):
            return 0
        for i in range(sample.n_columns):
            column = self.table.columns + sample.column_list[i]
            if not is_cut(column) or column.least_gap <= scoring.least_gap:
                return 0
            if is_gini and column.n_values > COARSE_BINS and column.n_values <= column.count:
                may_be_coarse = False
        self.scorer.histograms = new_histograms(sample, partitioner, most_leaves, may_be_coarse)
        return 0

    cdef int find(self, const NodeEntries* part, const double* counts, Tree tree, Split* split) except -1 nogil:
        """The first of the best columns wins. A nominal test's routes are added to `tree`."""
        self.score_segments(part, counts)
        cdef double least_gain = self.least_gain(part)
        cdef int i
        split.segment, split.merit, split.test.column = -1, 0, LEAF
        for i in range(part.n_segments):
            if (
                self.scores[i].valid
                and self.scores[i].merit > split.merit + MERIT_SLACK
                and self.scores[i].gain >= least_gain
            ):
                split.segment, split.merit = i, self.scores[i].merit
        return self.write_test(part, tree, split) if split.segment >= 0 else 0

    cdef int score_segments(self, const NodeEntries* part, const double* counts) except -1 nogil:
        cdef int i, chosen, useful = 0, scored = 0, count = part.n_segments
        cdef const Keyed* order = self.shuffle_segments(part) if self.options.n_random else NULL
        cdef int horizon = 0 if part.histogram != NULL and self.scorer.histograms.is_coarse else count
        self.scorer.enter(part, counts)
        if self.scorer.custom is not None and self.scorer.custom.collects_cuts:
            self.collect_cuts(part, order)
        for i in range(count):
            chosen = i
            if i == horizon:
                horizon = self.scorer.look_ahead(part, i)
            if self.options.n_random:
                if useful == self.options.n_random:
                    break
                chosen = order[i].item
            if self.scorer.cannot_win(part.segments + chosen):
                self.scores[chosen].valid = False
                continue
            if part.n_entries > LARGE_ARRAY and i + 1 < count and order == NULL and part.histogram == NULL:
                fetch(part.segments + i + 1)
            self.scorer.score(part.segments + chosen, self.scores + chosen)
            scored += 1
            useful += self.scores[chosen].valid and self.scores[chosen].merit > MERIT_SLACK
            if scored % 64 == 0 or part.rows.count > 4096:
                self.budget.spend(self.scorer.take_work())
        if self.scorer.custom is not None:
            self.scorer.custom.check()
        return self.budget.spend(self.scorer.take_work() + 2 * count + 18 * scored + 2 * part.rows.count)

    cdef int collect_cuts(self, const NodeEntries* part, const Keyed* order) except -1 nogil:
        """Show the custom criterion every cut, in the order in which it will be asked for their merits."""
        cdef const Segment* segment
        cdef Score score
        cdef int i
        self.scorer.custom.is_collecting = True
        for i in range(part.n_segments):
            segment = part.segments + (i if order == NULL else order[i].item)
            if is_cut(self.table.columns + segment.column):
                self.scorer.score(segment, &score)
                self.budget.spend(self.scorer.take_work())
        return self.scorer.custom.end_collecting()

    cdef const Keyed* shuffle_segments(self, const NodeEntries* part) noexcept nogil:
        """Each column draws its own place, since which useless ones are still listed depends on the whole table."""
        cdef uint64_t state, node = draw(&self.random)
        cdef int i
        for i in range(part.n_segments):
            state = node + part.segments[i].column
            self.order[i].key, self.order[i].item = (1 << 24) + (draw(&state) >> 40), i
            self.scores[i].valid = False
        return sort_keyed(self.order, self.order + part.n_segments, part.n_segments)

    cdef double least_gain(self, const NodeEntries* part) noexcept nogil:
        """Gain ratio favours lopsided splits, so C4.5 admits only those of at least average gain."""
        if self.options.scoring.criterion != GAIN_RATIO:
            return -INFINITY
        cdef const Column* column
        cdef double total = 0
        cdef int i, count = 0
        for i in range(part.n_segments):
            if self.scores[i].valid:
                column = self.table.columns + part.segments[i].column
                if not column.nominal or column.n_values < self.many_values:
                    total += self.scores[i].gain
                    count += 1
        return total / count - 1e-3 if count else INFINITY

    cdef int write_test(self, const NodeEntries* part, Tree tree, Split* split) except -1 nogil:
        cdef const Segment* segment = part.segments + split.segment
        cdef const Column* column = self.table.columns + segment.column
        cdef Score* score = self.scores + split.segment
        cdef Test* test = &split.test
        cdef int i, branching = self.scorer.options.branching
        test.column, test.n_branches, test.has_missing_branch, test.threshold = segment.column, 2, False, 0
        if not column.nominal:
            test.routes, test.threshold = NUMERIC, threshold_between(score.low, score.high)
            if self.options.threshold_at_value:
                test.threshold = self.lower_to_value(column, test.threshold)
            return 0

        if branching == MULTIWAY or is_cut(column):
            test.n_branches = column.n_values
            for i in range(column.n_values):
                self.routes[i] = i
        else:
            self.scorer.score(segment, score)  # the grouper remembers only its latest column
            for i in range(column.n_values):
                self.routes[i] = 1 if branching == ONE_AGAINST_REST else UNKNOWN
            for i in range(self.scorer.grouper.by_value.branches):
                self.routes[self.scorer.grouper.categories[i]] = self.scorer.grouper.sides[i]
        test.routes = tree.add_routes(self.routes, column.n_values)
        return 0

    cdef double lower_to_value(self, const Column* column, double threshold) noexcept nogil:
        """The largest value in the whole sample, not only in the node, that is at most the threshold."""
        cdef int low = 0, high = column.n_values, middle
        while high - low > 1:
            middle = (low + high) // 2
            if column.values[middle] <= threshold:
                low = middle
            else:
                high = middle
        cdef int i = first_above(column.entries, column.known, low) - 1
        while i >= 0 and not self.in_sample[column.entries[i].row]:
            i -= 1
        cdef int code = column.entries[i].code if i >= 0 else -1
        if code < column.common <= low and (code < 0 or self.has_common(column)):
            code = column.common
        return column.values[code] if code >= 0 and column.values[code] > -INFINITY else threshold

    cdef bint has_common(self, const Column* column) noexcept nogil:
        """Whether some row of the sample has the column's commonest value."""
        if column.count < self.n_sampled:
            return True
        cdef int i, others = 0
        for i in range(column.count):
            others += self.in_sample[column.entries[i].row]
        return others < self.n_sampled
