"""Cut points for a sample's numeric columns: by entropy and MDL, by equal frequency or width, or around zero.

Missing values are left out, and a value equal to a cut goes down.
"""

cimport cython
from libc.math cimport INFINITY, isinf, log2, pow, sqrt
from libc.string cimport memcpy, memmove, memset

from synth.kernels.core.budget cimport Budget
from synth.kernels.core.memory cimport Pool, copy_doubles, ints
from synth.kernels.core.numerics cimport MERIT_SLACK, n_log_n, total_of
from synth.kernels.data.sample cimport Sample
from synth.kernels.data.table cimport MISSING, Column, Entry, Table, first_above
from synth.kernels.splits.cuts cimport threshold_between

import numpy as np


# Fayyad and Irani's discretisation (1993): cut where the class entropy falls most, while a cut pays for itself.
#
# A column's entries are counted once, in blocks. The recursion works on the blocks' running sums, and looks inside a
# block only if a bound says that the best cut may be there.

cdef struct Block:
    # Neighbouring values of a column. Its first and last entries are in the sample; the commonest value has none.
    int start, end
    int low, high  # codes
    int next
    # Within the span being cut, weight times entropy:
    double floor  # that no cut inside the block goes below
    double beyond  # of the cut just above it


cdef struct Span:
    int first, last  # blocks; the last is outside


cdef struct SpanClasses:
    # A span's classes.
    int present
    double rows, weight
    double entropy  # in bits


cdef struct BlockCut:
    int block
    int entry  # the first above the cut, or -1 for the block's end
    double left_over  # weight times entropy


cdef inline double term(const double* known, double count) noexcept nogil:
    return known[<int>count] if known else n_log_n(count)


cdef inline void offer(BlockCut* best, int block, int entry, double left_over, double weight) noexcept nogil:
    if left_over < best.left_over - MERIT_SLACK * weight:
        best[0] = BlockCut(block, entry, left_over)


