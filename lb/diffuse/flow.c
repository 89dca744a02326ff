/* The bulk of the load travels from surpluses to deficits in two hops, by way of brokers. */
#include "lb/diffuse/state.h"

/* A surplus or deficit below this part of a rank's load is not worth a message. */
static constexpr double NEGLIGIBLE = 0.001;

/* Even a token with no load takes up some of the line, or it would have no place on it. */
static double length_of(const lb_token *token) {
    return lb_max(token->load, 1e-15);
}

static uint32_t by_bytes(const lb_diffuse *, const lb_token *token) {
    return lb_descending((double)token->bytes);
}

static uint32_t by_load_per_byte(const lb_diffuse *d, const lb_token *token) {
    const tern_lb_object object = {.bytes = token->bytes};
    return lb_descending(token->load / (token->origin == d->rank ? lb_move_cost(&object) : 1));
}

/* The first `count` of `order` are to leave. */
typedef struct leavers {
    lb_keyed *order;
    size_t count;
    double length;
} leavers;

static void add_leaver(const lb_diffuse *d, leavers *l, size_t at) {
    const lb_keyed item = l->order[at];
    l->order[at] = l->order[l->count];
    l->order[l->count++] = item;
    l->length += length_of(&d->tokens[item.id]);
}

/* All of a rank without capacity, or the bulkiest of one that is past its memory limit. */
static leavers find_urgent(lb_diffuse *d) {
    lb_member held = lb_holdings(d);
    leavers l = {};
    if (held.capacity > 0 && (held.memory == 0 || held.bytes <= held.memory))
        return l;
    l.order = lb_order_tokens(d, by_bytes);
    for (size_t i = 0; l.order && i < d->token_count; i++) {
        const uint64_t bytes = d->tokens[l.order[i].id].bytes;
        if (held.capacity > 0 && (held.bytes <= held.memory || bytes == 0))
            break;
        held.bytes -= bytes;
        add_leaver(d, &l, i);
    }
    return l;
}

/* Rounds to the nearest, so that errors cancel between ranks. */
static leavers find_surplus(lb_diffuse *d, double surplus) {
    const double negligible = NEGLIGIBLE * d->verdict.aim * d->self.capacity;
    leavers l = {.order = lb_order_tokens(d, by_load_per_byte)};
    if (!l.order)
        return l;
    for (size_t i = 0; i < d->token_count && surplus - l.length > negligible; i++) {
        const double load = d->tokens[l.order[i].id].load;
        if (load > 0 && load <= surplus - l.length)
            add_leaver(d, &l, i);
    }
    size_t last = d->token_count;
    double least = surplus - l.length > negligible ? 2 * (surplus - l.length) : 0;
    for (size_t i = l.count; i < d->token_count; i++) {
        const double load = d->tokens[l.order[i].id].load;
        if (load > 0 && load < least) {
            least = load;
            last = i;
        }
    }
    if (last < d->token_count)
        add_leaver(d, &l, last);
    return l;
}

/* A rank that must lose tokens, or can take none, counts as just those tokens with no capacity. */
lb_summary lb_summarise(lb_diffuse *d) {
    const lb_member held = lb_holdings(d);
    const leavers urgent = find_urgent(d);
    free(urgent.order);
    lb_summary own = {.load = urgent.length,
                      .fastest = held.capacity,
                      .refuge = LB_NOWHERE,
                      .urgent = urgent.count > 0,
                      .limited = held.memory != 0};
    for (size_t i = 0; i < d->token_count; i++)
        own.largest = lb_max(own.largest, d->tokens[i].load);
    if (held.capacity <= 0)
        return own;
    own.max_time = held.load / held.capacity;
    own.most_stuck = d->self.fixed / held.capacity;
    own.refuge = d->rank;
    own.refuge_bytes = lb_bytes_left(held.memory, held.bytes);
    if (!own.urgent && !(d->full && own.max_time <= d->verdict.aim)) {
        own.load = held.load;
        own.capacity = held.capacity;
    }
    return own;
}

static int32_t broker_at(const lb_diffuse *d, const lb_stretch *stretch, double position) {
    const int64_t span = lb_span(stretch->level);
    const int64_t first = d->rank - d->rank % span;
    const double last = lb_min((double)span, (double)(d->rank_count - first)) - 1;
    return (int32_t)(first + (int64_t)lb_min(position / stretch->piece, last));
}

