/* diffuse: the order of rounds, which follows from the rank count and the root's verdicts alone. */
#include "lb/diffuse/state.h"

lb_diffuse *lb_diffuse_start(const tern_lb_object *objects, size_t object_count,
                             const tern_lb_rank *self, int32_t rank, int32_t rank_count) {
    lb_diffuse *d = malloc(sizeof *d);
    if (!d)
        return nullptr;
    *d = (lb_diffuse){.self = *self,
                      .rank = rank,
                      .rank_count = rank_count,
                      .destinations = lb_array(object_count, sizeof *d->destinations),
                      .object_count = object_count,
                      .tokens = lb_array(object_count, sizeof *d->tokens),
                      .token_room = object_count,
                      .stage = rank_count > 1 ? LB_SUM : LB_FINISH};
    if (!d->destinations || !d->tokens) {
        lb_diffuse_free(d);
        return nullptr;
    }
    while (lb_span(d->levels) < rank_count)
        d->levels++;
    for (uint32_t i = 0; i < object_count; i++) {
        d->destinations[i] = rank;
        if (objects[i].pinned && self->capacity > 0) {
            d->self.fixed += objects[i].load;
            d->pinned_bytes += objects[i].bytes;
        } else {
            d->tokens[d->token_count++] = (lb_token){objects[i].load, objects[i].bytes, rank, i};
        }
    }
    return d;
}

void lb_diffuse_free(lb_diffuse *diffuse) {
    if (!diffuse)
        return;
    for (size_t i = 0; i < LB_MAX_LEVELS; i++)
        free(diffuse->children[i].items);
    lb_free_mail(&diffuse->mail);
    free(diffuse->destinations);
    free(diffuse->tokens);
    free(diffuse);
}

static void hold_received(lb_diffuse *d) {
    for (size_t i = 0; i < d->mail.inbox.count; i++)
        if (d->mail.inbox.items[i].kind == LB_TOKEN)
            lb_hold(d, d->mail.inbox.items[i].token);
}

/* Each stage runs for some rounds. */
static void count_round(lb_diffuse *d, int rounds, lb_stage next) {
    if (++d->step == rounds) {
        d->stage = next;
        d->step = 0;
    }
}

static void tell_origins(lb_diffuse *d) {
    for (size_t i = 0; i < d->token_count; i++)
        if (d->tokens[i].origin != d->rank)
            lb_post(d, d->tokens[i].origin, &(lb_record){LB_TOKEN, d->rank, .token = d->tokens[i]});
    d->stage = LB_FINISH;
}

/* Returns whether there is nothing left to do, not even to tell origins. */
static bool act_on_verdict(lb_diffuse *d) {
    d->verdict = d->mail.inbox.items[0].verdict;
    if (d->verdict.finished) {
        tell_origins(d);
        return d->pass == 0;
    }
    lb_shed(d);
    d->stage = LB_BROKER;
    return false;
}

static void end_pass(lb_diffuse *d) {
    hold_received(d);
    if (d->verdict.last_pass) {
        tell_origins(d);
        return;
    }
    d->pass++;
    d->stage = LB_SUM;
    lb_sum(d, 0);
    count_round(d, d->levels, LB_DIVIDE);
}

/* Returns whether this was the last round. */
static bool run_stage(lb_diffuse *d) {
    switch (d->stage) {
    case LB_SUM:
        lb_sum(d, d->step);
        count_round(d, d->levels, LB_DIVIDE);
        break;
    case LB_DIVIDE:
        lb_divide(d, d->levels - d->step);
        count_round(d, d->levels, LB_SHED);
        break;
    case LB_SHED:
        return act_on_verdict(d);
    case LB_BROKER:
        lb_broker(d);
        d->stage = LB_ACCEPT;
        break;
    case LB_ACCEPT:
        lb_accept(d);
        d->stage = LB_OFFER;
        break;
    case LB_OFFER:
        hold_received(d);
        lb_offer(d);
        d->stage = LB_EVEN_OUT;
        break;
    case LB_EVEN_OUT:
        lb_even_out(d, d->step);
        count_round(d, lb_groupings(d->rank_count), LB_COLLECT);
        break;
    case LB_COLLECT:
        end_pass(d);
        break;
    case LB_FINISH:
        for (size_t i = 0; i < d->mail.inbox.count; i++)
            d->destinations[d->mail.inbox.items[i].token.index] = d->mail.inbox.items[i].rank;
        return true;
    }
    return false;
}

lb_diffuse_status lb_diffuse_round(lb_diffuse *diffuse, lb_messages received,
                                   lb_messages *to_send) {
    lb_open_mail(diffuse, received);
    const bool done = !diffuse->out_of_memory && run_stage(diffuse);
    *to_send = lb_send_mail(diffuse);
    if (diffuse->out_of_memory)
        return LB_DIFFUSE_NO_MEMORY;
    return done ? LB_DIFFUSE_DONE : LB_DIFFUSE_AGAIN;
}

const int32_t *lb_diffuse_destinations(const lb_diffuse *diffuse) {
    return diffuse->destinations;
}

double lb_diffuse_time(const lb_diffuse *diffuse) {
    return diffuse->self.capacity > 0 ? lb_holdings(diffuse).load / diffuse->self.capacity : 0;
}

size_t lb_diffuse_footprint(const lb_diffuse *diffuse) {
    size_t records = diffuse->mail.sent.count;
    for (size_t i = 0; i < LB_MAX_LEVELS; i++)
        records += diffuse->children[i].count;
    return sizeof *diffuse + diffuse->object_count * sizeof *diffuse->destinations +
           diffuse->token_room * sizeof *diffuse->tokens + records * sizeof(lb_record) +
           diffuse->mail.sent.count * sizeof(lb_message);
}
