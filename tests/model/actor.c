/* The handlers that take each actor through its operations, and record what happens. */
#include "actor.h"
#include "trace.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

TERN_DEFINE(actor, ACTOR_ENTRIES);
TERN_TASK(run_task, struct card);
TERN_CONFIG(published, struct card);

const struct program *running;

static struct {
    struct trace *trace;
    int copies;
} run;

static void *resized(void *memory, size_t size) {
    void *grown = realloc(memory, size ? size : 1);
    if (!grown)
        abort();
    return grown;
}

void reserve_records(struct trace *trace, size_t count) {
    if (count <= trace->capacity)
        return;
    trace->capacity = 2 * count;
    trace->records = resized(trace->records, trace->capacity * sizeof *trace->records);
}

static void add_record(struct record record) {
    struct trace *trace = run.trace;
    reserve_records(trace, trace->count + 1);
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    record.time = (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
    trace->records[trace->count++] = record;
}

static void record(struct actor *a, int op, uint64_t digest) {
    add_record((struct record){a->is.id, a->is.position++, op, tern_rank(), digest, 0});
}

static void require(const struct actor *a, bool holds, const char *otherwise) {
    if (holds)
        return;
    fprintf(stderr, "actor %d, before op %d: %s\n", a->is.id, a->is.next_op, otherwise);
    add_record((struct record){.op = FAULT});
}

static void take_handles(struct actor *a, const struct card *card) {
    for (int i = 0; i < MAX_COLLECTIONS; i++)
        if (card->known >> i & 1)
            a->is.card.handles[i] = card->handles[i];
    a->is.card.known |= card->known;
}

static void probe(const struct actor *a, const struct op *o) {
    const struct actor *partner = tern_local(actor, ref_of(a, o->to));
    require(a, partner && partner->is.id == o->subject, "the object beside it is not here");
}

static void grow(struct actor *a, int op) {
    a->is.grown_by = op;
    a->is.ballast_words = (size_t)running->ops[op].words;
    a->ballast = resized(a->ballast, a->is.ballast_words * sizeof *a->ballast);
    fill_words(running, op, a->ballast);
}

static void spawn(const struct actor *a, int task) {
    const struct card card = card_with(a, (uint64_t)task);
    tern_spawn(run_task, &card);
}

static void perform(struct actor *a, int op) {
    const struct op *o = &running->ops[op];
    if (o->kind == OP_PROBE)
        probe(a, o);
    else if (o->kind == OP_GROW)
        grow(a, op);
    else if (o->kind == OP_SPAWN)
        spawn(a, o->subject);
    else
        call_tern(a, op);
}

static bool has_arrived(const struct actor *a, const struct op *await) {
    for (size_t i = await->to.slot == EVERY ? 0 : a->is.inherited; i < a->is.received; i++)
        if (a->inbox[i] == await->digest)
            return true;
    return false;
}

static void ask_to_be_woken(const struct op *o) {
    if (o->kind == OP_QUIET) {
        tern_when_quiet(tern_callback_to(actor_wake, tern_self()));
        return;
    }
    tern_set_load(1e-3 * o->number);
    if (o->kind == OP_STEP) {
        tern_step(actor_wake);
    } else {
        tern_mark_step();
        tern_signal(actor_wake, tern_self());
    }
}

static bool has_slept(struct actor *a, const struct op *o) {
    if (a->is.woken) {
        a->is.woken = a->is.asleep = false;
        return true;
    }
    if (!a->is.asleep)
        ask_to_be_woken(o);
    a->is.asleep = true;
    return false;
}

static void advance(struct actor *a) {
    while (a->is.next_op != NONE) {
        const int op = a->is.next_op;
        const struct op *o = &running->ops[op];
        if (may_end_handler(o) && !(o->kind == OP_AWAIT ? has_arrived(a, o) : has_slept(a, o)))
            return;
        record(a, op, 0);
        perform(a, op);
        a->is.next_op = o->next;
    }
}

static void begin(struct actor *a, int id, const struct card *card) {
    a->is.id = id;
    a->is.next_op = running->scripts[id].first_op;
    take_handles(a, card);
    take_handles(a, published);
}

static void keep(struct actor *a, uint64_t digest) {
    if (a->is.received == a->is.room) {
        a->is.room = 2 * a->is.room + 4;
        a->inbox = resized(a->inbox, a->is.room * sizeof *a->inbox);
    }
    a->inbox[a->is.received++] = digest;
}

static void receive(struct actor *a, uint64_t digest) {
    require(a, a->is.born, "an entry ran before the object's first");
    if (!a->is.born)
        return;
    record(a, RECEIPT, digest);
    keep(a, digest);
    advance(a);
}

static int grid_member(const struct collection *c) {
    int64_t slot = 0;
    for (int axis = 0; axis < c->axes; axis++)
        slot = slot * c->extent[axis] + tern_index(axis);
    return c->first_actor + (int)slot;
}

static void actor_born(struct actor *a, const uint64_t *words, size_t count) {
    struct card card;
    memcpy(&card, words, sizeof card);
    const struct op *maker = &running->ops[card.word];
    const struct collection *c = &running->collections[maker->to.collection];
    require(a, !a->is.born, "a first entry ran twice");
    a->is.born = true;
    run.copies++;
    begin(a, is_sparse(c) ? maker->subject : grid_member(c), &card);
    take_handle(a, maker->to.collection, tern_own_collection());
    require(a, tern_same(tern_self(), ref_of(a, running->scripts[a->is.id].home)),
            "it has another address than it was given");
    for (size_t i = CARD_WORDS; i < count; i++)
        keep(a, words[i]);
    a->is.inherited = a->is.received;
    advance(a);
}

static void actor_wake(struct actor *a) {
    require(a, a->is.asleep, "a step or quiescence came that it didn't ask for");
    a->is.woken = a->is.asleep;
    advance(a);
}

static void actor_words(struct actor *a, const uint64_t *words, size_t count) {
    receive(a, digest_of(words, count * sizeof *words, 0));
}

static void actor_relay(struct actor *a, const uint64_t *words, size_t count) {
    for (int op = 0; op < running->op_count; op++)
        if (running->ops[op].form == RELAY && word_of(running, op, 0) == words[0])
            tern_send_array(actor_words, ref_of(a, running->ops[op].to), words, count);
}

static void actor_note(struct actor *a, const uint64_t *word) {
    actor_words(a, word, 1);
}

static void actor_card(struct actor *a, const struct card *card) {
    take_handles(a, card);
    actor_note(a, &card->word);
}

static void actor_arrays(struct actor *a, const uint64_t *const arrays[], const size_t counts[],
                         size_t n) {
    uint64_t digest = 0;
    for (size_t i = 0; i < n; i++)
        digest = digest_of(arrays[i], (counts ? counts[i] : 1) * sizeof **arrays, digest);
    receive(a, digest);
}

static void actor_notes(struct actor *a, const uint64_t *const words[], size_t n) {
    actor_arrays(a, words, nullptr, n);
}

static void actor_integers(struct actor *a, const int64_t *items, size_t count) {
    receive(a, digest_of(items, count * sizeof *items, 0));
}

static void actor_integer(struct actor *a, const int64_t *item) {
    actor_integers(a, item, 1);
}

static void actor_reals(struct actor *a, const double *items, size_t count) {
    receive(a, digest_of(items, count * sizeof *items, 0));
}

static void actor_real(struct actor *a, const double *item) {
    actor_reals(a, item, 1);
}

static void actor_serialise(struct actor *a, tern_archive *archive) {
    tern_value(archive, &a->is);
    tern_vector(archive, &a->inbox, a->is.received, a->is.room);
    tern_array(archive, &a->ballast, a->is.ballast_words);
}

static void actor_restored(struct actor *a) {
    static uint64_t expected[MAX_WORDS];
    run.copies += a->is.born;
    if (a->is.ballast_words == 0)
        return;
    fill_words(running, a->is.grown_by, expected);
    require(a, memcmp(a->ballast, expected, a->is.ballast_words * sizeof *expected) == 0,
            "its state changed in a move");
}

static void actor_destroy(struct actor *a) {
    run.copies -= a->is.born;
}

static void run_task(const struct card *card) {
    struct actor task = {.inbox = nullptr};
    begin(&task, (int)card->word, card);
    advance(&task);
}

static void start(int, char **) {
    struct actor first = {.is = {.id = START_ACTOR, .next_op = 0}};
    advance(&first);
    tern_configure(published, &first.is.card);
}

static void resume(int, char **) {}

int run_program(const struct program *program, struct trace *trace) {
    running = program;
    run.trace = trace;
    run.copies = 0;
    trace->count = 0;
    int status = tern_run(start);
    while (status == RUN_AGAIN)
        status = tern_run(resume);
    return status;
}

void check_copies(int rank) {
    if (run.copies == 0)
        return;
    fprintf(stderr, "rank %d made %d more copies of objects than it destroyed\n", rank, run.copies);
    add_record((struct record){.op = FAULT});
}
