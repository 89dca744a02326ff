/* Where a restore puts a checkpoint's objects. */
#include "ft/spread.h"
#include "runtime/base/random.h"
#include "support.h"

#include <math.h>

enum { MOST = 24, HOSTS = 4 };

struct layout {
    int ranks, hosts[MOST];
    size_t count;
    struct spread_part parts[MOST];
};

static struct layout some_layout(uint64_t *random) {
    struct layout l = {.ranks = 1 + (int)(random_next(random) % MOST)};
    l.count = 1 + ((size_t)l.ranks + random_next(random) % (MOST - 1)) % MOST; /* never as many */
    int first[HOSTS] = {-1, -1, -1, -1};
    for (int rank = 0; rank < l.ranks; rank++) {
        int *host = &first[random_next(random) % HOSTS];
        l.hosts[rank] = *host = *host < 0 ? rank : *host;
    }
    for (size_t i = 0; i < l.count; i++)
        l.parts[i] = (struct spread_part){.load = (double)(random_next(random) % 100),
                                          .own = random_next(random) % 4,
                                          .host = l.hosts[random_next(random) % (uint64_t)l.ranks]};
    return l;
}

static void loads_are_even_and_as_few_as_can_be_leave_their_host(void **) {
    for (uint64_t seed = 0, random = 1; seed < 3000; seed++) {
        struct layout l = some_layout(&random);
        spread_parts(l.parts, l.count, l.hosts, l.ranks);
        double all = 0, stayed = 0, could_stay = 0, got[MOST] = {}, had[MOST] = {},
               quota[MOST] = {};
        for (struct spread_part *part = l.parts; part < l.parts + l.count; part++) {
            assert_true(part->shares.count > 0);
            double from = 0;
            for (const struct image_share *s = part->shares.at;
                 s < part->shares.at + part->shares.count; s++) {
                got[s->rank] += s->until - from;
                stayed += part->own && l.hosts[s->rank] == part->host ? s->until - from : 0;
                from = s->until;
            }
            all += part->load;
            had[part->host] += part->own ? part->load : 0;
            vector_free(&part->shares);
        }
        for (int rank = 0; rank < l.ranks; rank++) {
            assert_true(fabs(got[rank] - all / l.ranks) < 1e-4);
            quota[l.hosts[rank]] += all / l.ranks;
        }
        for (int host = 0; host < l.ranks; host++)
            could_stay += fmin(had[host], quota[host]);
        assert_true(stayed > could_stay - 1e-4);
    }
}

static void parts_that_fit_the_ranks_go_back_whole(void **) {
    struct spread_part parts[] = {
        {.load = 9, .host = 0, .own = true}, {.load = 1, .host = 0}, {.host = SPREAD_ON_DISK}};
    spread_parts(parts, 3, (const int[]){0, 1, 2}, 3);
    for (int i = 0; i < 3; i++) {
        assert_true(parts[i].shares.count == 1 && parts[i].shares.at->rank == i);
        vector_free(&parts[i].shares);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(loads_are_even_and_as_few_as_can_be_leave_their_host),
        cmocka_unit_test(parts_that_fit_the_ranks_go_back_whole),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
