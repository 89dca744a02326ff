/* refine: tries time limits near the bound, and keeps the tightest that is worth its moves. */
#include "lb/refine.h"

#include "lb/strategy.h"

/* Tolerances above the mean. LOOSE is reached at any cost, the tighter ones if they are cheap. */
static constexpr double FINEST = 0.001;
static constexpr double TIGHT = 0.005;
static constexpr double BALANCED = 0.01;
static constexpr double LOOSE = 0.02;

/* Gains in the longest time: too small to move objects for, and large enough to move them all. */
static constexpr double NEGLIGIBLE = 0.005;
static constexpr double DECISIVE = 0.03;

typedef struct search {
    lb_placement start, best;
    lb_repack *repack;
} search;

static lb_attempt attempt_within(search *s, double tolerance) {
    return lb_repack_under(s->repack, lb_time_within(&s->start, tolerance));
}

static bool keep(search *s, lb_attempt attempt) {
    if (attempt.placement)
        lb_placement_assign(&s->best, attempt.placement);
    return attempt.placement != nullptr;
}

/* For objects too coarse to pack under `goal`: widens the limit until one works, and bisects. */
static void do_what_is_possible(search *s, double goal) {
    const double before = lb_max_time(&s->start);
    double failed = goal;
    double reached = before;
    double step = goal * LOOSE;
    while (reached > failed * (1 + NEGLIGIBLE)) {
        const double limit = lb_min(failed + step, (failed + reached) / 2);
        if (keep(s, lb_repack_under(s->repack, limit))) {
            reached = lb_min(limit, lb_max_time(&s->best));
        } else {
            failed = limit;
            step *= 2;
        }
    }
    lb_swap_down(&s->best, goal);
    if (lb_max_time(&s->best) > lb_max(goal, before * (1 - NEGLIGIBLE)))
        lb_placement_assign(&s->best, &s->start);
}

/* With very few objects a rank, the best placement may be nowhere near the present one. */
static bool try_afresh(search *s, double goal) {
    const double to_beat = lb_max_time(&s->best) / (1 + DECISIVE);
    if (to_beat <= s->start.bound)
        return true;
    lb_placement fresh;
    bool dealt = false;
    const bool ok = lb_placement_clone(&fresh, &s->start) && lb_deal(&fresh, &dealt);
    if (dealt) {
        lb_swap_down(&fresh, goal);
        if (lb_max_time(&fresh) < to_beat)
            lb_placement_assign(&s->best, &fresh);
    }
    lb_placement_free_clone(&fresh);
    return ok;
}

/* What a tighter plan may cost: a little more than the loose one, or little outright. */
static double allowance(const search *s, double loose_cost) {
    const double total = lb_repack_total_cost(s->repack);
    const double one_swap = 2 * total / (double)s->start.problem->object_count;
    return loose_cost + lb_max(0.2 * loose_cost, lb_max(0.02 * total, 1.001 * one_swap));
}

static bool try_swaps(search *s, double affordable) {
    const double goal = lb_time_within(&s->start, BALANCED);
    lb_placement swapped;
    const bool ok = lb_placement_clone(&swapped, &s->best);
    if (ok) {
        lb_swap_down(&swapped, goal);
        if (lb_max_time(&swapped) <= goal && lb_repack_cost(s->repack, &swapped) <= affordable)
            lb_placement_assign(&s->best, &swapped);
    }
    lb_placement_free_clone(&swapped);
    return ok;
}

static bool get_close(search *s) {
    const double grain = s->start.largest / s->start.mean;
    const lb_attempt tight = attempt_within(s, lb_max(FINEST, lb_min(grain, TIGHT)));
    if (keep(s, tight) && tight.evictions == 0)
        return true;

    const lb_attempt loose = attempt_within(s, LOOSE);
    const double affordable = allowance(s, loose.cost);
    if (tight.placement && (!loose.placement || tight.cost <= affordable))
        return true;
    const bool packed = keep(s, loose);

    const lb_attempt between = attempt_within(s, BALANCED);
    if ((!packed || between.cost <= affordable) && keep(s, between))
        return true;
    if (packed)
        return try_swaps(s, affordable);
    do_what_is_possible(s, lb_time_within(&s->start, LOOSE));
    return try_afresh(s, lb_time_within(&s->start, LOOSE));
}

static bool get_under(search *s, double limit) {
    if (!keep(s, lb_repack_under(s->repack, limit)))
        do_what_is_possible(s, limit);
    return true;
}

/* With `enough` at 0, goes as far as is worth it. */
bool lb_refine_until(const tern_lb_problem *problem, int32_t *to, double enough) {
    search s = {};
    bool ok = lb_placement_init(&s.start, problem, to) && lb_evacuate(&s.start);
    const double content = lb_max(enough, lb_time_within(&s.start, BALANCED));
    if (ok && s.start.largest > 0 && lb_max_time(&s.start) > content) {
        s.repack = lb_repack_new(&s.start);
        ok = s.repack && lb_placement_clone(&s.best, &s.start) &&
             (enough > 0 ? get_under(&s, content) : get_close(&s));
        if (ok)
            lb_placement_assign(&s.start, &s.best);
    }
    lb_repack_free(s.repack);
    lb_placement_free_clone(&s.best);
    lb_placement_free(&s.start);
    return ok;
}

bool lb_refine(const tern_lb_problem *problem, int32_t *to) {
    return lb_refine_until(problem, to, 0);
}
