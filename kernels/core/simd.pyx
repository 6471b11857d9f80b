"""The loops that have forms for AVX2 and AVX-512. One is chosen at run time, and gives what the plain form gives."""

from libc.stdint cimport int64_t, uint64_t

import os


cdef extern from *:
    """
    #if defined(__x86_64__) && defined(__GNUC__)
    #include <immintrin.h>
    #define SYNTH_NARROW __attribute__((target("avx2,popcnt")))
    #define SYNTH_WIDE __attribute__((target("avx512f,avx512bw,avx512vpopcntdq,popcnt")))
    #define synth_has_avx2() (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("popcnt"))
    /* The first processors with AVX-512 lack its popcount. They grow trees faster with AVX2 in any case. */
    #define synth_has_avx512() (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vpopcntdq"))

    SYNTH_NARROW static int synth_overlap_by_word(const uint64_t* first, const uint64_t* second, int words) {
        int64_t count = 0;
        _Pragma("GCC unroll 4")
        for (int i = 0; i < words; i++) count += __builtin_popcountll(first[i] & second[i]);
        return (int)count;
    }

    SYNTH_WIDE static int synth_overlap(const uint64_t* first, const uint64_t* second, int words) {
        __m512i counts = _mm512_setzero_si512();
        for (; words > 0; words -= 8, first += 8, second += 8) {
            __mmask8 live = words < 8 ? (1u << words) - 1 : 0xFF;
            __m512i both = _mm512_maskz_loadu_epi64(live, first) & _mm512_maskz_loadu_epi64(live, second);
            counts = _mm512_add_epi64(counts, _mm512_popcnt_epi64(both));
        }
        return (int)_mm512_reduce_add_epi64(counts);
    }

    SYNTH_WIDE static void synth_pack(const unsigned char* bytes, int64_t words, uint64_t* bits) {
        for (int64_t i = 0; i < words; i++) {
            __m512i flags = _mm512_loadu_si512(bytes + 64 * i);
            bits[i] = _mm512_test_epi8_mask(flags, flags);
        }
    }

    SYNTH_WIDE static inline __mmask16 synth_passing(
        __m512i rows, const unsigned char* bytes, const uint64_t* pages, int n_pages
    ) {
        const __m512i one = _mm512_set1_epi32(1);
        if (n_pages == 0) return _mm512_test_epi32_mask(_mm512_i32gather_epi32(rows, bytes, 1), one);
        __m512i word = _mm512_srli_epi32(rows, 5), page = _mm512_srli_epi32(rows, 10);
        __m512i bits = _mm512_permutex2var_epi32(_mm512_loadu_si512(pages), word, _mm512_loadu_si512(pages + 8));
        for (int i = 1; i < n_pages; i++) {
            pages += 16;
            bits = _mm512_mask_mov_epi32(
                bits,
                _mm512_cmpeq_epi32_mask(page, _mm512_set1_epi32(i)),
                _mm512_permutex2var_epi32(_mm512_loadu_si512(pages), word, _mm512_loadu_si512(pages + 8))
            );
        }
        return _mm512_test_epi32_mask(_mm512_rorv_epi32(bits, rows), one);
    }

    /* Compressing straight into memory is microcoded on AMD, and many times slower. */
    SYNTH_WIDE static inline uint64_t* synth_keep(uint64_t* out, unsigned mask, __m512i low, __m512i high) {
        _mm512_storeu_si512(out, _mm512_maskz_compress_epi64((__mmask8)mask, low));
        _mm512_storeu_si512(
            out + __builtin_popcount(mask & 0xFF), _mm512_maskz_compress_epi64((__mmask8)(mask >> 8), high)
        );
        return out + __builtin_popcount(mask);
    }

    SYNTH_WIDE static int64_t synth_partition(
        const void* entries, int64_t count, const unsigned char* bytes, const uint64_t* pages, int n_pages,
        void* passed, void* others, uint64_t* marks
    ) {
        const __m512i evens = _mm512_setr_epi32(0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30);
        const uint64_t* from = (const uint64_t*)entries;
        uint64_t *first = (uint64_t*)passed, *second = (uint64_t*)others;
        for (; count > 0; count -= 16, from += 16) {
            unsigned live = count < 16 ? (1u << count) - 1 : 0xFFFF;
            __m512i low = _mm512_maskz_loadu_epi64((__mmask8)live, from);
            __m512i high = _mm512_maskz_loadu_epi64((__mmask8)(live >> 8), from + 8);
            unsigned mask = live & synth_passing(_mm512_permutex2var_epi32(low, evens, high), bytes, pages, n_pages);
            *marks++ = (uint64_t)(first - (uint64_t*)passed) << 16 | mask;
            first = synth_keep(first, mask, low, high);
            if (others) second = synth_keep(second, live & ~mask, low, high);
        }
        return first - (uint64_t*)passed;
    }

    /* For each choice among four entries, the order of their halves that puts the chosen ones first. */
    static const int32_t synth_orders[16][8] __attribute__((aligned(32))) = {
        {0}, {0, 1}, {2, 3}, {0, 1, 2, 3}, {4, 5}, {0, 1, 4, 5}, {2, 3, 4, 5}, {0, 1, 2, 3, 4, 5},
        {6, 7}, {0, 1, 6, 7}, {2, 3, 6, 7}, {0, 1, 2, 3, 6, 7}, {4, 5, 6, 7}, {0, 1, 4, 5, 6, 7},
        {2, 3, 4, 5, 6, 7}, {0, 1, 2, 3, 4, 5, 6, 7},
    };

    SYNTH_NARROW static inline uint64_t* synth_keep_four(uint64_t* out, size_t mask, __m256i four) {
        _mm256_storeu_si256((__m256i*)out, _mm256_permutevar8x32_epi32(four, *(const __m256i*)synth_orders[mask]));
        return out + __builtin_popcountll(mask);
    }

    /* AVX2's gather is slower than four loads on many processors. */
    SYNTH_NARROW static int64_t synth_partition_by_four(
        const void* entries, int64_t blocks, const unsigned char* bytes, void* passed, void* others, uint64_t* marks
    ) {
        const uint32_t* from = (const uint32_t*)entries;
        uint64_t *first = (uint64_t*)passed, *second = (uint64_t*)others;
        for (; blocks > 0; blocks--) {
            uint64_t mark = (uint64_t)(first - (uint64_t*)passed) << 16;
            for (int i = 0; i < 16; i += 4, from += 8) {
                size_t mask = bytes[from[0]] + 2 * bytes[from[2]] + 4 * (bytes[from[4]] + 2 * bytes[from[6]]);
                __m256i four = _mm256_loadu_si256((const __m256i*)from);
                mark |= mask << i;
                first = synth_keep_four(first, mask, four);
                if (others) second = synth_keep_four(second, mask ^ 15, four);
            }
            *marks++ = mark;
        }
        return first - (uint64_t*)passed;
    }
    #else
    #define synth_has_avx2() 0
    #define synth_has_avx512() 0
    #define synth_overlap_by_word(...) 0
    #define synth_partition_by_four(...) 0
    #define synth_overlap(...) 0
    #define synth_pack(...) ((void)0)
    #define synth_partition(...) 0
    #endif
    """
    bint synth_has_avx2() noexcept nogil
    bint synth_has_avx512() noexcept nogil
    int synth_overlap_by_word(const uint64_t* first, const uint64_t* second, int words) noexcept nogil
    int synth_overlap(const uint64_t* first, const uint64_t* second, int words) noexcept nogil
    void synth_pack(const unsigned char* bytes, int64_t words, uint64_t* bits) noexcept nogil
    int64_t synth_partition(
        const void* entries, int64_t count, const unsigned char* bytes, const uint64_t* pages, int n_pages,
        void* passed, void* others, uint64_t* marks,
    ) noexcept nogil
    int64_t synth_partition_by_four(
        const void* entries, int64_t blocks, const unsigned char* bytes, void* passed, void* others, uint64_t* marks
    ) noexcept nogil


