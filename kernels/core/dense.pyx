"""Arithmetic on dense arrays. Each loop is compiled twice, once for AVX2, with its sums in one fixed order."""

from synth.kernels.core.simd cimport PLAIN, vectors_in_use


cdef extern from *:
    """
    #include <stdint.h>
    #include <string.h>
    #if defined(__x86_64__) && defined(__GNUC__)
    #include <immintrin.h>
    #define SYNTH_AVX2 __attribute__((target("avx2")))
    #else
    #define SYNTH_AVX2
    #endif
    #define SYNTH_TWICE(type, name, parameters, ...) \\
        static type name parameters __VA_ARGS__ \\
        SYNTH_AVX2 static type name##_avx2 parameters __VA_ARGS__

    #define SYNTH_ADD_ROWS(width) \\
        for (int i = 0; i < count; i++) { \\
            double* __restrict sums = matrix + (size_t)rows[i] * (width); \\
            for (int k = 0; k < (width); k++) sums[k] += values[k]; \\
        }
    SYNTH_TWICE(void, synth_add_to_rows,
        (const double* __restrict values, int width, const int* rows, int count, double* __restrict matrix), {
        switch (width) {
            case 2: SYNTH_ADD_ROWS(2) break;
            case 4: SYNTH_ADD_ROWS(4) break;
            case 6: SYNTH_ADD_ROWS(6) break;
            case 8: SYNTH_ADD_ROWS(8) break;
            default: SYNTH_ADD_ROWS(width)
        }
    })

    SYNTH_TWICE(void, synth_add_multiple,
        (double factor, const double* __restrict values, int count, double* __restrict sums), {
        for (int i = 0; i < count; i++) sums[i] += factor * values[i];
    })

    SYNTH_TWICE(void, synth_add_floats, (double factor, const float* values, int count, double* sums), {
        for (int i = 0; i < count; i++) sums[i] += factor * values[i];
    })

    /* 2^k times a Taylor series of the remainder. Adding 1.5 * 2^52 leaves k in the low bits. */
    SYNTH_TWICE(void, synth_exponentiate, (double* values, int count), {
        for (int i = 0; i < count; i++) {
            double shifted = values[i] * 1.4426950408889634 + 6755399441055744.0, power;
            double r = values[i] - (shifted - 6755399441055744.0) * 0.6931471805599453, r2 = r * r, r4 = r2 * r2;
            uint64_t bits;
            memcpy(&bits, &shifted, 8);
            bits = (bits + 1023) << 52;
            memcpy(&power, &bits, 8);
            values[i] = power * ((1 + r) + r2 * (1. / 2 + r * (1. / 6)) + r4 * (
                (1. / 24 + r * (1. / 120)) + r2 * (1. / 720 + r * (1. / 5040))
                + r4 * ((1. / 40320 + r * (1. / 362880)) + r2 * (1. / 3628800))
            ));
        }
    })

    static double synth_dot_mixed(const float* first, const double* second, int count) {
        double s[8] = {0};
        for (int i = 0; i < count; i += 8)
            for (int k = 0; k < 8; k++) s[k] += first[i + k] * second[i + k];
        return ((s[0] + s[4]) + (s[2] + s[6])) + ((s[1] + s[5]) + (s[3] + s[7]));
    }

    static void synth_dots(const float* left, const float* right, int length, double* products) {
        for (int pair = 0; pair < 8; pair++) {
            const float *a = left + pair / 4 * length, *b = right + pair % 4 * length;
            float s[8] = {0};
            for (int i = 0; i < length; i += 8)
                for (int k = 0; k < 8; k++) s[k] += a[i + k] * b[i + k];
            products[pair] = ((s[0] + s[1]) + (s[2] + s[3])) + ((s[4] + s[5]) + (s[6] + s[7]));
        }
    }

    #if defined(__x86_64__) && defined(__GNUC__)
    SYNTH_AVX2 static double synth_dot_mixed_avx2(const float* first, const double* second, int count) {
        __m256d low = _mm256_setzero_pd(), high = low;
        for (int i = 0; i < count; i += 8) {
            low += _mm256_cvtps_pd(_mm_loadu_ps(first + i)) * _mm256_loadu_pd(second + i);
            high += _mm256_cvtps_pd(_mm_loadu_ps(first + i + 4)) * _mm256_loadu_pd(second + i + 4);
        }
        low += high;
        return (low[0] + low[2]) + (low[1] + low[3]);
    }

    SYNTH_AVX2 static inline __m256d synth_totals(const __m256* s) {
        __m256 halves = _mm256_hadd_ps(_mm256_hadd_ps(s[0], s[1]), _mm256_hadd_ps(s[2], s[3]));
        return _mm256_cvtps_pd(_mm256_castps256_ps128(halves) + _mm256_extractf128_ps(halves, 1));
    }

    SYNTH_AVX2 static void synth_dots_avx2(const float* left, const float* right, int length, double* products) {
        __m256 s[8] = {{0}};
        for (int i = 0; i < length; i += 8) {
            __m256 first = _mm256_loadu_ps(left + i), second = _mm256_loadu_ps(left + length + i);
            for (int k = 0; k < 4; k++) {
                __m256 other = _mm256_loadu_ps(right + k * length + i);
                s[k] += first * other;
                s[4 + k] += second * other;
            }
        }
        _mm256_storeu_pd(products, synth_totals(s));
        _mm256_storeu_pd(products + 4, synth_totals(s + 4));
    }
    #else
    #define synth_dot_mixed_avx2 synth_dot_mixed
    #define synth_dots_avx2 synth_dots
    #endif
    """
    void synth_add_to_rows(const double*, int, const int*, int, double*) noexcept nogil
    void synth_add_to_rows_avx2(const double*, int, const int*, int, double*) noexcept nogil
    void synth_add_multiple(double, const double*, int, double*) noexcept nogil
    void synth_add_multiple_avx2(double, const double*, int, double*) noexcept nogil
    void synth_add_floats(double, const float*, int, double*) noexcept nogil
    void synth_add_floats_avx2(double, const float*, int, double*) noexcept nogil
    void synth_exponentiate(double*, int) noexcept nogil
    void synth_exponentiate_avx2(double*, int) noexcept nogil
    double synth_dot_mixed(const float*, const double*, int) noexcept nogil
    double synth_dot_mixed_avx2(const float*, const double*, int) noexcept nogil
    void synth_dots(const float*, const float*, int, double*) noexcept nogil
    void synth_dots_avx2(const float*, const float*, int, double*) noexcept nogil


