/* One attempt of refine. Ranks over the limit shed their cheapest objects into a pool. The pool is
 * emptied heaviest first, each object going where it fits most tightly. For one that fits nowhere,
 * some rank makes room by shedding lighter objects, so swaps and longer chains arise by themselves.
 * An object is shed at most once, which is why an attempt ends. */
#include "lb/refine.h"
#include "lb/rooms.h"
#include "lb/sort.h"

#include <math.h>

#define NONE UINT32_MAX

/* The pool's buckets: 64 to a factor of two in load. */
enum { BUCKET_SHIFT = 15, BUCKETS = 1024 };

/* What interrupts make of small objects: loads that stand out from their rank's, are short, and add
 * up to little. */
static constexpr double STANDS_OUT = 3;
static constexpr double INTERRUPT_SECONDS = 250e-6;
static constexpr double INTERRUPTS_SHARE = 0.1;

typedef struct residents {
    lb_keyed *objects; /* the movable ones that a rank starts with */
    uint32_t count;
    double load;
    bool sorted; /* most load per byte first; done when first needed */
} residents;

struct lb_repack {
    const lb_placement *start;
    const tern_lb_object *objects;
    lb_placement trial;
    lb_rooms rooms;
    residents *ranks;
    lb_keyed *all_residents, *scratch;
    uint32_t heads[BUCKETS], *next, top; /* the pool; no bucket before `top` holds anything */
    double total_cost, mean_cost, cost_per_load;
    size_t choices; /* ranks to compare for an object: more in a small problem */
    int32_t cursor; /* the last rank that was asked to make room */
    size_t effort;  /* residents looked at in this attempt */
    lb_attempt result;
};

/* An object that has left its rank already moves on for next to nothing. */
static double cost_of(const lb_repack *s, uint32_t id) {
    return s->start->to[id] == s->objects[id].rank ? lb_move_cost(&s->objects[id]) : 1;
}

static void list_residents(lb_repack *s) {
    const tern_lb_problem *problem = s->start->problem;
    lb_keyed *free_space = s->all_residents;
    for (size_t r = 0; r < problem->rank_count; r++) {
        s->ranks[r].objects = free_space;
        free_space += s->start->ranks[r].count;
    }
    double load = 0;
    double cost = 0;
    size_t count = 0;
    for (uint32_t i = 0; i < problem->object_count; i++) {
        if (!lb_movable(problem, i))
            continue;
        residents *home = &s->ranks[s->start->to[i]];
        home->objects[home->count++].id = i;
        home->load += s->objects[i].load;
        load += s->objects[i].load;
        cost += lb_move_cost(&s->objects[i]);
        count++;
    }
    s->total_cost = cost;
    s->mean_cost = cost / (double)count;
    s->cost_per_load = cost / load;
}

lb_repack *lb_repack_new(const lb_placement *start) {
    const tern_lb_problem *problem = start->problem;
    lb_repack *s = calloc(1, sizeof *s);
    if (!s)
        return nullptr;
    s->start = start;
    s->objects = problem->objects;
    s->choices = (size_t)lb_max(4, lb_min(64, 4e6 / (double)problem->object_count));
    s->ranks = lb_zeroed_array(problem->rank_count, sizeof *s->ranks);
    s->all_residents = lb_array(problem->object_count, sizeof *s->all_residents);
    s->scratch = lb_array(problem->object_count, sizeof *s->scratch);
    s->next = lb_array(problem->object_count, sizeof *s->next);
    if (!s->ranks || !s->all_residents || !s->scratch || !s->next ||
        !lb_placement_clone(&s->trial, start) || !lb_rooms_init(&s->rooms, &s->trial)) {
        lb_repack_free(s);
        return nullptr;
    }
    list_residents(s);
    return s;
}

void lb_repack_free(lb_repack *repack) {
    if (!repack)
        return;
    lb_rooms_free(&repack->rooms);
    lb_placement_free_clone(&repack->trial);
    free(repack->ranks);
    free(repack->all_residents);
    free(repack->scratch);
    free(repack->next);
    free(repack);
}

double lb_repack_cost(const lb_repack *repack, const lb_placement *placement) {
    double cost = 0;
    for (uint32_t i = 0; i < placement->problem->object_count; i++)
        if (placement->to[i] != repack->start->to[i])
            cost += cost_of(repack, i);
    return cost;
}