@cython.final
cdef class EntropyCutter:
    cdef Pool pool
    cdef Table table
    cdef Budget budget
    cdef bint unit
    cdef int classes, block_size
    cdef int* labels  # by row of the table; `classes` outside the sample
    cdef double* weights  # likewise, and 0 outside; NULL if all are 1
    cdef const Entry* entries
    cdef Block* blocks
    cdef int n_blocks, capacity
    cdef double* sums  # by block, of all before it: each class's weight, then the rows, then the whole weight
    cdef Span* stack
    # By class:
    cdef int* sampled_rows
    cdef int* unlisted_rows
    cdef int* tally
    cdef int* present  # a list of those in the span
    cdef double* sampled_weights
    cdef double* low
    cdef double* high
    cdef double* counts

    cdef inline double* before(self, int block) noexcept nogil:
        return self.sums + <size_t>block * (self.classes + 2)

    cdef inline bint is_sampled(self, int entry) noexcept nogil:
        return self.labels[self.entries[entry].row] < self.classes

    def __init__(self, Sample sample, Budget budget):
        cdef int i, row, classes = sample.table.n_classes
        self.pool, self.table, self.budget, self.unit = Pool(), sample.table, budget, sample.members.unit
        # Small blocks are many to survey, and large ones are slow to scan.
        self.classes, self.block_size = classes, max(8 + classes, <int>(0.5 * sqrt(sample.members.count)))
        self.labels = <int*>self.pool.take(self.table.n_rows, sizeof(int))
        self.stack = <Span*>self.pool.take(sample.members.count + 1, sizeof(Span))
        self.sampled_rows = <int*>self.pool.take_zeros(classes + 1, 4 * sizeof(int))
        self.unlisted_rows, self.tally = self.sampled_rows + classes + 1, self.sampled_rows + 2 * (classes + 1)
        self.present = self.tally + classes + 1
        self.sampled_weights = <double*>self.pool.take_zeros(classes + 1, 4 * sizeof(double))
        self.low, self.high = self.sampled_weights + classes + 1, self.sampled_weights + 2 * (classes + 1)
        self.counts = self.high + classes + 1
        if not self.unit:
            self.weights = <double*>self.pool.take_zeros(self.table.n_rows, sizeof(double))
        for row in range(self.table.n_rows):
            self.labels[row] = classes
        for i in range(sample.members.count):
            row = sample.members.rows[i]
            self.labels[row] = self.table.labels[row]
            self.sampled_rows[self.labels[row]] += 1
            if not self.unit:
                self.weights[row] = sample.members.weights[i]
                self.sampled_weights[self.labels[row]] += self.weights[row]

    cdef int new_block(self) except -1 nogil:
        if self.n_blocks == self.capacity:
            self.capacity = 2 * self.capacity + 64
            self.blocks = <Block*>self.pool.resize(self.blocks, self.capacity, sizeof(Block))
            self.sums = <double*>self.pool.resize(self.sums, self.capacity, (self.classes + 2) * sizeof(double))
        self.n_blocks += 1
        self.blocks[self.n_blocks - 1].next = self.n_blocks
        return self.n_blocks - 1

    cdef void count(self, int start, int end, double* out) noexcept nogil:
        """Each class's weight among these entries, and then their rows. They also leave `unlisted_rows`."""
        cdef const Entry* entries = self.entries
        cdef const int* labels = self.labels
        cdef int* tally = self.tally
        cdef int i, rows, classes = self.classes
        for i in range(start, end):
            tally[labels[entries[i].row]] += 1
        rows, tally[classes] = end - start - tally[classes], 0
        for i in range(classes):
            self.unlisted_rows[i] -= tally[i]
            out[i], tally[i] = tally[i], 0
        if not self.unit:
            memset(out, 0, (classes + 1) * sizeof(double))
            for i in range(start, end):
                out[labels[entries[i].row]] += self.weights[entries[i].row]
        out[classes] = rows

    cdef int end_of_block(self, int start, int end) noexcept nogil:
        """A block ends where a value does. A value of many entries gets a block of its own."""
        cdef const Entry* entries = self.entries
        cdef int at = min(start + self.block_size, end), limit = min(at + self.block_size, end)
        cdef int code = entries[at - 1].code
        if limit == end or entries[limit].code != code:
            return at + first_above(entries + at, limit - at, code)
        if entries[start].code != code:
            return start + first_above(entries + start, at - start, code - 1)
        while limit < end and entries[limit].code == code:
            at, limit = limit, limit + min(limit - start, end - limit)
        return at + first_above(entries + at, limit - at, code)

    cdef int append_blocks(self, int start, int end) except -1 nogil:
        """Each gets its own counts in place of its sums."""
        cdef int at, last, following
        while start < end:
            if not self.is_sampled(start):
                start += 1
                continue
            last = following = self.end_of_block(start, end)
            while not self.is_sampled(last - 1):
                last -= 1
            at = self.new_block()
            self.blocks[at].start, self.blocks[at].end = start, last
            self.blocks[at].low, self.blocks[at].high = self.entries[start].code, self.entries[last - 1].code
            self.count(start, last, self.before(at))
            start = following
        return 0

    cdef int gather(self, const Column* column) except -1 nogil:
        """Make the column's blocks, then an empty one to end them, and return the first."""
        cdef int at, j, below = first_above(column.entries, column.known, column.common), classes = self.classes
        cdef double* running = self.counts
        cdef double* own
        self.entries, self.n_blocks = column.entries, 0
        memcpy(self.unlisted_rows, self.sampled_rows, classes * sizeof(int))
        self.append_blocks(0, below)
        cdef int common = self.new_block()
        self.blocks[common].low = self.blocks[common].high = column.common
        self.append_blocks(below, column.known)
        self.count(column.known, column.count, self.before(self.new_block()))

        # The commonest value has what the entries leave.
        own = self.before(common)
        memset(own, 0, (classes + 1) * sizeof(double))
        memcpy(running, self.sampled_weights, classes * sizeof(double))
        for at in range(0 if self.unit else self.n_blocks):
            for j in range(classes):
                running[j] -= self.before(at)[j]
        for j in range(classes):
            own[j] = self.unlisted_rows[j] if self.unit or self.unlisted_rows[j] == 0 else max(running[j], 0.0)
            own[classes] += self.unlisted_rows[j]
        cdef bint is_absent = own[classes] == 0
        if is_absent and common > 0:
            self.blocks[common - 1].next = common + 1

        memset(running, 0, (classes + 1) * sizeof(double))
        for at in range(self.n_blocks):
            own = self.before(at)
            own[classes + 1] = total_of(running, classes)
            for j in range(classes + 1):
                own[j], running[j] = running[j], running[j] + own[j]
        self.budget.spend(60 + column.count * (1 if self.unit else 3) + self.n_blocks * (10 + 2 * classes))
        return is_absent and common == 0

    cdef SpanClasses spread(self, int first, int last) noexcept nogil:
        """Also lists the classes that are present."""
        cdef const double* known = self.table.n_log_n if self.unit else NULL
        cdef const double* base = self.before(first)
        cdef const double* top = self.before(last)
        cdef int j, present = 0, classes = self.classes
        cdef double terms = 0, weight = top[classes + 1] - base[classes + 1]
        for j in range(classes):
            self.present[present] = j
            present += top[j] > base[j]
            terms += term(known, top[j] - base[j])
        return SpanClasses(present, top[classes] - base[classes], weight, (term(known, weight) - terms) / weight)

    cdef double survey(self, Span span, const SpanClasses* whole) except? -1 nogil:
        """Give each block its `floor` and `beyond`, and return the least that a cut between blocks leaves.

        Weight times entropy is concave in each class's weight, and rises faster for the other classes being there.
        So no cut in a block leaves less than if each of its classes joined, whole and alone, the side that suits it.
        """
        cdef const double* known = self.table.n_log_n if self.unit else NULL
        cdef const double* base = self.before(span.first)
        cdef const double* top = self.before(span.last)
        cdef const double* start
        cdef const double* end
        cdef double* low = self.low
        cdef double* high = self.high
        cdef double left, right, left_term, right_term, size, fresh, to_low, to_high, floor
        cdef double low_terms = 0, high_terms = 0, least = INFINITY
        cdef int i, j, at = span.first, total = self.classes + 1, count = 0
        for i in range(whole.present):
            j = self.present[i]
            low[j], high[j] = 0, term(known, top[j] - base[j])
            high_terms += high[j]
        while at != span.last:
            start, end = self.before(at), self.before(self.blocks[at].next)
            left, right = start[total] - base[total], top[total] - end[total]
            left_term, right_term = term(known, left), term(known, right)
            floor = left_term - low_terms
            for i in range(whole.present):
                j = self.present[i]
                size = end[j] - start[j]
                if known == NULL and size == 0:
                    continue
                fresh = term(known, end[j] - base[j])
                to_low, low[j] = fresh - low[j], fresh
                fresh = term(known, top[j] - end[j])
                to_high, high[j] = high[j] - fresh, fresh
                low_terms, high_terms = low_terms + to_low, high_terms - to_high
                floor += min(
                    term(known, left + size) - left_term - to_low, term(known, right + size) - right_term - to_high
                )
            self.blocks[at].floor = floor + right_term - high_terms
            self.blocks[at].beyond = term(known, end[total] - base[total]) - low_terms + right_term - high_terms
            least, at, count = min(least, self.blocks[at].beyond), self.blocks[at].next, count + 1
        self.budget.spend((count + 2) * (5 + whole.present * (3 if known else 20)))
        return least

    cdef int scan(self, Span span, const SpanClasses* whole, int at, BlockCut* best) except -1 nogil:
        """Offer every cut inside a block."""
        cdef const double* known = self.table.n_log_n if self.unit else NULL
        cdef const double* base = self.before(span.first)
        cdef const double* top = self.before(span.last)
        cdef const double* start = self.before(at)
        cdef const Entry* entries = self.entries
        cdef double* low = self.low
        cdef double* high = self.high
        cdef double* own_terms = self.counts
        cdef double fresh, weight, terms = 0, left = start[self.classes + 1] - base[self.classes + 1]
        cdef double total = whole.weight
        cdef BlockCut found = best[0]
        cdef int i, j, code = self.blocks[at].low, last = self.blocks[at].high, classes = self.classes
        for j in range(classes):
            low[j], high[j] = start[j] - base[j], top[j] - start[j]
            own_terms[j] = term(known, low[j]) + term(known, high[j])
            terms += own_terms[j]
        for i in range(self.blocks[at].start, self.blocks[at].end):
            j = self.labels[entries[i].row]
            if j == classes:
                continue
            if entries[i].code != code:
                code = entries[i].code
                offer(&found, at, i, term(known, left) + term(known, total - left) - terms, total)
                if code == last:
                    break
            weight = 1 if known else self.weights[entries[i].row]
            left, low[j], high[j] = left + weight, low[j] + weight, high[j] - weight
            fresh = term(known, low[j]) + term(known, high[j])
            terms, own_terms[j] = terms + (fresh - own_terms[j]), fresh
        best[0] = found
        return self.budget.spend((classes + self.blocks[at].end - self.blocks[at].start) * (4 if known else 20))

    cdef int divide(self, int at, int entry) except -1 nogil:
        """Make a new block of this one's entries from `entry` on."""
        cdef int j, upper = self.new_block(), classes = self.classes
        cdef Block* lower = self.blocks + at
        cdef const double* start = self.before(at)
        cdef const double* end = self.before(lower.next)
        cdef double* middle = self.before(upper)
        self.count(lower.start, entry, self.low)
        self.count(entry, lower.end, self.high)
        for j in range(classes + 1):
            # Rounding must not leave a trace of a class that a side lacks.
            middle[j] = min(start[j] + self.low[j], end[j]) if self.high[j] else end[j]
        middle[classes + 1] = total_of(middle, classes)
        self.blocks[upper] = Block(entry, lower.end, self.entries[entry].code, lower.high, lower.next, 0, 0)
        while not self.is_sampled(entry - 1):
            entry -= 1
        lower.end, lower.high, lower.next = entry, self.entries[entry - 1].code, upper
        return 0

    cdef int accepted_cut(self, Span span) except -2 nogil:
        """The block just below the first best cut, if that cut pays for its description; else -1."""
        cdef SpanClasses whole = self.spread(span.first, span.last)
        if whole.present < 2:
            return -1
        # 3^k overflows from k = 647, long after the 2 has ceased to matter.
        cdef double cost = log2(pow(3, whole.present) - 2) if whole.present < 64 else whole.present * log2(3)
        cost += log2(whole.rows - 1) - whole.present * whole.entropy
        cdef BlockCut best = BlockCut(-1, -1, whole.weight * whole.entropy)
        cdef double affordable = best.left_over - cost, ceiling = min(affordable, self.survey(span, &whole))
        cdef const Block* block
        cdef int at = span.first
        while at != span.last:
            block = self.blocks + at
            if block.low != block.high and block.floor <= min(ceiling, best.left_over) + MERIT_SLACK * whole.weight:
                self.scan(span, &whole, at, &best)
            if block.next != span.last:
                offer(&best, at, -1, block.beyond, whole.weight)
            at = block.next
        if best.block < 0 or best.left_over >= affordable:
            return -1
        if best.entry >= 0:
            self.divide(best.block, best.entry)
        at = self.blocks[best.block].next
        cdef SpanClasses low = self.spread(span.first, at), high = self.spread(at, span.last)
        affordable -= low.present * low.entropy + high.present * high.entropy
        return best.block if low.weight * low.entropy + high.weight * high.entropy < affordable else -1

    cdef int cut(self, const Column* column, double* points) except -1 nogil:
        """Write the rising cuts, and return how many."""
        cdef int below, depth = 1, count = 0, first = self.gather(column)
        cdef Span span
        self.stack[0] = Span(first, self.n_blocks - 1)
        # The lower half is taken first, so the spans that stay whole come out in rising order.
        while depth:
            depth -= 1
            span = self.stack[depth]
            below = self.accepted_cut(span)
            if below >= 0:
                below = self.blocks[below].next
                self.stack[depth], self.stack[depth + 1] = Span(below, span.last), Span(span.first, below)
                depth += 2
            elif depth:
                below = span.first
                while self.blocks[below].next != span.last:
                    below = self.blocks[below].next
                points[count] = threshold_between(
                    column.values[self.blocks[below].high], column.values[self.blocks[span.last].low]
                )
                count += 1
        return count


