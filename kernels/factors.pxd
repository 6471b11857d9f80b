# A node's factor depends on the class only if the class is the node or its first parent. No other is needed.


cdef inline int factor_nodes(const int[:, ::1] parents, int node, int* nodes) noexcept nogil:
    """Write the factor's attributes, parents first, and return how many; -1 if it does not depend on the class."""
    cdef int i, count = 0
    if node > 0 and parents[node, 0] != 0:
        return -1
    for i in range(parents.shape[1]):
        nodes[count] = parents[node, i]
        count += parents[node, i] > 0
    nodes[count] = node
    return count + (node > 0)