double lb_repack_total_cost(const lb_repack *repack) {
    return repack->total_cost;
}

static bool looks_interrupted(double load, double mean) {
    return load > STANDS_OUT * mean && load < INTERRUPT_SECONDS;
}

/* Taking the heaviest first would pick out every error of measurement, and move less work than
 * planned. So a doubtful object goes behind the ordinary ones of its size. */
static const residents *sorted_residents(lb_repack *s, int32_t rank) {
    residents *home = &s->ranks[rank];
    if (home->sorted)
        return home;
    const double mean = home->load / lb_max(home->count, 1);
    double doubtful = 0;
    for (uint32_t i = 0; i < home->count; i++) {
        const double load = s->objects[home->objects[i].id].load;
        doubtful += looks_interrupted(load, mean) ? load : 0;
    }
    const bool doubts = doubtful <= INTERRUPTS_SHARE * home->load;
    for (uint32_t i = 0; i < home->count; i++) {
        const uint32_t id = home->objects[i].id;
        const double load = s->objects[id].load;
        const double worth = doubts && looks_interrupted(load, mean) ? mean / STANDS_OUT : load;
        home->objects[i].key = lb_descending(worth / cost_of(s, id)) >> 16U;
    }
    lb_sort(home->objects, home->count, s->scratch);
    home->sorted = true;
    return home;
}

/* What a rank has to get rid of, using objects lighter than `below`. */
typedef struct surplus {
    double load, bytes, below;
} surplus;

/* The first `count` objects in `scratch`, and `last`. The price is infinite if there is no way. */
typedef struct selection {
    double price;
    uint32_t count, last;
} selection;

/* Its cost, and that of the moves it will cause if no rank has room for it. */
static double price_of(const lb_repack *s, uint32_t id) {
    const double misfit = s->objects[id].load - lb_most_room(&s->rooms);
    return cost_of(s, id) + (misfit > 0 ? s->mean_cost + misfit * s->cost_per_load : 0);
}

/* The greedy rule for a covering knapsack: take objects by load per byte, and at each point try
 * finishing with any one that covers the rest. Shedding too much uses up others' room. */
static selection select_cheapest(lb_repack *s, int32_t rank, surplus left) {
    const residents *home = sorted_residents(s, rank);
    selection best = {.price = INFINITY};
    double spent = 0;
    uint32_t taken = 0;
    uint32_t i = 0;
    for (; i < home->count && spent < best.price; i++) {
        const uint32_t id = home->objects[i].id;
        const tern_lb_object *object = &s->objects[id];
        if (s->trial.to[id] != rank || object->load >= left.below)
            continue;
        const double price = spent + price_of(s, id);
        if (object->load >= left.load && (double)object->bytes >= left.bytes) {
            const double total = price + 0.5 * (object->load - left.load) * s->cost_per_load;
            if (total < best.price)
                best = (selection){total, taken, id};
        } else {
            s->scratch[taken++].id = id;
            spent = price;
            left.load -= object->load;
            left.bytes -= (double)object->bytes;
        }
    }
    s->effort += i + 1;
    return best;
}

static void add_to_pool(lb_repack *s, uint32_t id) {
    const uint32_t lighter = lb_descending(s->objects[id].load) - lb_descending(s->start->largest);
    const uint32_t bucket =
        lighter >> BUCKET_SHIFT < BUCKETS ? lighter >> BUCKET_SHIFT : BUCKETS - 1;
    lb_lift(&s->trial, id);
    s->next[id] = s->heads[bucket];
    s->heads[bucket] = id;
    if (bucket < s->top)
        s->top = bucket;
}

static uint32_t take_from_pool(lb_repack *s) {
    while (s->top < BUCKETS && s->heads[s->top] == NONE)
        s->top++;
    if (s->top == BUCKETS)
        return NONE;
    const uint32_t id = s->heads[s->top];
    s->heads[s->top] = s->next[id];
    return id;
}

static bool shed(lb_repack *s, int32_t rank, surplus amount) {
    const selection chosen = select_cheapest(s, rank, amount);
    if (isinf(chosen.price))
        return false;
    for (uint32_t i = 0; i < chosen.count; i++)
        add_to_pool(s, s->scratch[i].id);
    add_to_pool(s, chosen.last);
    return true;
}

