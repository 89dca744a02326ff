/* Each rank puts up a sample of its tokens. The samples go from one group's leader straight to the
 * next's, and home after the last. No leader sees more than GROUP * SAMPLE tokens. */
#include "lb/diffuse/state.h"
#include "lb/refine.h"

enum { GROUP = 16, SAMPLE = 32, MOST_GROUPINGS = 3 };

int lb_groupings(int32_t rank_count) {
    if (rank_count <= GROUP)
        return 1;
    return rank_count <= 2 * GROUP ? 2 : MOST_GROUPINGS;
}

/* First ranks in a row, then ranks from all over the job, in two ways that share few pairs. */
static int64_t group_of(int64_t rank, int64_t rank_count, int64_t groups, int grouping) {
    if (grouping == 0)
        return rank * groups / rank_count;
    const int64_t skew = grouping == 1 ? 0 : 1 + groups / (GROUP + 1);
    return (rank + rank / groups * skew) % groups;
}

/* Leaders are spread evenly over the job, and no rank leads twice. */
static int32_t leader_of(const lb_diffuse *d, int32_t rank, int grouping) {
    if (grouping == lb_groupings(d->rank_count))
        return rank;
    const int64_t groups = ((int64_t)d->rank_count + GROUP - 1) / GROUP;
    const int64_t group = group_of(rank, d->rank_count, groups, grouping);
    return (int32_t)(group * d->rank_count / groups) + 1 + grouping;
}

/* Tokens that are moving anyway come first, and within each kind the heaviest. */
static uint32_t by_origin_and_load(const lb_diffuse *d, const lb_token *token) {
    return (token->origin == d->rank ? 1U << 31U : 0) | lb_descending(token->load) >> 1U;
}

/* A member is followed by its tokens. */
void lb_offer(lb_diffuse *d) {
    lb_keyed *order = lb_order_tokens(d, by_origin_and_load);
    if (!order)
        return;
    lb_token sample[SAMPLE];
    const size_t count = d->token_count < SAMPLE ? d->token_count : SAMPLE;
    for (size_t i = 0; i < count; i++) {
        lb_token *token = &d->tokens[order[i * d->token_count / count].id];
        sample[i] = *token;
        token->origin = LB_NOWHERE;
    }
    free(order);
    lb_forget_marked(d);
    const int32_t leader = leader_of(d, d->rank, 0);
    lb_post(d, leader, &(lb_record){LB_MEMBER, d->rank, .member = lb_holdings(d)});
    for (size_t i = 0; i < count; i++)
        lb_post(d, leader, &(lb_record){LB_TOKEN, d->rank, .token = sample[i]});
}

/* Record i becomes object i; a member's own record is a pinned object for all that it kept. */
static bool refine_group(const lb_diffuse *d, tern_lb_object *objects, int32_t *to) {
    const lb_records inbox = d->mail.inbox;
    tern_lb_rank ranks[GROUP];
    int32_t member = -1;
    bool any_capacity = false;
    for (size_t i = 0; i < inbox.count; i++) {
        const lb_record *r = &inbox.items[i];
        if (r->kind == LB_MEMBER) {
            const bool active = r->member.capacity > 0;
            ranks[++member] =
                (tern_lb_rank){r->member.capacity, r->member.load, r->member.memory, 0};
            objects[i] = (tern_lb_object){0, active ? r->member.bytes : 0, member, true};
            any_capacity |= active;
        } else {
            const int32_t home = r->token.origin == r->rank ? member : LB_NOWHERE;
            objects[i] = (tern_lb_object){r->token.load, r->token.bytes, home, false};
        }
        to[i] = member;
    }
    const tern_lb_problem problem = {objects, ranks,  nullptr, inbox.count, (size_t)member + 1,
                                     0,       nullptr};
    return !any_capacity || lb_refine_until(&problem, to, d->verdict.enough);
}

static void pass_on(lb_diffuse *d, const int32_t *to, int grouping) {
    const lb_records inbox = d->mail.inbox;
    int32_t member = 0;
    for (const lb_record *m = inbox.items; m < inbox.items + inbox.count; m++) {
        if (m->kind != LB_MEMBER)
            continue;
        const int32_t next = leader_of(d, m->rank, grouping + 1);
        lb_post(d, next, m);
        for (size_t i = 0; i < inbox.count; i++)
            if (to[i] == member && inbox.items[i].kind == LB_TOKEN)
                lb_post(d, next, &(lb_record){LB_TOKEN, m->rank, .token = inbox.items[i].token});
        member++;
    }
}

void lb_even_out(lb_diffuse *d, int grouping) {
    const size_t count = d->mail.inbox.count;
    if (count == 0)
        return;
    tern_lb_object *objects = lb_array(count, sizeof *objects);
    int32_t *to = lb_array(count, sizeof *to);
    if (objects && to && refine_group(d, objects, to))
        pass_on(d, to, grouping);
    else
        d->out_of_memory = true;
    free(objects);
    free(to);
}
