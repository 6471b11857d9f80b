"""What a structure search asks of a score. Higher is better."""

import numpy as np

cdef int[1] NO_NODES  # memcpy must not be given NULL, even to copy nothing


cdef inline const int* first_of(const int[::1] nodes) noexcept nogil:
    return &nodes[0] if nodes.shape[0] else NO_NODES


cdef class NetworkScore:
    cdef double family(self, int node, const int* parents, int count) except? -1 nogil:
        """The network's score if this node had these parents, up to a constant of the node."""
        with gil:
            raise NotImplementedError

    cdef int gains(
        self, int node, const int* parents, int count, const int* candidates, int n_candidates, double* out
    ) except -1 nogil:
        """What each candidate would add as one more parent. A negative candidate gets minus infinity."""
        with gil:
            raise NotImplementedError

    cdef int commit(self, int node, const int* parents, int count) except -1 nogil:
        """Hear that the network has changed."""
        return 0

    def of_family(self, int node, const int[::1] parents):
        return self.family(node, first_of(parents), parents.shape[0])

    def of_additions(self, int node, const int[::1] parents, const int[::1] candidates):
        gains = np.empty(candidates.shape[0])
        cdef double[::1] out = gains
        if not candidates.shape[0]:
            return gains
        with nogil:
            self.gains(node, first_of(parents), parents.shape[0], &candidates[0], candidates.shape[0], &out[0])
        return gains
