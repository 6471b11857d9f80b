"""Minimise a smooth convex function plus a lasso: L-BFGS, kept within an orthant (Andrew and Gao's OWL-QN)."""

cimport cython
from libc.math cimport copysign, fabs
from libc.string cimport memcpy

from synth.kernels.budget cimport Budget
from synth.kernels.memory cimport Pool

cdef enum:
    MEMORY = 4  # on wide data the vectors cost as much as the objective, and more of them save few steps
    MOST_HALVINGS = 30


cdef class Objective:
    cdef double evaluate(self, const double* point, double* gradient) except? -1 nogil:
        """The smooth part's value, and its gradient."""
        with gil:
            raise NotImplementedError


cdef inline double dot(const double* a, const double* b, size_t size) noexcept nogil:
    # Separate sums overlap in the processor; the compiler may not reorder a single one.
    cdef double[8] sums = [0, 0, 0, 0, 0, 0, 0, 0]
    cdef size_t i, lane, whole = size - size % 8
    for i in range(0, whole, 8):
        for lane in range(8):
            sums[lane] += a[i + lane] * b[i + lane]
    for i in range(whole, size):
        sums[0] += a[i] * b[i]
    return sums[0] + sums[1] + sums[2] + sums[3] + sums[4] + sums[5] + sums[6] + sums[7]


cdef inline void add_scaled(double* a, double factor, const double* b, size_t size) noexcept nogil:
    cdef size_t i
    for i in range(size):
        a[i] += factor * b[i]


@cython.final
cdef class Descent:
    cdef Objective objective
    cdef Budget budget
    cdef size_t size, n_lasso
    cdef double* point
    cdef double* gradient
    cdef double* slope  # the gradient with the lasso's steepest one-sided derivative
    cdef double* direction
    cdef double* moves[MEMORY]
    cdef double* turns[MEMORY]  # how the gradient changed over each move
    cdef double[MEMORY] curvatures
    cdef int n_moves
    cdef double stride

    cdef double value(self) except? -1 nogil:
        cdef double total = 0
        cdef size_t i
        for i in range(self.n_lasso):
            total += fabs(self.point[i])
        return self.objective.evaluate(self.point, self.gradient) + self.objective.lasso * total

    cdef void choose_direction(self) noexcept nogil:
        cdef double lasso = self.objective.lasso
        cdef double* direction = self.direction
        cdef double[MEMORY] shares
        cdef size_t i, size = self.size
        cdef int move, slot, oldest = max(self.n_moves - MEMORY, 0)
        memcpy(self.slope, self.gradient, size * sizeof(double))
        for i in range(self.n_lasso):
            if self.point[i] != 0:
                self.slope[i] += copysign(lasso, self.point[i])
            else:
                self.slope[i] -= max(-lasso, min(self.slope[i], lasso))
        for i in range(size):
            direction[i] = -self.slope[i]
        for move in range(self.n_moves - 1, oldest - 1, -1):
            slot = move % MEMORY
            shares[slot] = dot(self.moves[slot], direction, size) / self.curvatures[slot]
            add_scaled(direction, -shares[slot], self.turns[slot], size)
        for i in range(size):
            direction[i] *= self.stride * self.objective.step_scales[i]
        for move in range(oldest, self.n_moves):
            slot = move % MEMORY
            shares[slot] -= dot(self.turns[slot], direction, size) / self.curvatures[slot]
            add_scaled(direction, shares[slot], self.moves[slot], size)
        for i in range(self.n_lasso):
            if self.point[i] == 0 and direction[i] * self.slope[i] >= 0:
                direction[i] = 0

    cdef double step(self, double before) except? -1 nogil:
        """Move to a lower value and return it, or stay and return the same."""
        self.choose_direction()
        cdef size_t i, size = self.size
        cdef int slot = self.n_moves % MEMORY
        cdef double* origin = self.moves[slot]
        cdef double* turn = self.turns[slot]
        cdef double after, spread = 0, length = 1, descent = dot(self.slope, self.direction, size)
        if not descent < 0:
            return before
        memcpy(origin, self.point, size * sizeof(double))
        memcpy(turn, self.gradient, size * sizeof(double))
        for _ in range(MOST_HALVINGS):
            self.budget.spend(size * (1 + MEMORY))
            for i in range(size):
                self.point[i] = origin[i] + length * self.direction[i]
            for i in range(self.n_lasso):
                if self.point[i] * origin[i] < 0:
                    self.point[i] = 0
            after = self.value()
            if after <= before + 1e-4 * length * descent:
                break
            length *= 0.5 if self.n_moves else 0.1
        else:
            memcpy(self.point, origin, size * sizeof(double))
            return before

        for i in range(size):
            origin[i] = self.point[i] - origin[i]
            turn[i] = self.gradient[i] - turn[i]
        for i in range(self.n_lasso):
            if origin[i] == 0:  # curvature counts only along the variables that are free to move
                turn[i] = 0
        for i in range(size):
            self.direction[i] = turn[i] * self.objective.step_scales[i]
        spread, self.curvatures[slot] = dot(turn, self.direction, size), dot(origin, turn, size)
        if self.curvatures[slot] > 0 and spread > 0:
            self.stride = self.curvatures[slot] / spread
            self.n_moves += 1
        else:
            self.n_moves = 0
        return after


cdef int minimise(Objective objective, double* point, double tolerance, int most_steps, Budget budget) except -1:
    """Stop once two steps in a row together gain less than a share `tolerance`. Returns the number of steps."""
    cdef Pool pool = Pool()
    cdef Descent descent = Descent()
    cdef size_t size = objective.size
    cdef double* vectors = <double*>pool.take((3 + 2 * MEMORY) * size, sizeof(double))
    cdef double value, previous, earlier
    cdef int slot, steps = 0
    descent.objective, descent.budget, descent.point, descent.size, descent.stride = objective, budget, point, size, 1
    descent.n_lasso = objective.n_penalised if objective.lasso > 0 else 0
    descent.gradient, descent.slope, descent.direction = vectors, vectors + size, vectors + 2 * size
    for slot in range(MEMORY):
        descent.moves[slot] = vectors + (3 + 2 * slot) * size
        descent.turns[slot] = descent.moves[slot] + size
    with nogil:
        value = descent.value()
        previous = 2 * value + 1
        while steps < most_steps:
            earlier, previous = previous, value
            value = descent.step(value)
            steps += 1
            if value == previous or earlier - value <= tolerance * value:
                break
    return steps
