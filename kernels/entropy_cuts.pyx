"""Fayyad and Irani's discretisation (1993): cut where the class entropy falls most, while a cut pays for itself.

A column's entries are counted once, in blocks. The recursion works on the blocks' running sums, and looks inside a
block only if a bound says that the best cut may be there.
"""

cimport cython
from libc.math cimport INFINITY, log2, pow
from libc.string cimport memcpy, memset

from synth.kernels.budget cimport Budget
from synth.kernels.cuts cimport threshold_between
from synth.kernels.memory cimport Pool
from synth.kernels.numerics cimport MERIT_SLACK, n_log_n, total_of
from synth.kernels.sample cimport Sample
from synth.kernels.table cimport Column, Entry, first_above


cdef inline double term(const double* known, double count) noexcept nogil:
    return known[<int>count] if known else n_log_n(count)


cdef inline void offer(Cut* best, int block, int entry, double left_over, double weight) noexcept nogil:
    if left_over < best.left_over - MERIT_SLACK * weight:
        best[0] = Cut(block, entry, left_over)


@cython.final
cdef class EntropyCutter:
    def __init__(self, Sample sample, Budget budget):
        cdef int i, row, classes = sample.table.n_classes
        self.pool, self.table, self.budget, self.unit = Pool(), sample.table, budget, sample.members.unit
        self.classes, self.block_size = classes, 16 + 2 * classes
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
            while at < end and entries[at].code == code:
                at += 1
        elif entries[start].code == code:
            at += first_above(entries + at, end - at, code)
        else:
            while entries[at - 1].code == code:
                at -= 1
        return at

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

    cdef Spread spread(self, int first, int last) noexcept nogil:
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
        return Spread(present, top[classes] - base[classes], weight, (term(known, weight) - terms) / weight)

    cdef double survey(self, Span span, const Spread* whole) except? -1 nogil:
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

    cdef int scan(self, Span span, const Spread* whole, int at, Cut* best) except -1 nogil:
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
        cdef int i, j, code = self.blocks[at].low
        for j in range(self.classes):
            low[j], high[j] = start[j] - base[j], top[j] - start[j]
            own_terms[j] = term(known, low[j]) + term(known, high[j])
            terms += own_terms[j]
        for i in range(self.blocks[at].start, self.blocks[at].end):
            j = self.labels[entries[i].row]
            if j == self.classes:
                continue
            if entries[i].code != code:
                code = entries[i].code
                offer(best, at, i, term(known, left) + term(known, whole.weight - left) - terms, whole.weight)
            weight = 1 if known else self.weights[entries[i].row]
            left, low[j], high[j] = left + weight, low[j] + weight, high[j] - weight
            fresh = term(known, low[j]) + term(known, high[j])
            terms, own_terms[j] = terms + (fresh - own_terms[j]), fresh
        return self.budget.spend((self.classes + self.blocks[at].end - self.blocks[at].start) * (4 if known else 20))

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
        cdef Spread whole = self.spread(span.first, span.last)
        if whole.present < 2:
            return -1
        # 3^k overflows from k = 647, long after the 2 has ceased to matter.
        cdef double cost = log2(pow(3, whole.present) - 2) if whole.present < 64 else whole.present * log2(3)
        cost += log2(whole.rows - 1) - whole.present * whole.entropy
        cdef Cut best = Cut(-1, -1, whole.weight * whole.entropy)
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
        cdef Spread low = self.spread(span.first, at), high = self.spread(at, span.last)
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
