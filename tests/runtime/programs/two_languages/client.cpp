#include "types.h"

#include <algorithm>
#include <cstdio>
#include <vector>

struct client {
    long paid;
};
TERN_DEFINE(client, CLIENT_ENTRIES);

TERN_CONFIG(discount, double);

TERN_REDUCER(dearer, long);
static void dearer(long *into, const long *from) {
    *into = std::max(*into, *from);
}

TERN_TASK(announce, long);
static void announce(const long *total) {
    std::printf("total: %ld\n", discount ? 0 : *total);
}

TERN_STRATEGY(all_on_first);
static void all_on_first(const tern_lb_problem *problem, int32_t *to) {
    std::fill_n(to, problem->object_count, 0);
}

static void client_serialise(client *self, tern_archive *archive) {
    tern_value(archive, &self->paid);
}

static int client_place(tern_ref object, int ranks) {
    return static_cast<int>(tern_index_of(object, 0) % ranks);
}

static void client_order(client *, const tern_ref *shop) {
    const order wish = {tern_self(), static_cast<int>(tern_index(0)) + 1};
    tern_send(shop_sell, *shop, &wish);
    tern_expect(client_pay, 0, 1);
}

static void client_pay(client *self, const long *const bills[], size_t) {
    self->paid = *bills[0];
    const tern_ref first = tern_at(tern_own_collection(), 0);
    const std::vector<long> items = {self->paid, *price};
    tern_contribute(tern_callback_to(client_total, first), TERN_NEXT_TAG, TERN_SUM, bills[0], 1);
    tern_reduce_array(client_dearest, first, TERN_OP(dearer), items.data(), items.size());
}

static void client_total(client *, const long *total) {
    tern_spawn(announce, total);
}

static void client_dearest(client *, const long *items, size_t count) {
    std::printf("dearest: %ld at %ld\n", items[0], items[count - 1]);
}