# The unsupervised methods, and what Python calls.

cdef struct ValueCount:
    # Rows of one value and one class.
    int code
    int label
    int rows
    double weight


@cython.final
cdef class Discretiser:
    cdef Pool pool
    cdef Table table
    cdef Budget budget
    cdef double* by_row  # 0 outside the sample
    cdef ValueCount* classes  # the whole sample
    cdef ValueCount* commons
    cdef ValueCount* items  # the current column's, by rising value
    cdef int* latest  # each class's last item
    cdef const double* values
    cdef int n_items, n_points
    cdef double* points

    def __init__(self, Sample sample, Budget budget):
        cdef int i, row, classes = sample.table.n_classes, room = sample.members.count + classes + 1
        self.pool, self.table, self.budget = Pool(), sample.table, budget
        self.by_row = <double*>self.pool.take_zeros(self.table.n_rows, sizeof(double))
        self.classes = <ValueCount*>self.pool.take_zeros(classes, sizeof(ValueCount))
        self.commons = <ValueCount*>self.pool.take(classes, sizeof(ValueCount))
        self.items = <ValueCount*>self.pool.take(room, sizeof(ValueCount))
        self.latest = <int*>self.pool.take(classes, sizeof(int))
        for i in range(sample.members.count):
            row = sample.members.rows[i]
            self.by_row[row] = sample.members.weights[i]
            self.classes[self.table.labels[row]].rows += 1
            self.classes[self.table.labels[row]].weight += sample.members.weights[i]

    cdef void gather(self, const Column* column) noexcept nogil:
        cdef int i, label, below = first_above(column.entries, column.known, column.common)
        cdef int n_classes = self.table.n_classes
        cdef ValueCount* commons = self.commons
        memcpy(commons, self.classes, n_classes * sizeof(ValueCount))
        self.values, self.n_items, self.n_points = column.values, 0, 0
        self.gather_entries(column.entries, below)
        cdef int gap = self.n_items
        self.n_items += n_classes
        self.gather_entries(column.entries + below, column.count - below)
        # The commonest value has what the entries leave, and fills the gap that was kept for it.
        cdef int end = self.n_items, rest = gap + n_classes
        for i in range(end):
            if not gap <= i < rest:
                commons[self.items[i].label].rows -= self.items[i].rows
                commons[self.items[i].label].weight -= self.items[i].weight
        while end > rest and self.items[end - 1].code == MISSING:
            end -= 1
        for label in range(n_classes):
            self.items[gap] = ValueCount(column.common, label, commons[label].rows, commons[label].weight)
            gap += commons[label].rows > 0
        memmove(self.items + gap, self.items + rest, (end - rest) * sizeof(ValueCount))
        self.n_items = gap + end - rest

    cdef void gather_entries(self, const Entry* entries, int count) noexcept nogil:
        """Append the sample's entries, merging those of one value and class."""
        cdef int i, label, at, code = -1, start = 0, end = self.n_items
        cdef const int* labels = self.table.labels
        cdef int* latest = self.latest
        cdef ValueCount* items = self.items
        cdef double weight
        memset(latest, -1, self.table.n_classes * sizeof(int))
        for i in range(count):
            weight, label = self.by_row[entries[i].row], labels[entries[i].row]
            if weight == 0:
                continue
            start = start if entries[i].code == code else end
            code, at = entries[i].code, latest[label]
            if at < start:
                items[end], latest[label] = ValueCount(code, label, 1, weight), end
                end += 1
            else:
                items[at].rows += 1
                items[at].weight += weight
        self.n_items = end

    cdef inline double value(self, int item) noexcept nogil:
        return self.values[self.items[item].code]

    cdef void drop_infinite(self) noexcept nogil:
        cdef int i, kept = 0
        if self.n_items and (isinf(self.value(0)) or isinf(self.value(self.n_items - 1))):
            for i in range(self.n_items):
                if not isinf(self.value(i)):
                    self.items[kept] = self.items[i]
                    kept += 1
            self.n_items = kept

    cdef inline void cut_at(self, double point) noexcept nogil:
        self.points[self.n_points] = point
        self.n_points += 1

    cdef inline void cut_before(self, int item) noexcept nogil:
        self.cut_at(threshold_between(self.value(item - 1), self.value(item)))

    cdef void cut_by_frequency(self, int bins) noexcept nogil:
        """Close a bin when the next value would take it further from an equal share of what is left."""
        cdef double left = 0, held = 0, weight
        cdef int i, start = 0
        for i in range(self.n_items):
            left += self.items[i].weight
        while start < self.n_items and bins > 1:
            i, weight = start, 0
            while i < self.n_items and self.items[i].code == self.items[start].code:
                weight += self.items[i].weight
                i += 1
            if start and held + weight / 2 > left / bins * (1 + MERIT_SLACK):
                self.cut_before(start)
                left, held, bins = left - held, 0, bins - 1
            start, held = i, held + weight

    cdef void cut_by_width(self, int bins) noexcept nogil:
        cdef double point, low = self.value(0), high = self.value(self.n_items - 1), last = low
        cdef int i
        for i in range(1, bins):
            point = 2 * (low / 2 + (high / 2 - low / 2) / bins * i)  # halves cannot overflow
            if last < point < high:
                self.cut_at(point)
                last = point

    cdef void cut_around_zero(self) noexcept nogil:
        """Negative, zero and positive values each get a bin, if they occur."""
        cdef int i
        for i in range(1, self.n_items):
            if self.value(i - 1) <= 0 < self.value(i):
                self.cut_at(0)
            elif self.value(i - 1) < 0 == self.value(i):
                self.cut_before(i)

    cdef int cut(self, const Column* column, Method method, int bins, double* points) except -1 nogil:
        """Write the rising cuts, and return how many."""
        self.budget.spend(5 * (column.count + self.table.n_classes))
        self.gather(column)
        self.points = points
        if method == EQUAL_WIDTH:
            self.drop_infinite()
        if self.n_items == 0:
            return 0
        if method == EQUAL_FREQUENCY:
            self.cut_by_frequency(bins)
        elif method == EQUAL_WIDTH:
            self.cut_by_width(bins)
        else:
            self.cut_around_zero()
        return self.n_points


