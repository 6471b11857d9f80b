# Ask for memory some steps before it is read. It pays once an array outgrows the cache. This header has no module.

cdef extern from *:
    """
    #if defined(__GNUC__)
    #define SYNTH_PREFETCH(address) __builtin_prefetch(address)
    #else
    #define SYNTH_PREFETCH(address) ((void)(address))
    #endif
    """
    void prefetch "SYNTH_PREFETCH"(const void* address) noexcept nogil


cdef enum:
    STEPS_AHEAD = 24
    LARGE_ARRAY = 100_000  # items