static surplus surplus_with(const lb_repack *s, int32_t rank, const tern_lb_object *guest) {
    const uint64_t limit = s->start->problem->ranks[rank].memory;
    const double bytes = (double)(s->trial.ranks[rank].bytes + guest->bytes) - (double)limit;
    return (surplus){guest->load - lb_room(&s->trial, rank, s->rooms.limit), limit ? bytes : 0,
                     guest->load};
}

typedef struct offer {
    int32_t rank;
    double price;
} offer;

static void ask(lb_repack *s, int32_t rank, uint32_t id, offer *best) {
    if (rank == LB_NOWHERE || !lb_active(s->start->problem, rank))
        return;
    double price = select_cheapest(s, rank, surplus_with(s, rank, &s->objects[id])).price;
    if (rank == s->start->to[id])
        price -= cost_of(s, id);
    if (price < best->price)
        *best = (offer){rank, price};
}

/* Asks the object's own rank, the emptiest, and others in turn; all, if need be. */
static int32_t make_room(lb_repack *s, uint32_t id) {
    const size_t rank_count = s->start->problem->rank_count;
    offer best = {LB_NOWHERE, INFINITY};
    ask(s, s->start->to[id], id, &best);
    ask(s, lb_rooms_widest(&s->rooms, 0, 0), id, &best);
    for (size_t i = 0; i < rank_count && (i < s->choices || best.rank == LB_NOWHERE); i++) {
        s->cursor = (size_t)s->cursor + 1 < rank_count ? s->cursor + 1 : 0;
        ask(s, s->cursor, id, &best);
    }
    if (best.rank != LB_NOWHERE)
        shed(s, best.rank, surplus_with(s, best.rank, &s->objects[id]));
    s->result.evictions++;
    return best.rank;
}

static bool fits(const lb_repack *s, int32_t rank, uint32_t id, double times) {
    return times * s->objects[id].load <= lb_room(&s->trial, rank, s->rooms.limit) &&
           lb_accepts(&s->trial, rank, id);
}

static int32_t find_rank(lb_repack *s, uint32_t id) {
    const int32_t home = s->start->to[id];
    if (fits(s, home, id, 1))
        return home;
    const int32_t rank = lb_rooms_tightest(&s->rooms, &s->objects[id], home, s->choices);
    return rank != LB_NOWHERE ? rank : make_room(s, id);
}

static bool empty_pool(lb_repack *s) {
    const size_t most_effort = 8 * s->choices * (s->start->problem->object_count + 1024);
    int32_t rank = LB_NOWHERE;
    for (uint32_t id = take_from_pool(s); id != NONE; id = take_from_pool(s)) {
        /* While the last rank has plenty of room, the tree is neither asked nor updated. */
        if (rank == LB_NOWHERE || !fits(s, rank, id, 8)) {
            if (rank != LB_NOWHERE)
                lb_rooms_update(&s->rooms, rank);
            rank = find_rank(s, id);
            if (rank == LB_NOWHERE || s->effort > most_effort)
                return false;
        }
        lb_drop(&s->trial, id, rank);
        if (rank != s->start->to[id])
            s->result.cost += cost_of(s, id);
    }
    return true;
}

static bool fill_pool(lb_repack *s) {
    for (int32_t r = 0; (size_t)r < s->start->problem->rank_count; r++) {
        const double excess = -lb_room(&s->trial, r, s->rooms.limit);
        if (excess <= 0 || !lb_active(s->start->problem, r))
            continue;
        if (!shed(s, r, (surplus){excess, 0, INFINITY}))
            return false;
        lb_rooms_update(&s->rooms, r);
    }
    return true;
}

lb_attempt lb_repack_under(lb_repack *repack, double limit) {
    lb_placement_assign(&repack->trial, repack->start);
    lb_rooms_reset(&repack->rooms, limit);
    memset(repack->heads, 0xff, sizeof repack->heads);
    repack->top = BUCKETS;
    repack->effort = 0;
    repack->result = (lb_attempt){};
    if (fill_pool(repack) && empty_pool(repack))
        repack->result.placement = &repack->trial;
    return repack->result;
}
