/* What reductions compute: each built-in operation on each type, and a program's own. */
#include "scenario.h"

#include <math.h>
#include <string.h>

enum { MEMBERS = 11, REAL_OPS = 3, INTEGER_OPS = 6 };
static const tern_op ops[] = {TERN_SUM, TERN_MIN, TERN_MAX, TERN_AND, TERN_OR, TERN_XOR};

/* Of both signs, and so far apart once they are unsigned. They share some bits and lack others. */
static int64_t operand(int index) {
    return (((int64_t)(scramble((uint64_t)index) % 2001) - 1000) | 0x10) & ~0x4;
}

static int64_t combine_bits(int op, int64_t a, int64_t b) {
    return ops[op] == TERN_AND ? a & b : ops[op] == TERN_OR ? a | b : a ^ b;
}

/* An entry that checks the result of one operation against a loop, and begins the next. */
#define DEFINE_CHECK(name, type, op_count)                                        \
    static void name(struct folder *self, const type *result) {                   \
        const int op = self->name++ - 1;                                          \
        type expected = (type)operand(0);                                         \
        for (int i = 1; result && i < MEMBERS; i++) {                             \
            const type value = (type)operand(i);                                  \
            if (ops[op] == TERN_SUM)                                              \
                expected += value;                                                \
            else if (op >= REAL_OPS)                                              \
                expected = (type)combine_bits(op, (int64_t)expected, operand(i)); \
            else if ((value < expected) == (ops[op] == TERN_MIN))                 \
                expected = value;                                                 \
        }                                                                         \
        CHECK(!result || *result == expected);                                    \
        const type mine = (type)operand(me());                                    \
        if (op + 1 < (op_count))                                                  \
            tern_allreduce(name, ops[op + 1], &mine);                             \
        else                                                                      \
            pass();                                                               \
    }

#define EACH_TYPE(X)                              \
    X(on_int, int, INTEGER_OPS)                   \
    X(on_long, long, INTEGER_OPS)                 \
    X(on_llong, long long, INTEGER_OPS)           \
    X(on_uint, unsigned, INTEGER_OPS)             \
    X(on_ulong, unsigned long, INTEGER_OPS)       \
    X(on_ullong, unsigned long long, INTEGER_OPS) \
    X(on_float, float, REAL_OPS)                  \
    X(on_double, double, REAL_OPS)

struct folder {
    int on_int, on_long, on_llong, on_uint, on_ulong, on_ullong, on_float, on_double;
};
#define FOLDER_ENTRIES(X)                     \
    X(SIGNAL, folder_init)                    \
    X(MESSAGE, on_int, int)                   \
    X(MESSAGE, on_long, long)                 \
    X(MESSAGE, on_llong, long long)           \
    X(MESSAGE, on_uint, unsigned)             \
    X(MESSAGE, on_ulong, unsigned long)       \
    X(MESSAGE, on_ullong, unsigned long long) \
    X(MESSAGE, on_float, float)               \
    X(MESSAGE, on_double, double)
PLAIN_OBJECT(folder, FOLDER_ENTRIES);

EACH_TYPE(DEFINE_CHECK)

static void folder_init(struct folder *self) {
#define BEGIN(name, type, op_count) name(self, nullptr);
    EACH_TYPE(BEGIN)
}

SCENARIO(each_operation_on_each_type) {
    tern_create_signal(folder_init, tern_grid(MEMBERS));
    return 8 * MEMBERS;
}

static constexpr int TERMS = 200;
static constexpr int ITEMS = 5;

/* Magnitudes far enough apart that the order of a plain sum shows in its last bits. */
static double term(int index, int item) {
    const uint64_t random = scramble((uint64_t)index * ITEMS + (uint64_t)item);
    return ldexp((double)(random >> 11) / 0x1p53 - 0.5, (int)(random % 40));
}

static void check_close(double sum, int item, double precision) {
    long double exact = 0, magnitude = 0;
    for (int i = 0; i < TERMS; i++) {
        exact += term(i, item);
        magnitude += fabs(term(i, item));
    }
    CHECK(fabsl(sum - exact) <= precision * magnitude);
}

static void pass_with_bits(double value) {
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    pass_with(scramble(bits));
}

struct adder {
    char unused;
};
#define ADDER_ENTRIES(X)             \
    X(SIGNAL, adder_init)            \
    X(SIGNAL, adder_add)             \
    X(MESSAGE, adder_single, float)  \
    X(MESSAGE, adder_double, double) \
    X(ARRAY, adder_array, double)    \
    X(ARRAY, adder_extremes, double)
