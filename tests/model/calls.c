/* An operation as calls to Tern. */
#include "actor.h"

#include <string.h>

TERN_REDUCER(multiply, int64_t);

static uint64_t scratch[MAX_WORDS];

/* Sparse indices and keys increase with the slot. Indices are of both signs, and large. */
static tern_ref sparse_ref(tern_collection handle, const struct collection *c, int slot) {
    if (c->layout == KEYED) {
        const uint8_t key[11] = {(uint8_t)(slot / 3 * 90), [9] = (uint8_t)(slot % 3 * 100)};
        return tern_at_key(handle, &key);
    }
    const int64_t stride = c->axes <= 3 ? (INT64_C(1) << 33) + 1 : 1000003;
    const int64_t first = (slot / 2 - 2) * stride;
    const int64_t last = slot % 2 ? 5 : -3;
    switch (c->axes) {
    case 1:
        return tern_at(handle, first + last);
    case 2:
        return tern_at(handle, first, last);
    case 3:
        return tern_at(handle, first, -first, last);
    case 4:
        return tern_at(handle, first, -first, 0, last);
    case 5:
        return tern_at(handle, first, -first, 0, -1, last);
    default:
        return tern_at(handle, first, -first, 0, -1, INT32_MAX, last);
    }
}

tern_ref ref_of(const struct actor *a, struct address address) {
    const struct collection *c = &running->collections[address.collection];
    const tern_collection handle = a->is.card.handles[address.collection];
    const int slot = address.slot;
    if (slot == EVERY)
        return tern_all(handle);
    if (is_sparse(c))
        return sparse_ref(handle, c, slot);
    if (c->axes == 1)
        return tern_at(handle, slot);
    if (c->axes == 2)
        return tern_at(handle, slot / c->extent[1], slot % c->extent[1]);
    const int row = slot / c->extent[2];
    return tern_at(handle, row / c->extent[1], row % c->extent[1], slot % c->extent[2]);
}

void take_handle(struct actor *a, int collection, tern_collection handle) {
    a->is.card.handles[collection] = handle;
    a->is.card.known |= UINT64_C(1) << collection;
}

struct card card_with(const struct actor *a, uint64_t word) {
    struct card card = a->is.card;
    card.word = word;
    return card;
}

static const uint64_t *payload_of(int op) {
    const struct op *o = &running->ops[op];
    uint64_t *words = o->form == DRAFT ? tern_draft(uint64_t, (size_t)o->words) : scratch;
    fill_words(running, op, words);
    return words;
}

static void send(const struct actor *a, const struct op *o, const uint64_t *words) {
    const tern_ref to = ref_of(a, o->to);
    const struct card card = card_with(a, words[0]);
    if (o->kind == OP_SEND)
        tern_priority(o->number);
    if (o->form == NOTE)
        tern_send(actor_note, to, words);
    else if (o->form == CARD)
        tern_send(actor_card, to, &card);
    else if (o->form == TIMER)
        tern_send_after(actor_note, to, TIMER_SECONDS, words);
    else if (o->form == RELAY)
        tern_send_array(actor_relay, ref_of(a, running->scripts[DIRECTOR].home), words,
                        (size_t)o->words);
    else if (o->form == CALLBACK)
        tern_call_array(tern_callback_to(actor_words, to), words, (size_t)o->words);
    else
        tern_send_array(actor_words, to, words, (size_t)o->words);
}

static void multicast(const struct actor *a, const struct op *o, const uint64_t *words) {
    const struct card card = card_with(a, words[0]);
    tern_ref to[MAX_SLOTS] = {{0}};
    size_t targets = 0;
    for (int slot = MAX_SLOTS - 1; slot >= 0; slot--)
        if (o->number >> slot & 1)
            to[targets++] = ref_of(a, (struct address){o->to.collection, slot});
    if (o->form == NOTE)
        tern_multicast(actor_note, to, targets, words);
    else if (o->form == CARD)
        tern_multicast(actor_card, to, targets, &card);
    else
        tern_multicast_array(actor_words, to, targets, words, (size_t)o->words);
}

static void burst(int op) {
    for (int position = 0; position < BURST; position++) {
        const uint64_t word = word_of(running, op, position);
        tern_priority(burst_priority(op, position));
        tern_send(actor_note, tern_self(), &word);
    }
}

static void feed(const struct actor *a, const struct op *o, const uint64_t *words) {
    if (o->form == NOTE)
        tern_send_tagged(actor_notes, ref_of(a, o->to), o->number, words);
    else
        tern_send_tagged_array(actor_arrays, ref_of(a, o->to), o->number, words, (size_t)o->words);
}

static void expect(const struct op *o) {
    if (o->form == NOTE)
        tern_expect(actor_notes, o->number, (size_t)o->subject);
    else
        tern_expect(actor_arrays, o->number, (size_t)o->subject);
}

static void multiply(int64_t *into, const int64_t *from) {
    *into = (int64_t)((uint64_t)*into * (uint64_t)*from);
}

struct contribution {
    const struct round *round;
    tern_ref to;
    tern_op op;
    size_t count;
    int64_t integers[MAX_ITEMS];
    double reals[MAX_ITEMS];
};