cdef inline bint uses_avx2() noexcept nogil:
    return vectors_in_use() != PLAIN


cdef void add_to_rows(const double* values, int width, const int* rows, int count, double* matrix) noexcept nogil:
    """Add the `width` values to some rows of a matrix of that width."""
    if uses_avx2():
        synth_add_to_rows_avx2(values, width, rows, count, matrix)
    else:
        synth_add_to_rows(values, width, rows, count, matrix)


cdef void add_multiple(double factor, const double* values, int count, double* sums) noexcept nogil:
    """Add `factor` times the values to the sums, which they must not overlap."""
    if uses_avx2():
        synth_add_multiple_avx2(factor, values, count, sums)
    else:
        synth_add_multiple(factor, values, count, sums)


cdef void add_float_multiple(double factor, const float* values, int count, double* sums) noexcept nogil:
    if uses_avx2():
        synth_add_floats_avx2(factor, values, count, sums)
    else:
        synth_add_floats(factor, values, count, sums)


cdef void exponentiate(double* values, int count) noexcept nogil:
    """Replace each value, which lies within 700 of 0, by its exponential, to 12 digits."""
    if uses_avx2():
        synth_exponentiate_avx2(values, count)
    else:
        synth_exponentiate(values, count)


cdef double dot_mixed(const float* first, const double* second, int count) noexcept nogil:
    return synth_dot_mixed_avx2(first, second, count) if uses_avx2() else synth_dot_mixed(first, second, count)


cdef void dot_products(const float* left, const float* right, int length, double* products) noexcept nogil:
    """The products of two adjacent arrays on the left with `TILE` on the right, in single precision, by left array."""
    if uses_avx2():
        synth_dots_avx2(left, right, length, products)
    else:
        synth_dots(left, right, length, products)