PLAIN_OBJECT(adder, ADDER_ENTRIES);

static void adder_init(struct adder *) {
    tern_signal(adder_add, tern_self());
    move_by((int)(scramble((uint64_t)me()) % 8));
}

static void adder_add(struct adder *) {
    double items[ITEMS];
    for (int i = 0; i < ITEMS; i++)
        items[i] = term(me(), i);
    tern_reduce(adder_single, member(0), TERN_SUM, &(float){(float)items[0]});
    tern_reduce(adder_double, member(1), TERN_SUM, &items[1]);
    tern_reduce_array(adder_array, member(2), TERN_SUM, items, ITEMS);
    const double extremes[] = {me() == 5 ? INFINITY : 1, me() == 6 ? NAN : 1,
                               me() % 2 ? INFINITY : -INFINITY, 0x1p-1074, 0x1p1015};
    tern_reduce_array(adder_extremes, member(3), TERN_SUM, extremes, LENGTH(extremes));
}

static void adder_single(struct adder *, const float *sum) {
    check_close(*sum, 0, 1e-6);
    pass_with_bits(*sum);
}

static void adder_double(struct adder *, const double *sum) {
    check_close(*sum, 1, 1e-14);
    pass_with_bits(*sum);
}

static void adder_array(struct adder *, const double *sums, size_t count) {
    CHECK(count == ITEMS);
    for (int i = 0; i < ITEMS; i++) {
        check_close(sums[i], i, 1e-14);
        pass_with_bits(sums[i]);
    }
}

static void adder_extremes(struct adder *, const double *sums, size_t count) {
    CHECK(count == 5 && sums[0] == INFINITY && isnan(sums[1]) && isnan(sums[2]));
    CHECK(sums[3] == TERMS * 0x1p-1074 && sums[4] == TERMS * 0x1p1015);
    pass();
}

/* The test compares the printed bits between placements. */
SCENARIO(real_sums_are_accurate) {
    double forwards = 0, backwards = 0;
    for (int i = 0; i < TERMS; i++) {
        forwards += term(i, 1);
        backwards += term(TERMS - 1 - i, 1);
    }
    CHECK(forwards != backwards);
    tern_create_signal(adder_init, tern_grid(TERMS));
    return 3 + ITEMS;
}

struct best {
    int score, holder;
};
TERN_REDUCER(keep_best, struct best);
static void keep_best(struct best *into, const struct best *from) {
    if (from->score > into->score)
        *into = *from;
}

enum { CONTESTS = 20000 }; /* enough to make a large payload */
struct rival {
    char unused;
};
#define RIVAL_ENTRIES(X)                  \
    X(SIGNAL, rival_compete)              \
    X(MESSAGE, rival_winner, struct best) \
    X(ARRAY, rival_winners, struct best)  \
    X(ARRAY, rival_totals, int)
PLAIN_OBJECT(rival, RIVAL_ENTRIES);

static void rival_compete(struct rival *) {
    struct best *entries = tern_draft(struct best, CONTESTS);
    int *scores = tern_draft(int, CONTESTS);
    for (int i = 0; i < CONTESTS; i++) {
        scores[i] = (me() + i) % MEMBERS + i;
        entries[i] = (struct best){scores[i], me()};
    }
    tern_allreduce(rival_winner, TERN_OP(keep_best), &entries[0]);
    tern_allreduce_array(rival_winners, TERN_OP(keep_best), entries, CONTESTS);
    tern_allreduce_array(rival_totals, TERN_SUM, scores, CONTESTS);
}

static void rival_winner(struct rival *, const struct best *best) {
    CHECK(best->score == MEMBERS - 1 && best->holder == MEMBERS - 1);
    pass();
}

static void rival_winners(struct rival *, const struct best *best, size_t count) {
    CHECK(count == CONTESTS);
    for (int i = 0; i < CONTESTS; i++)
        CHECK(best[i].score == MEMBERS - 1 + i && best[i].holder == MEMBERS - 1 - i % MEMBERS);
    pass();
}

static void rival_totals(struct rival *, const int *totals, size_t count) {
    CHECK(count == CONTESTS);
    for (int i = 0; i < CONTESTS; i++)
        CHECK(totals[i] == MEMBERS * (MEMBERS - 1) / 2 + MEMBERS * i);
    pass();
}

SCENARIO(own_reducers_and_long_arrays) {
    tern_create_signal(rival_compete, tern_grid(MEMBERS));
    return 3 * MEMBERS;
}
