/* What the other headers share, and all that differs between C and C++. */
#ifndef TERN_BASE_H
#define TERN_BASE_H

#include <assert.h>
#include <stdalign.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* How the built-in reductions see a payload type. */
typedef enum tern_number_ { TERN_OPAQUE_, TERN_SIGNED_, TERN_UNSIGNED_, TERN_REAL_ } tern_number_;

#define TERN_NO_POINTER_ "tern_value can't carry a pointer; use tern_array for what it points to"

/* clang-format off */
#ifdef __cplusplus
#define TERN_API_ extern "C" __attribute__((visibility("default")))
template <class T> constexpr const T *tern_typed_(const T *pointer) { return pointer; }
#define TERN_TYPED_(type, ...) tern_typed_<type>(__VA_ARGS__)
#define TERN_NUMBER_(pointer) tern_number_of_(pointer)
constexpr tern_number_ tern_number_of_(const void *) { return TERN_OPAQUE_; }
constexpr tern_number_ tern_number_of_(const int *) { return TERN_SIGNED_; }
constexpr tern_number_ tern_number_of_(const long *) { return TERN_SIGNED_; }
constexpr tern_number_ tern_number_of_(const long long *) { return TERN_SIGNED_; }
constexpr tern_number_ tern_number_of_(const unsigned *) { return TERN_UNSIGNED_; }
constexpr tern_number_ tern_number_of_(const unsigned long *) { return TERN_UNSIGNED_; }
constexpr tern_number_ tern_number_of_(const unsigned long long *) { return TERN_UNSIGNED_; }
constexpr tern_number_ tern_number_of_(const float *) { return TERN_REAL_; }
constexpr tern_number_ tern_number_of_(const double *) { return TERN_REAL_; }
template <class T> struct tern_sized_ { static constexpr size_t size = sizeof(T); };
template <class T> struct tern_sized_<T *> { static_assert(sizeof(T *) == 0, TERN_NO_POINTER_); };
template <class T> constexpr size_t tern_value_size_(T *) { return tern_sized_<T>::size; }
#define TERN_VALUE_SIZE_(field) tern_value_size_(field)
#else
#define TERN_API_ extern __attribute__((visibility("default")))
/* A plain conversion would only warn about the wrong pointer type. */
#define TERN_TYPED_(type, ...) \
    _Generic((__VA_ARGS__), type *: (__VA_ARGS__), const type *: (__VA_ARGS__))
#define TERN_NUMBER_(pointer) \
    _Generic((pointer), \
        TERN_EITHER_(int, TERN_SIGNED_), TERN_EITHER_(long, TERN_SIGNED_), \
        TERN_EITHER_(long long, TERN_SIGNED_), TERN_EITHER_(unsigned, TERN_UNSIGNED_), \
        TERN_EITHER_(unsigned long, TERN_UNSIGNED_), \
        TERN_EITHER_(unsigned long long, TERN_UNSIGNED_), \
        TERN_EITHER_(float, TERN_REAL_), TERN_EITHER_(double, TERN_REAL_), default: TERN_OPAQUE_)
/* An array is classed as a pointer too, but changes its type in an expression. */
#define TERN_IS_POINTER_(value) \
    (__builtin_classify_type(value) == __builtin_classify_type((char *)0) && \
     __builtin_types_compatible_p(__typeof__(value), __typeof__(((void)0, (value)))))
#define TERN_VALUE_SIZE_(field) \
    (sizeof *(field) * \
     sizeof(struct { static_assert(!TERN_IS_POINTER_(*(field)), TERN_NO_POINTER_); char one; }))
#define TERN_EITHER_(type, number) type *: (number), const type *: (number)
#endif
/* clang-format on */

/* Declarations announce themselves before main, so that no list of them is kept by hand. */
#define TERN_AT_LOAD_(name) __attribute__((constructor)) static void tern_load_##name(void)
#define TERN_ALIGNED_(type) \
    static_assert(alignof(type) <= 16, "Tern aligns objects and payloads to 16 bytes at most")
#define TERN_NEEDS_SEMICOLON_ static_assert(true, "")

#endif
