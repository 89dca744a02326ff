/* refine: tries time limits near the lower bound, and keeps the tightest that is worth its moves.
 */
#include "lb/refine.h"

#include "lb/strategy.h"

/* Tolerances above the mean. LOOSE is reached at any cost, the tighter ones if they are cheap. */
static const double FINEST = 0.001, TIGHT = 0.005, BALANCED = 0.01, LOOSE = 0.02;

/* A change in the longest time that is too small to move objects for. */
static const double NEGLIGIBLE = 0.005;

typedef struct search {
    lb_placement start, best;
    lb_repack *repack;
} search;

static bool keep(search *s, lb_attempt attempt) {
    if (attempt.placement)
        lb_placement_assign(&s->best, attempt.placement);
    return attempt.placement != NULL;
}

/* For objects too coarse to get under `failed`: widens the limit until one works, then bisects. */
static void do_what_is_possible(search *s, double failed) {
    const double goal = failed;
    const double before = lb_max_time(&s->start);
    double reached = before;
    double step = failed * LOOSE;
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

/* What a tighter plan may cost: a little more than the loose one, or little outright. */
static double allowance(const search *s, double loose_cost) {
    const double total = lb_repack_total_cost(s->repack);
    const double one_swap = 2 * total / (double)s->start.problem->object_count;
    return loose_cost + lb_max(0.15 * loose_cost, lb_max(0.02 * total, one_swap));
}

static void get_close(search *s) {
    const lb_placement *start = &s->start;
    const double grain = start->largest / start->mean;
    const double tolerance = lb_max(FINEST, lb_min(grain, TIGHT));
    const lb_attempt tight = lb_repack_under(s->repack, lb_time_within(start, tolerance));
    if (keep(s, tight) && tight.evictions == 0)
        return;

    const lb_attempt loose = lb_repack_under(s->repack, lb_time_within(start, LOOSE));
    if (!loose.placement) {
        if (!tight.placement)
            do_what_is_possible(s, lb_time_within(start, LOOSE));
        return;
    }
    const double affordable = allowance(s, loose.cost);
    if (tight.placement && tight.cost <= affordable)
        return;
    keep(s, loose);

    const lb_attempt between = lb_repack_under(s->repack, lb_time_within(start, BALANCED));
    if (between.cost <= affordable)
        keep(s, between);
}

static void get_under(search *s, double limit) {
    if (!keep(s, lb_repack_under(s->repack, limit)))
        do_what_is_possible(s, limit);
}

/* With `enough` at 0, goes as far as is worth it. */
bool lb_refine_until(const tern_lb_problem *problem, int32_t *to, double enough) {
    search s = {0};
    bool ok = lb_placement_init(&s.start, problem, to) && lb_evacuate(&s.start);
    const double content = lb_max(enough, lb_time_within(&s.start, BALANCED));
    if (ok && s.start.largest > 0 && lb_max_time(&s.start) > content) {
        s.repack = lb_repack_new(&s.start);
        ok = s.repack && lb_placement_clone(&s.best, &s.start);
        if (ok) {
            if (enough > 0)
                get_under(&s, content);
            else
                get_close(&s);
            lb_placement_assign(&s.start, &s.best);
        }
    }
    lb_repack_free(s.repack);
    lb_placement_free_clone(&s.best);
    lb_placement_free(&s.start);
    return ok;
}

bool lb_refine(const tern_lb_problem *problem, int32_t *to) {
    return lb_refine_until(problem, to, 0);
}