cdef Vectors allowed = {"": AVX512, "avx512": AVX2}.get(os.environ.get("SYNTH_NO_VECTORS", ""), PLAIN)
cdef Vectors widest = min(allowed, AVX512 if synth_has_avx512() else AVX2 if synth_has_avx2() else PLAIN)
cdef Vectors in_use = widest


def instruction_sets():
    """The sets of vector instructions that the processor has and the environment allows, from "none" to the widest."""
    return ("none", "AVX2", "AVX-512")[:<int>widest + 1]


def instructions():
    """The vector instructions that the kernels use here, beyond what the compiler may assume."""
    return instruction_sets()[<int>in_use]


def use_instructions(name):
    """Switch the kernels to one of `instruction_sets()`. None may be running."""
    global in_use
    in_use = instruction_sets().index(name)


cdef Vectors vectors_in_use() noexcept nogil:
    return in_use


cdef inline int count_bits(uint64_t word) noexcept nogil:
    # Plain arithmetic runs on every processor, and a compiler can vectorise it.
    word -= (word >> 1) & 0x5555555555555555ULL
    word = (word & 0x3333333333333333ULL) + ((word >> 2) & 0x3333333333333333ULL)
    return <int>((((word + (word >> 4)) & 0x0F0F0F0F0F0F0F0FULL) * 0x0101010101010101ULL) >> 56)


cdef int overlap(const uint64_t* first, const uint64_t* second, int words) noexcept nogil:
    """How many bits are set in both."""
    if in_use == AVX512:
        return synth_overlap(first, second, words)
    if in_use == AVX2:
        return synth_overlap_by_word(first, second, words)
    cdef int i, count = 0
    for i in range(words):
        count += count_bits(first[i] & second[i])
    return count


cdef void pack_pages(const unsigned char* passes, int n_pages, uint64_t* pages) noexcept nogil:
    """A bit for each byte."""
    synth_pack(passes, n_pages * (PAGE_ROWS // 64), pages)


cdef int64_t partition_avx512(
    const void* entries, int64_t count, const unsigned char* passes, const uint64_t* pages, int n_pages,
    void* passed, void* others, uint64_t* marks,
) noexcept nogil:
    """`RowFilter.partition`, sixteen 8-byte entries at a time.

    With no pages it reads `passes`, and three bytes past each row's.
    """
    return synth_partition(entries, count, passes, pages, n_pages, passed, others, marks)


cdef int64_t partition_avx2(
    const void* entries, int64_t blocks, const unsigned char* passes, void* passed, void* others, uint64_t* marks
) noexcept nogil:
    """`RowFilter.partition`, for whole blocks."""
    return synth_partition_by_four(entries, blocks, passes, passed, others, marks)
