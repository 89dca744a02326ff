#include "lb/diffuse/simulate.h"

#include "lb/diffuse.h"
#include "lb/placement.h"
#include "lb/strategy.h"

#include <string.h>

typedef struct simulated_rank {
    lb_diffuse *diffuse;
    lb_messages sent;
    size_t first, count; /* its objects at the start, and later its messages */
    size_t traffic;
} simulated_rank;

typedef struct network {
    simulated_rank *ranks;
    size_t rank_count;
    lb_message *messages; /* by receiver */
    char *bytes;
} network;

/* Turns each rank's count into an empty run of that length. Returns the sum. */
static size_t make_runs(network *net) {
    size_t sum = 0;
    for (size_t r = 0; r < net->rank_count; r++) {
        net->ranks[r].first = sum;
        sum += net->ranks[r].count;
        net->ranks[r].count = 0;
    }
    return sum;
}

static bool start_ranks(network *net, const tern_lb_problem *problem) {
    tern_lb_object *objects = lb_array(problem->object_count, sizeof *objects);
    if (!objects)
        return false;
    for (size_t i = 0; i < problem->object_count; i++)
        net->ranks[problem->objects[i].rank].count++;
    make_runs(net);
    for (size_t i = 0; i < problem->object_count; i++) {
        simulated_rank *rank = &net->ranks[problem->objects[i].rank];
        objects[rank->first + rank->count++] = problem->objects[i];
    }
    bool ok = true;
    for (size_t r = 0; ok && r < net->rank_count; r++) {
        simulated_rank *rank = &net->ranks[r];
        rank->diffuse = lb_diffuse_start(objects + rank->first, rank->count, &problem->ranks[r],
                                         (int32_t)r, (int32_t)net->rank_count);
        rank->count = 0;
        ok = rank->diffuse != nullptr;
    }
    free(objects);
    return ok;
}

static size_t size_of(lb_messages messages) {
    size_t size = 0;
    for (size_t i = 0; i < messages.count; i++)
        size += messages.items[i].size;
    return size;
}

static size_t rank_in_turn(const network *net, size_t turn, bool reverse) {
    return reverse ? net->rank_count - 1 - turn : turn;
}

static bool deliver(network *net, bool reverse) {
    size_t size = 0;
    for (size_t r = 0; r < net->rank_count; r++) {
        size += size_of(net->ranks[r].sent);
        for (size_t i = 0; i < net->ranks[r].sent.count; i++)
            net->ranks[net->ranks[r].sent.items[i].rank].count++;
    }
    free(net->messages);
    free(net->bytes);
    net->messages = lb_array(make_runs(net), sizeof *net->messages);
    net->bytes = lb_array(size, 1);
    if (!net->messages || !net->bytes)
        return false;
    char *next = net->bytes + 1; /* a network need not keep alignment */
    for (size_t turn = 0; turn < net->rank_count; turn++) {
        const size_t r = rank_in_turn(net, turn, reverse);
        for (size_t i = 0; i < net->ranks[r].sent.count; i++) {
            const lb_message *message = &net->ranks[r].sent.items[i];
            simulated_rank *receiver = &net->ranks[message->rank];
            net->messages[receiver->first + receiver->count++] =
                (lb_message){(int32_t)r, message->size, next};
            next = mempcpy(next, message->data, message->size);
        }
    }
    return true;
}

static lb_diffuse_status run_rank(network *net, size_t r, lb_simulation *simulation) {
    simulated_rank *rank = &net->ranks[r];
    const lb_messages received = {rank->count ? net->messages + rank->first : nullptr, rank->count};
    const double began = simulation->clock ? simulation->clock() : 0;
    const lb_diffuse_status status = lb_diffuse_round(rank->diffuse, received, &rank->sent);
    if (simulation->clock)
        simulation->seconds[r] += simulation->clock() - began;
    rank->count = 0;
    rank->traffic += size_of(received) + size_of(rank->sent);
    const size_t memory = lb_diffuse_footprint(rank->diffuse) + size_of(received);
    if (rank->traffic > simulation->most_traffic)
        simulation->most_traffic = rank->traffic;
    if (memory > simulation->most_memory)
        simulation->most_memory = memory;
    return status;
}

static bool run_rounds(network *net, lb_simulation *simulation) {
    for (;; simulation->rounds++) {
        size_t done = 0;
        for (size_t turn = 0; turn < net->rank_count; turn++) {
            const size_t r = rank_in_turn(net, turn, simulation->reverse);
            const lb_diffuse_status status = run_rank(net, r, simulation);
            if (status == LB_DIFFUSE_NO_MEMORY)
                return false;
            done += status == LB_DIFFUSE_DONE && net->ranks[r].sent.count == 0;
        }
        if (done > 0)
            return done == net->rank_count; /* anything else would hang a real job */
        if (!deliver(net, simulation->reverse))
            return false;
    }
}

bool lb_simulate_diffuse(const tern_lb_problem *problem, int32_t *to, lb_simulation *simulation) {
    network net = {.ranks = lb_zeroed_array(problem->rank_count, sizeof *net.ranks),
                   .rank_count = problem->rank_count};
    if (!net.ranks)
        return false;
    simulation->rounds = simulation->most_traffic = simulation->most_memory = 0;
    const bool ok = start_ranks(&net, problem) && run_rounds(&net, simulation);
    for (size_t i = 0; ok && i < problem->object_count; i++) {
        simulated_rank *rank = &net.ranks[problem->objects[i].rank];
        to[i] = lb_diffuse_destinations(rank->diffuse)[rank->count++];
    }
    for (size_t r = 0; r < net.rank_count; r++)
        lb_diffuse_free(net.ranks[r].diffuse);
    free(net.ranks);
    free(net.messages);
    free(net.bytes);
    return ok;
}

bool lb_diffuse_simulated(const tern_lb_problem *problem, int32_t *to) {
    return lb_simulate_diffuse(problem, to, &(lb_simulation){});
}