static void allreduce(const struct contribution *c) {
    if (c->round->series == INTEGER)
        tern_allreduce(actor_integer, c->op, &c->integers[0]);
    else if (c->round->series == INTEGERS)
        tern_allreduce_array(actor_integers, c->op, &c->integers[0], c->count);
    else if (c->round->series == REAL)
        tern_allreduce(actor_real, c->op, &c->reals[0]);
    else
        tern_allreduce_array(actor_reals, c->op, &c->reals[0], c->count);
}

static void reduce(const struct contribution *c) {
    if (c->round->series == INTEGER)
        tern_reduce(actor_integer, c->to, c->op, &c->integers[0]);
    else if (c->round->series == INTEGERS)
        tern_reduce_array(actor_integers, c->to, c->op, &c->integers[0], c->count);
    else if (c->round->series == REAL)
        tern_reduce(actor_real, c->to, c->op, &c->reals[0]);
    else
        tern_reduce_array(actor_reals, c->to, c->op, &c->reals[0], c->count);
}

static void reduce_to_callback(const struct contribution *c) {
    const tern_callback callbacks[] = {
        [INTEGER] = tern_callback_to(actor_integer, c->to),
        [INTEGERS] = tern_callback_to(actor_integers, c->to),
        [REAL] = tern_callback_to(actor_real, c->to),
        [REALS] = tern_callback_to(actor_reals, c->to),
    };
    const struct round *round = c->round;
    const tern_callback callback = callbacks[round->series];
    const int64_t tag = round->tagging == TAGGED ? round->tag : TERN_NEXT_TAG;
    const uint64_t members = (uint64_t)round->members;
    if (round->series == REAL || round->series == REALS)
        tern_contribute_among(members, callback, tag, c->op, &c->reals[0], c->count);
    else
        tern_contribute_among(members, callback, tag, c->op, &c->integers[0], c->count);
}

static void contribute(const struct actor *a, int index) {
    const tern_op ops[] = {TERN_SUM, TERN_MIN, TERN_MAX,         TERN_AND,
                           TERN_OR,  TERN_XOR, TERN_OP(multiply)};
    const struct round *round = &running->rounds[index];
    struct contribution c = {.round = round,
                             .to = ref_of(a, round->to),
                             .op = ops[round->combine],
                             .count = (size_t)round->items};
    for (int i = 0; i < round->items; i++) {
        c.integers[i] = term_of(running, index, a->is.id, i);
        c.reals[i] = as_real(running, index, c.integers[i]);
    }
    if (round->tagging != UNTAGGED)
        reduce_to_callback(&c);
    else if (same_address(round->to, (struct address){round->collection, EVERY}))
        allreduce(&c);
    else
        reduce(&c);
}

static tern_shape shape_of(const struct actor *a, const struct collection *c) {
    if (c->beside != NONE)
        return tern_beside(a->is.card.handles[c->beside]);
    if (c->layout != GRID)
        return c->layout == EACH_RANK ? tern_each_rank()
               : c->layout == KEYED   ? tern_keyed()
                                      : tern_sparse(c->axes);
    return c->axes == 1   ? tern_grid(c->extent[0])
           : c->axes == 2 ? tern_grid(c->extent[0], c->extent[1])
                          : tern_grid(c->extent[0], c->extent[1], c->extent[2]);
}

/* A first message is a card that names the operation, then the digests that the sender has. */
static size_t write_birth(const struct actor *a, int op) {
    const struct card card = card_with(a, (uint64_t)op);
    memcpy(scratch, &card, sizeof card);
    for (size_t i = 0; i < a->is.received; i++)
        scratch[CARD_WORDS + i] = a->inbox[i];
    return CARD_WORDS + a->is.received;
}

static void create(struct actor *a, int op, int collection) {
    const struct collection *c = &running->collections[collection];
    const tern_shape shape = shape_of(a, c);
    write_birth(a, op);
    take_handle(a, collection,
                is_sparse(c) ? tern_create_empty(actor, shape)
                             : tern_create_array(actor_born, shape, &scratch[0], CARD_WORDS));
}

static void insert(const struct actor *a, int op, const struct op *o) {
    const bool inside = running->scripts[a->is.id].home.collection == o->to.collection;
    const size_t count = write_birth(a, op);
    tern_insert_array(actor_born, ref_of(a, o->to), o->number == NONE ? TERN_ANY_RANK : o->number,
                      &scratch[0], inside ? count : CARD_WORDS);
}

void call_tern(struct actor *a, int op) {
    const struct op *o = &running->ops[op];
    /* clang-format off */
    switch (o->kind) {
    case OP_SEND:
    case OP_BROADCAST: send(a, o, payload_of(op)); break;
    case OP_MULTICAST: multicast(a, o, payload_of(op)); break;
    case OP_BURST: burst(op); break;
    case OP_FEED: feed(a, o, payload_of(op)); break;
    case OP_EXPECT: expect(o); break;
    case OP_CONTRIBUTE: contribute(a, o->subject); break;
    case OP_CREATE: create(a, op, o->to.collection); break;
    case OP_INSERT: insert(a, op, o); break;
    case OP_COMMIT: tern_commit(a->is.card.handles[o->to.collection]); break;
    case OP_DELETE: tern_delete(); break;
    case OP_DESTROY: tern_destroy(a->is.card.handles[o->to.collection]); break;
    case OP_MIGRATE: tern_migrate(o->number); break;
    case OP_PIN: tern_pin(o->number); break;
    case OP_EXIT: tern_exit(RUN_AGAIN); break;
    default: break;
    }
    /* clang-format on */
}
