#include "runtime/model/operation.h"

#include "runtime/base/hints.h"
#include "runtime/base/sum.h"

#include <math.h>
#include <string.h>

enum { OP_SUM = 1, OP_MIN, OP_MAX, OP_AND, OP_OR, OP_XOR };

const tern_reducer_ tern_builtin_ops_[] = {
    {.name = "TERN_SUM", .id = OP_SUM}, {.name = "TERN_MIN", .id = OP_MIN},
    {.name = "TERN_MAX", .id = OP_MAX}, {.name = "TERN_AND", .id = OP_AND},
    {.name = "TERN_OR", .id = OP_OR},   {.name = "TERN_XOR", .id = OP_XOR},
};

static bool is_real_sum(const struct operation *operation) {
    return operation->number == TERN_REAL_ && operation->op && operation->op->id == OP_SUM;
}

void operation_set(struct operation *operation, tern_op op, tern_number_ number, size_t item_size) {
    *operation = (struct operation){op, number, item_size, item_size};
    if (is_real_sum(operation))
        operation->width = sizeof(struct sum);
}

const char *operation_objection(const struct operation *operation) {
    if (!operation->op)
        return operation->item_size ? "no operation was given" : nullptr;
    if (operation->op->combine)
        return operation->op->item_size == operation->item_size
                   ? nullptr
                   : "the reducer is declared for another type";
    if (operation->number == TERN_OPAQUE_)
        return "built-in operations need int, long, long long, float or double; for another type "
               "declare a TERN_REDUCER";
    if (operation->number == TERN_REAL_ && operation->op->id >= OP_AND)
        return "bitwise operations need integers";
    return nullptr;
}

bool operation_is_sound(const struct operation *operation, const void *accumulators, size_t count) {
    for (size_t i = 0; is_real_sum(operation) && i < count; i++)
        if (!sum_is_sound((const struct sum *)accumulators + i))
            return false;
    return true;
}

/* Items may be long or long long, which are the same size but may not alias. */
typedef uint32_t __attribute__((may_alias)) any_u32;
typedef uint64_t __attribute__((may_alias)) any_u64;

#define EACH(type, expression)                  \
    for (size_t i = 0; i < count; i++) {        \
        const type a = ((type *)into)[i];       \
        const type b = ((const type *)from)[i]; \
        ((type *)into)[i] = (expression);       \
    }                                           \
    break

/* Flipping the sign bit makes signed numbers compare as unsigned ones. Sums wrap round. */
#define COMBINE_INTEGERS(type, sign)                     \
    switch (id) {                                        \
    case OP_SUM:                                         \
        EACH(type, a + b);                               \
    case OP_MIN:                                         \
        EACH(type, (a ^ (sign)) < (b ^ (sign)) ? a : b); \
    case OP_MAX:                                         \
        EACH(type, (a ^ (sign)) > (b ^ (sign)) ? a : b); \
    case OP_AND:                                         \
        EACH(type, a & b);                               \
    case OP_OR:                                          \
        EACH(type, a | b);                               \
    default:                                             \
        EACH(type, a ^ b);                               \
    }

/* So that the order doesn't matter, any NaN gives the same NaN, and -0 is less than +0. */
#define COMBINE_REALS(type)                                                          \
    switch (id) {                                                                    \
    case OP_MIN:                                                                     \
        EACH(type, a < b ? a : b < a ? b : a != b ? (type)NAN : signbit(a) ? a : b); \
    default:                                                                         \
        EACH(type, a > b ? a : b > a ? b : a != b ? (type)NAN : signbit(a) ? b : a); \
    }

static void combine(const struct operation *operation, void *restrict into,
                    const void *restrict from, size_t count) {
    const size_t size = operation->item_size;
    const unsigned id = operation->op->id;
    const bool is_signed = operation->number == TERN_SIGNED_;
    if (operation->op->combine) {
        for (size_t i = 0; i < count; i++)
            operation->op->combine((char *)into + i * size, (const char *)from + i * size);
    } else if (operation->number != TERN_REAL_ && size == sizeof(uint64_t)) {
        COMBINE_INTEGERS(any_u64, (uint64_t)is_signed << 63)
    } else if (operation->number != TERN_REAL_) {
        COMBINE_INTEGERS(any_u32, (uint32_t)is_signed << 31)
    } else if (size == sizeof(double)) {
        COMBINE_REALS(double)
    } else {
        COMBINE_REALS(float)
    }
}

void operation_merge(const struct operation *operation, void *into, const void *from, size_t count,
                     bool first) {
    if (!count)
        return;
    if (first)
        memcpy(into, from, count * operation->width);
    else if (is_real_sum(operation))
        for (size_t i = 0; i < count; i++)
            sum_merge((struct sum *)into + i, (const struct sum *)from + i);
    else
        combine(operation, into, from, count);
}

void operation_add(const struct operation *operation, void *into, const void *items, size_t count,
                   bool first) {
    if (!is_real_sum(operation)) {
        operation_merge(operation, into, items, count, first);
        return;
    }
    struct sum *sums = into;
    for (size_t i = 0; i < count; i++) {
        if (first)
            sums[i] = (struct sum){};
        sum_add(&sums[i], operation->item_size == sizeof(double) ? ((const double *)items)[i]
                                                                 : ((const float *)items)[i]);
    }
}

void operation_finish(const struct operation *operation, void *items, const void *from,
                      size_t count) {
    if (!is_real_sum(operation)) {
        operation_merge(operation, items, from, count, true);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        const double value = sum_value((const struct sum *)from + i);
        if (operation->item_size == sizeof(double))
            ((double *)items)[i] = value;
        else
            ((float *)items)[i] = (float)value;
    }
}
