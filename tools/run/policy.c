#include "tools/run/policy.h"

#include <math.h>

int policy_place(struct share *shares, size_t count, int ranks) {
    int unlimited = 0, limits = 0;
    for (size_t i = 0; i < count; i++) {
        unlimited += shares[i].role == ROLE_WORKER && !shares[i].ranks;
        limits += shares[i].ranks;
    }
    int rest = ranks > limits ? ranks - limits : 0, limited = ranks - rest;
    for (struct share *share = shares; share < shares + count; share++) {
        if (share->role != ROLE_WORKER)
            continue;
        if (share->ranks) {
            share->ranks = share->ranks < limited ? share->ranks : limited;
            limited -= share->ranks;
        } else if (unlimited) {
            share->ranks = (rest + unlimited - 1) / unlimited;
            rest -= share->ranks;
            unlimited--;
        }
        if (!share->ranks)
            share->role = ROLE_SPARE;
    }
    return rest;
}

const struct share *policy_replace(struct share *shares, size_t count, size_t lost) {
    const int ranks = shares[lost].ranks;
    shares[lost].role = ROLE_LOST;
    shares[lost].ranks = 0;
    shares[lost].listed = false;
    for (struct share *share = shares; ranks && share < shares + count; share++) {
        if (share->role == ROLE_SPARE) {
            share->role = ROLE_WORKER;
            share->ranks = ranks;
            share->limit = share->listed ? share->limit : shares[lost].limit;
            share->listed = true;
            return share;
        }
    }
    return nullptr;
}

int policy_resize(struct share *shares, size_t count, int ranks) {
    for (struct share *share = shares; share < shares + count; share++) {
        share->ranks = share->listed ? share->limit : 0;
        if (share->listed)
            share->role = ROLE_WORKER;
        else if (share->role == ROLE_WORKER)
            share->role = share->local ? ROLE_HEAD : ROLE_LEFT;
    }
    return policy_place(shares, count, ranks);
}

int policy_drain(struct share *shares, size_t count, size_t drained, int least) {
    (void)policy_replace(shares, count, drained);
    shares[drained].role = ROLE_LEFT;
    return policy_ranks(shares, count) < least ? policy_resize(shares, count, least) : 0;
}

/* A new rank comes with a standby. Its objects come with two copies, of which the store has both.
 */
double policy_most_bytes(struct room room, int before, int all_before, int after, int all_after) {
    static const double PROCESS_BYTES = 16 << 20;
    const double memory = room.memory - 2 * PROCESS_BYTES * fmax(0, after - before);
    const double growth = (double)after / all_after - (double)before / all_before;
    return memory < 0 ? memory : growth > 0 ? fmin(memory / 3, room.store / 2) / growth : INFINITY;
}

int policy_ranks(const struct share *shares, size_t count) {
    int ranks = 0;
    for (size_t i = 0; i < count; i++)
        ranks += shares[i].ranks;
    return ranks;
}

bool policy_retry(struct tries *tries, enum mishap mishap) {
    static const int most[MISHAPS] = {[MISHAP_CRASH] = 3, [MISHAP_DEATH] = 10, [MISHAP_LAUNCH] = 3};
    return ++tries->of[mishap] < most[mishap];
}

double policy_standby_delay(int failures) {
    return fmin(ldexp(0.1, failures), 30);
}

/* Each answer has the supervisor look at all hosts. */
double policy_ping_period(double timeout, size_t hosts) {
    return fmin(timeout / 5, fmax(0.2, 1e-3 * (double)hosts));
}

double policy_host_patience(double timeout, size_t hosts) {
    return 1.05 * timeout + 2 * policy_ping_period(timeout, hosts) + 0.1;
}

double policy_launch_patience(double timeout) {
    return fmax(3 * timeout, 30);
}