def cut_points(Sample sample, Method method, int bins, Budget budget):
    """`(starts, points)`: column `j` of the table has the rising cuts `points[starts[j]:starts[j + 1]]`.

    Nominal columns, and those outside the sample, have none. Only the two equal methods read `bins`.
    """
    sample.table.check_sorted()
    cdef EntropyCutter by_entropy = EntropyCutter(sample, budget) if method == MDL else None
    cdef Discretiser discretiser = None if method == MDL else Discretiser(sample, budget)
    cdef Pool pool = Pool()
    starts = np.zeros(sample.table.n_columns + 1, dtype=np.intc)
    cdef int* sizes = ints(starts) + 1
    cdef int i, j, total = 0, room = 64
    cdef double* points = <double*>pool.take(max(sample.members.count, bins), sizeof(double))
    cdef double* found = <double*>pool.take(room, sizeof(double))
    with nogil:
        for i in range(sample.n_columns):
            j = sample.column_list[i]
            if sample.table.columns[j].nominal:
                continue
            if method == MDL:
                sizes[j] = by_entropy.cut(sample.table.columns + j, points)
            else:
                sizes[j] = discretiser.cut(sample.table.columns + j, method, bins, points)
            if total + sizes[j] > room:
                room = 2 * (total + sizes[j])
                found = <double*>pool.resize(found, room, sizeof(double))
            memcpy(found + total, points, sizes[j] * sizeof(double))
            total += sizes[j]
    return starts.cumsum(dtype=np.intc), copy_doubles(found, total)
