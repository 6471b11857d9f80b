# How few rows a cut must set apart to reach some information gain. This header has no module.
#
# No choice of so many rows leaves a purer rest than those of the rarest classes, and the rows set apart are at best
# pure. So peeling the rarest classes off, a row at a time, gives a ceiling on the gain of any cut of that size.


cdef struct Peeling:
    const double* n_log_n
    int classes
    int* left  # by class
    int rows  # that are left
    int rarest  # of the classes that are left, or -1 if it is not known
    int peeled
    double bits  # the ceiling, times the node's rows


cdef inline bint peel(Peeling* peeling, double bits, int most) noexcept nogil:
    """Peel until the ceiling reaches `bits`. True if that takes more than `most` rows, which is less than all."""
    cdef const double* n_log_n = peeling.n_log_n
    cdef int* left = peeling.left
    cdef int j, count
    while peeling.bits < bits and peeling.peeled <= most:
        if peeling.rarest < 0 or left[peeling.rarest] == 0:
            peeling.rarest = -1
            for j in range(peeling.classes):
                if left[j] and (peeling.rarest < 0 or left[j] < left[peeling.rarest]):
                    peeling.rarest = j
        count = left[peeling.rarest]
        peeling.bits += n_log_n[peeling.rows] - n_log_n[peeling.rows - 1] - n_log_n[count] + n_log_n[count - 1]
        left[peeling.rarest] -= 1
        peeling.rows -= 1
        peeling.peeled += 1
    return peeling.peeled > most
