/* spread: deals objects out to the ranks in turn, by their position, and lets refine even out the
 * rest. Neighbours tend to have like loads at any time, so the balance lasts while loads move. */
#include "lb/refine.h"
#include "lb/strategy.h"

#include <string.h>

/* Less imbalance than this is mostly noise, and each move away from the deal makes it last less. */
static constexpr double GOOD_ENOUGH = 0.029;

/* A deal that leaves a hand this much above the mean has missed the way that the loads lie. */
static constexpr double LOPSIDED = 0.25;
enum { LONGEST_RUN = 1024 };

struct dealer {
    const tern_lb_problem *problem;
    int32_t *takers;
    double *hands;
    size_t count;
};

/* Each taker gets `run` positions in a row. */
static size_t hand_of(const struct dealer *dealer, size_t object, uint64_t run) {
    const uint64_t *positions = dealer->problem->positions;
    return (positions ? positions[object] : object) / run % dealer->count;
}

static double excess_of(const struct dealer *dealer, uint64_t run) {
    double all = 0, most = 0;
    memset(dealer->hands, 0, dealer->count * sizeof *dealer->hands);
    for (size_t i = 0; i < dealer->problem->object_count; i++) {
        const double load = dealer->problem->objects[i].load;
        all += load;
        most = lb_max(most, dealer->hands[hand_of(dealer, i, run)] += load);
    }
    return all > 0 ? most * (double)dealer->count / all - 1 : 0;
}

/* Where the ranks divide the last axis, single turns give a rank whole lines of the grid. */
static uint64_t choose_run(const struct dealer *dealer) {
    uint64_t best = 1;
    double least = excess_of(dealer, 1);
    for (uint64_t run = 2; run <= LONGEST_RUN && least > LOPSIDED; run *= 2) {
        const double excess = excess_of(dealer, run);
        if (excess < least / 2) {
            best = run;
            least = excess;
        }
    }
    return best;
}

static void deal(struct dealer *dealer, tern_lb_object *dealt) {
    const tern_lb_problem *problem = dealer->problem;
    for (int32_t rank = 0; (size_t)rank < problem->rank_count; rank++)
        if (lb_active(problem, rank))
            dealer->takers[dealer->count++] = rank;
    const uint64_t run = dealer->count ? choose_run(dealer) : 1;
    for (size_t i = 0; i < problem->object_count; i++) {
        dealt[i] = problem->objects[i];
        if (dealer->count && lb_movable(problem, i)) {
            dealt[i].rank = dealer->takers[hand_of(dealer, i, run)];
            dealt[i].pinned = false;
        }
    }
}

/* Leaves `*usable` false if the deal overfills a rank, and refine can't mend that. */
static bool plan_deal(const lb_placement *start, int32_t *to, bool *usable) {
    tern_lb_problem dealt = *start->problem;
    tern_lb_object *objects = lb_array(dealt.object_count, sizeof *objects);
    struct dealer dealer = {start->problem, lb_array(dealt.rank_count, sizeof *dealer.takers),
                            lb_array(dealt.rank_count, sizeof *dealer.hands), 0};
    lb_placement plan = {};
    bool ok = objects && dealer.takers && dealer.hands;
    if (ok) {
        deal(&dealer, objects);
        dealt.objects = objects;
        lb_present_placement(&dealt, to);
        ok = lb_refine_until(&dealt, to, lb_time_within(start, GOOD_ENOUGH)) &&
             lb_placement_init(&plan, start->problem, to);
        *usable = ok && !lb_overfills(&plan, start);
    }
    lb_placement_free(&plan);
    free(dealer.hands);
    free(dealer.takers);
    free(objects);
    return ok;
}

bool lb_spread(const tern_lb_problem *problem, int32_t *to) {
    lb_placement start;
    bool usable = false;
    const bool ok = lb_placement_init(&start, problem, to) &&
                    (start.largest <= 0 || plan_deal(&start, to, &usable));
    lb_placement_free(&start);
    if (!ok || usable)
        return ok;
    lb_present_placement(problem, to);
    return lb_refine(problem, to);
}
