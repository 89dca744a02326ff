#include "runtime/control/quiet.h"

#include "runtime/control/pause.h"
#include "runtime/model/send.h"

/* Microseconds between attempts: a callback is waited for, while the job's end can be a bit late.
 */
enum { CALLBACK_LONGEST = 200, END_SHORTEST = 20, END_LONGEST = 10000 };

struct wave {
    uint64_t id, sent, received;
};

struct queue quiet_callbacks;

static struct {
    struct wave wave;
    bool open;
    int awaited; /* children */
    /* On the root. */
    struct wave previous; /* id 0 if it can't be the first of two */

    uint64_t next_at, delay;
} quiet;

void tern_when_quiet(tern_callback callback) {
    require_context("tern_when_quiet", IN_SENDER);
    const tern_entry_ *entry = send_callback_entry(&callback, 0, 0, TERN_OPAQUE_);
    post_to(ROOT, send_head(MSG_WHEN_QUIET, entry, &callback.to_), NO_META, NO_PAYLOAD);
}

static void begin_wave(uint64_t id) {
    quiet.wave = (struct wave){.id = id};
    quiet.open = true;
    quiet.awaited = tree_children();
    post_down((struct msg){.kind = MSG_WAVE}, NO_META, PAYLOAD_OF(&quiet.wave));
}

void quiet_restart(void) {
    if (world.rank != ROOT)
        return;
    quiet.open = false;
    quiet.previous.id = quiet.next_at = quiet.delay = 0;
}

void quiet_receive(const struct msg *m) {
    const struct wave *wave = msg_inline(m);
    if (m->kind == MSG_WHEN_QUIET) {
        queue_push(&quiet_callbacks, msg_clone(m));
        quiet.next_at = quiet.delay = 0;
    } else if (m->kind == MSG_WAVE) {
        begin_wave(wave->id);
    } else if (wave->id == quiet.wave.id) {
        quiet.wave.sent += wave->sent;
        quiet.wave.received += wave->received;
        quiet.awaited--;
    }
}

static void declare_quiet(void) {
    quiet_restart();
    if (!queue_count(&quiet_callbacks))
        pause_now(PAUSE_WHEN_QUIET, 0);
    while (queue_count(&quiet_callbacks)) {
        struct msg *m = queue_pop(&quiet_callbacks);
        send_on_behalf(registry.entries[m->entry], address_make(m->collection, m->key), NO_PAYLOAD);
        msg_free(m);
    }
}

static void conclude(const struct wave *wave) {
    const bool balanced = wave->sent == wave->received;
    if (balanced && quiet.previous.id && quiet.previous.sent == wave->sent) {
        declare_quiet();
    } else if (balanced && !quiet.previous.id) {
        quiet.previous = *wave;
    } else {
        const uint64_t longest = queue_count(&quiet_callbacks) ? CALLBACK_LONGEST : END_LONGEST;
        quiet.previous.id = 0;
        quiet.delay = MIN_OF(2 * quiet.delay + 1, longest);
        quiet.next_at = rt.now + clock_us(quiet.delay);
    }
}

uint64_t quiet_idle(uint64_t since) {
    if (world.rank == ROOT && !quiet.open) {
        const bool eager = queue_count(&quiet_callbacks) || world.ranks == 1;
        const uint64_t due = MAX_OF(quiet.next_at, eager ? 0 : since + clock_us(END_SHORTEST));
        if (rt.now < due)
            return due;
        begin_wave(quiet.wave.id + 1);
    }
    if (!quiet.open || quiet.awaited)
        return UINT64_MAX;
    quiet.open = false;
    quiet.wave.sent += transport.sent;
    quiet.wave.received += transport.received;
    if (world.rank == ROOT)
        conclude(&quiet.wave);
    else
        post_to(tree_parent(), (struct msg){.kind = MSG_WAVE_BACK}, NO_META,
                PAYLOAD_OF(&quiet.wave));
    return rt.now;
}

void quiet_close(void) {
    queue_free(&quiet_callbacks);
    memset(&quiet, 0, sizeof quiet);
}