/* Spreads the leavers evenly over the stretches, each at the position of its middle. */
static void send_leavers(lb_diffuse *d, leavers l, lb_records stretches, bool urgent) {
    double length = 0;
    for (size_t i = 0; i < stretches.count; i++)
        length += stretches.items[i].stretch.length;
    size_t at = 0;
    double along = 0;
    for (size_t i = 0; i < l.count; i++) {
        lb_token *token = &d->tokens[l.order[i].id];
        const double half = length_of(token) / l.length * length / 2;
        lb_record record = {LB_PARCEL, d->rank, .parcel = {.token = *token, .urgent = urgent}};
        int32_t broker = d->rank; /* which will find no claim on a line of level 0 */
        if (stretches.count > 0) {
            along += half;
            while (at + 1 < stretches.count && along > stretches.items[at].stretch.length)
                along -= stretches.items[at++].stretch.length;
            const lb_stretch *stretch = &stretches.items[at].stretch;
            record.parcel.position = stretch->offset + along;
            record.parcel.level = stretch->level;
            broker = broker_at(d, stretch, record.parcel.position);
            along += half;
        }
        lb_post(d, broker, &record);
        d->lent_bytes += token->bytes;
        token->origin = LB_NOWHERE;
    }
    lb_forget_marked(d);
}

static void claim(lb_diffuse *d, const lb_stretch *stretch) {
    const int32_t last = broker_at(d, stretch, stretch->offset + stretch->length);
    for (int32_t broker = broker_at(d, stretch, stretch->offset); broker <= last; broker++)
        lb_post(d, broker, &(lb_record){LB_STRETCH, d->rank, .stretch = *stretch});
}

void lb_shed(lb_diffuse *d) {
    lb_records stretches = {d->mail.inbox.items + 1, d->mail.inbox.count - 1};
    const double target = d->verdict.aim * d->self.capacity;
    const double surplus = lb_holdings(d).load - target;
    d->lent_bytes = 0;
    leavers l = find_urgent(d);
    if (l.count > 0) {
        if (d->verdict.last_resort)
            stretches.count = 0;
        send_leavers(d, l, stretches, true);
    } else if (surplus > 0 && stretches.count > 0) {
        free(l.order);
        l = find_surplus(d, surplus);
        send_leavers(d, l, stretches, false);
    } else if (-surplus > NEGLIGIBLE * target) {
        for (size_t i = 0; i < stretches.count; i++)
            claim(d, &stretches.items[i].stretch);
    }
    free(l.order);
}

/* The claim on the parcel's line that starts last before it, or failing that the first. */
static int32_t claimant(lb_records claims, const lb_parcel *parcel) {
    size_t low = 0;
    for (size_t high = claims.count; low < high;) {
        const size_t middle = (low + high) / 2;
        const lb_stretch *stretch = &claims.items[middle].stretch;
        if (stretch->level < parcel->level ||
            (stretch->level == parcel->level && stretch->offset <= parcel->position))
            low = middle + 1;
        else
            high = middle;
    }
    if (low > 0 && claims.items[low - 1].stretch.level == parcel->level)
        return claims.items[low - 1].rank;
    if (low < claims.count && claims.items[low].stretch.level == parcel->level)
        return claims.items[low].rank;
    return LB_NOWHERE;
}

static int by_place(const void *first, const void *second) {
    const lb_record *a = first;
    const lb_record *b = second;
    if (a->stretch.level != b->stretch.level)
        return a->stretch.level - b->stretch.level;
    if (a->stretch.offset != b->stretch.offset)
        return a->stretch.offset < b->stretch.offset ? -1 : 1;
    return a->rank - b->rank;
}

void lb_broker(lb_diffuse *d) {
    const lb_records inbox = d->mail.inbox;
    lb_records claims = {lb_diffuse_array(d, nullptr, inbox.count, sizeof(lb_record)), 0};
    if (!claims.items)
        return;
    for (size_t i = 0; i < inbox.count; i++)
        if (inbox.items[i].kind == LB_STRETCH)
            claims.items[claims.count++] = inbox.items[i];
    qsort(claims.items, claims.count, sizeof *claims.items, by_place);
    for (size_t i = 0; i < inbox.count; i++) {
        const lb_record *record = &inbox.items[i];
        if (record->kind != LB_PARCEL)
            continue;
        const int32_t fallback = record->parcel.urgent ? d->verdict.refuge : record->rank;
        const int32_t to = claimant(claims, &record->parcel);
        lb_post(d, to == LB_NOWHERE ? fallback : to, record);
    }
    free(claims.items);
}

/* A token goes back if it would make this rank the slowest yet, so no pass does harm. */
void lb_accept(lb_diffuse *d) {
    lb_member held = lb_holdings(d);
    held.bytes += d->lent_bytes;
    for (size_t i = 0; i < d->mail.inbox.count; i++) {
        const lb_record *record = &d->mail.inbox.items[i];
        const lb_token token = record->parcel.token;
        const bool fits = token.bytes <= lb_bytes_left(held.memory, held.bytes);
        const bool helps = held.load + token.load < d->verdict.max_time * held.capacity;
        const bool returning = record->rank == d->rank;
        if (returning || !fits || !(helps || record->parcel.urgent)) {
            d->full |= !fits && !returning;
            lb_post(d, record->rank, &(lb_record){LB_TOKEN, record->rank, .token = token});
            continue;
        }
        held.load += token.load;
        held.bytes += token.bytes;
        lb_hold(d, token);
    }
}
