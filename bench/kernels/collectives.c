/* One to many, and many to one. The objects are pinned, so both ranks always take part. */
#include "kernels.h"

#include <stdlib.h>

#define MEMBER_ENTRIES(X)               \
    X(SIGNAL, member_join)              \
    X(SIGNAL, member_count)             \
    X(SIGNAL, member_add)               \
    X(SIGNAL, member_add_array)         \
    X(SIGNAL, member_add_by_hand)       \
    X(SIGNAL, member_add_real)          \
    X(SIGNAL, member_add_if_odd)        \
    X(ARRAY, member_array_sum, int64_t) \
    X(MESSAGE, member_real_sum, double) \
    X(MESSAGE, member_report, int64_t)  \
    X(GATHER, member_gather, int64_t)   \
    X(MESSAGE, member_hear, int64_t)
STATELESS(member, MEMBER_ENTRIES);
TERN_REDUCER(add, int64_t);

static void add(int64_t *into, const int64_t *from) {
    *into += *from;
}

static tern_ref first_member(void) {
    return tern_at(tern_own_collection(), 0);
}

static void member_join(struct member *) {
    tern_pin(true);
}

static tern_ref all_members(struct turn *turn) {
    if (turn->first) {
        turn->objects = tern_create_signal(member_join, tern_grid(setting->work.objects));
    }
    return tern_all(turn->objects);
}

static void member_add(struct member *) {
    const int64_t value = tern_index(0);
    tern_reduce(turn_sum, setting->timer, TERN_SUM, &value);
}

static void member_add_by_hand(struct member *) {
    const int64_t value = tern_index(0);
    tern_reduce(turn_sum, setting->timer, TERN_OP(add), &value);
}

static void member_add_if_odd(struct member *) {
    const int64_t value = tern_index(0) / 2;
    if (tern_index(0) % 2) {
        tern_contribute_among((uint64_t)setting->work.objects / 2,
                              tern_callback_to(turn_sum, setting->timer), 0, TERN_SUM, &value, 1);
    }
}

/* Eighths add up exactly, so the right bits are known. */
static void member_add_real(struct member *) {
    const double value = (double)tern_index(0) / 8;
    tern_reduce(member_real_sum, first_member(), TERN_SUM, &value);
}

static void member_real_sum(struct member *, const double *sum) {
    const int64_t eighths = (int64_t)(*sum * 8);
    tern_send(turn_sum, setting->timer, &eighths);
}

static void member_add_array(struct member *) {
    static int64_t *words;
    const size_t count = word_count(&setting->work);
    if (!words) {
        words = new_words(count);
    }
    tern_reduce_array(member_array_sum, first_member(), TERN_SUM, words, count);
}

static void member_array_sum(struct member *, const int64_t *words, size_t count) {
    const int64_t sum = sum_words(words, count);
    tern_send(turn_sum, setting->timer, &sum);
}

void run_reduce(struct turn *turn) {
    const struct work *work = &setting->work;
    const tern_ref all = all_members(turn);
    int64_t expected = sum_below(work->objects);
    switch (work->variant) {
    case ARRAYS:
        tern_signal(member_add_array, all);
        expected = work->objects * sum_below((int64_t)word_count(work));
        break;
    case SUBSET:
        tern_signal(member_add_if_odd, all);
        expected = sum_below(work->objects / 2);
        break;
    case USER_OP:
        tern_signal(member_add_by_hand, all);
        break;
    case REALS:
        tern_signal(member_add_real, all);
        break;
    default:
        tern_signal(member_add, all);
    }
    turn->operations++;
    turn->expected += expected;
}

static void member_report(struct member *, const int64_t *tag) {
    const int64_t index = tern_index(0);
    tern_send_tagged(member_gather, first_member(), *tag, &index);
    if (index == 0) {
        tern_expect(member_gather, *tag, (size_t)setting->work.objects);
    }
}

static void member_gather(struct member *, const int64_t *const indices[], size_t count) {
    for (size_t i = 0; i < count; i++) {
        tally += *indices[i] == (int64_t)i;
    }
    tern_signal(turn_end, setting->timer);
}

void run_gather(struct turn *turn) {
    tern_send(member_report, all_members(turn), &turn->operations);
    turn->operations += setting->work.objects;
    turn->expected += setting->work.objects;
}

static void member_hear(struct member *, const int64_t *round) {
    tally += *round + tern_index(0) / 2;
}

void run_multicast(struct turn *turn) {
    const struct work *work = &setting->work;
    const int64_t targets = work->objects / 2;
    (void)all_members(turn);
    tern_ref *odd = malloc((size_t)targets * sizeof *odd);
    if (!odd) {
        tern_fail("out of memory");
    }
    for (int64_t i = 0; i < targets; i++) {
        odd[i] = tern_at(turn->objects, 2 * i + 1);
    }
    for (int64_t round = 0; round < work->rounds; round++) {
        tern_multicast(member_hear, odd, (size_t)targets, &round);
    }
    free(odd);
    end_turn_when_quiet();
    turn->operations += targets * work->rounds;
    turn->expected += targets * sum_below(work->rounds) + work->rounds * sum_below(targets);
}

static void member_count(struct member *) {
    tally++;
}

void run_quiescence(struct turn *turn) {
    tern_signal(member_count, all_members(turn));
    end_turn_when_quiet();
    turn->operations++;
    turn->expected += setting->work.objects;
}
