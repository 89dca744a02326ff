/* A node at level L stands for LB_FAN^L ranks in a row, and the first of them leads it. Load is
 * matched inside a node as far as it can be, so most objects move to a rank close by. */
#include "lb/diffuse/state.h"

/* Above the mean. Filling ranks a little past it leaves most of them out of a small correction. */
static constexpr double AIM = 0.005;
static constexpr double BALANCED = 0.02;

enum { MOST_PASSES = 5 };

int64_t lb_span(int level) {
    int64_t span = 1;
    while (level-- > 0)
        span *= LB_FAN;
    return span;
}

static lb_summary combine(lb_records children) {
    lb_summary all = {.refuge = LB_NOWHERE};
    for (size_t i = 0; i < children.count; i++) {
        const lb_summary *child = &children.items[i].summary;
        all.load += child->load;
        all.capacity += child->capacity;
        all.max_time = lb_max(all.max_time, child->max_time);
        all.most_stuck = lb_max(all.most_stuck, child->most_stuck);
        all.largest = lb_max(all.largest, child->largest);
        all.fastest = lb_max(all.fastest, child->fastest);
        all.urgent |= child->urgent;
        all.limited |= child->limited;
        if (all.refuge == LB_NOWHERE || child->refuge_bytes > all.refuge_bytes) {
            all.refuge = child->refuge;
            all.refuge_bytes = child->refuge_bytes;
        }
    }
    return all;
}

static lb_summary keep_children(lb_diffuse *d, int level) {
    free(d->children[level - 1].items);
    d->children[level - 1] = d->mail.inbox;
    d->mail.inbox = (lb_records){};
    return combine(d->children[level - 1]);
}

void lb_sum(lb_diffuse *d, int level) {
    if (d->rank % lb_span(level) != 0)
        return;
    const lb_summary summary = level == 0 ? lb_summarise(d) : keep_children(d, level);
    lb_post(d, (int32_t)(d->rank - d->rank % lb_span(level + 1)),
            &(lb_record){LB_SUMMARY, d->rank, .summary = summary});
}

static lb_verdict decide(const lb_diffuse *d, lb_summary all) {
    if (all.capacity <= 0)
        return (lb_verdict){.finished = true};
    const double mean = all.load / all.capacity;
    const double bound = lb_max(all.most_stuck, all.largest / all.fastest);
    const double enough = lb_max(mean * (1 + BALANCED), bound * (1 + AIM));
    return (lb_verdict){.aim = lb_max(mean * (1 + AIM), bound),
                        .enough = enough,
                        .max_time = all.max_time,
                        .quantum = all.load / d->rank_count,
                        .refuge = all.refuge,
                        .finished = !all.urgent && all.max_time <= enough,
                        .last_resort = d->pass + 1 == MOST_PASSES,
                        .last_pass = !all.limited || d->pass + 1 == MOST_PASSES};
}

static double surplus_of(const lb_diffuse *d, const lb_record *child) {
    return child->summary.load - d->verdict.aim * child->summary.capacity;
}

/* Deals stretches to the children whose surplus has this sign, each in turn getting its fill. */
static void lay_out(lb_diffuse *d, lb_records children, double sign, lb_stretch *stretches,
                    size_t count) {
    lb_stretch *stretch = stretches;
    for (const lb_record *child = children.items; child < children.items + children.count;
         child++) {
        double wanted = sign * surplus_of(d, child);
        while (wanted > 0 && stretch < stretches + count) {
            lb_stretch part = *stretch;
            part.length = lb_min(wanted, stretch->length);
            if (part.length > 0)
                lb_post(d, child->rank, &(lb_record){LB_STRETCH, d->rank, .stretch = part});
            wanted -= part.length;
            stretch->offset += part.length;
            stretch->length -= part.length;
            if (stretch->length <= 0)
                stretch++;
        }
    }
}

static void match_children(lb_diffuse *d, int level) {
    const lb_records children = d->children[level - 1];
    double surplus = 0;
    double deficit = 0;
    for (size_t i = 0; i < children.count; i++) {
        surplus += lb_max(0, surplus_of(d, &children.items[i]));
        deficit += lb_max(0, -surplus_of(d, &children.items[i]));
    }
    const double length = lb_min(surplus, deficit);
    const double brokers = lb_min((double)lb_span(level), d->rank_count - d->rank);
    const lb_stretch own = {0, length, lb_max(d->verdict.quantum, length / brokers), level};

    /* The larger side also gets what the parent has matched this node's balance with. */
    lb_stretch smaller_side[] = {own};
    lb_stretch larger_side[LB_MAX_LEVELS] = {own};
    size_t count = 1;
    for (size_t i = 1; i < d->mail.inbox.count; i++)
        larger_side[count++] = d->mail.inbox.items[i].stretch;
    const double sign = surplus > deficit ? 1 : -1;
    lay_out(d, children, sign, larger_side, count);
    lay_out(d, children, -sign, smaller_side, 1);
}

/* A child gets the verdict, followed by its stretches. */
void lb_divide(lb_diffuse *d, int level) {
    if (d->rank % lb_span(level) != 0)
        return;
    d->verdict =
        level == d->levels ? decide(d, keep_children(d, level)) : d->mail.inbox.items[0].verdict;
    const lb_records children = d->children[level - 1];
    for (size_t i = 0; i < children.count; i++)
        lb_post(d, children.items[i].rank,
                &(lb_record){LB_VERDICT, d->rank, .verdict = d->verdict});
    if (!d->verdict.finished)
        match_children(d, level);
}
