/* The tokens that a rank holds. */
#include "lb/diffuse/state.h"

void *lb_diffuse_array(lb_diffuse *d, void *array, size_t count, size_t size) {
    void *resized = reallocarray(array, count + 1, size);
    d->out_of_memory |= !resized;
    return resized;
}

void lb_hold(lb_diffuse *d, lb_token token) {
    if (d->token_count == d->token_room) {
        const size_t room = d->token_room + d->token_room / 2 + 4;
        lb_token *tokens = lb_diffuse_array(d, d->tokens, room, sizeof *tokens);
        if (!tokens)
            return;
        d->tokens = tokens;
        d->token_room = room;
    }
    d->tokens[d->token_count++] = token;
}

lb_member lb_holdings(const lb_diffuse *d) {
    lb_member all = {d->self.capacity, d->self.fixed, d->self.memory, d->pinned_bytes};
    for (size_t i = 0; i < d->token_count; i++) {
        all.load += d->tokens[i].load;
        all.bytes += d->tokens[i].bytes;
    }
    return all;
}

lb_keyed *lb_order_tokens(lb_diffuse *d, uint32_t (*key)(const lb_diffuse *, const lb_token *)) {
    lb_keyed *order = lb_diffuse_array(d, nullptr, 2 * d->token_count, sizeof *order);
    if (!order)
        return nullptr;
    for (uint32_t i = 0; i < d->token_count; i++)
        order[i] = (lb_keyed){key(d, &d->tokens[i]), i};
    lb_sort(order, d->token_count, order + d->token_count);
    return order;
}

void lb_forget_marked(lb_diffuse *d) {
    size_t kept = 0;
    for (size_t i = 0; i < d->token_count; i++)
        if (d->tokens[i].origin != LB_NOWHERE)
            d->tokens[kept++] = d->tokens[i];
    d->token_count = kept;
}
