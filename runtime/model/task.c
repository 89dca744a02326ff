#include "runtime/model/task.h"

#include "runtime/model/handler.h"
#include "runtime/registry.h"

enum { MOST_A_GIFT = 1024 };

struct tasks tasks;

static uint32_t all_lifelines(void) {
    return world.ranks > 1 ? UINT32_MAX >> __builtin_clz((unsigned)world.ranks - 1) : 0;
}

void tern_spawn_(const tern_entry_ *task, const void *item) {
    require_context("tern_spawn", IN_SENDER);
    queue_push(&tasks.queue, msg_new((struct msg){.kind = MSG_TASKS, .entry = task->id}, NO_META,
                                     handler_payload(task, item, 1)));
}

/* The oldest tasks are nearest the top of a search, and so the largest. Taking every other one of
 * them leaves both ranks some. */
static void feed(unsigned lifeline) {
    const int rank = (world.rank + (1 << lifeline)) % world.ranks;
    const size_t gift = MIN_OF(queue_count(&tasks.queue) / 2, MOST_A_GIFT);
    for (size_t i = 0; i < gift; i++) {
        struct msg *m = *queue_at(&tasks.queue, 2 * i);
        struct msg head = msg_head(m);
        head.priority = (int32_t)lifeline;
        post_to(rank, head, NO_META, msg_payload(m));
        msg_free(m);
    }
    for (size_t i = gift; i--;)
        *queue_at(&tasks.queue, gift + i) = *queue_at(&tasks.queue, 2 * i + 1);
    tasks.queue.front += gift;
    tasks.fed |= 1U << lifeline;
}

void tasks_run_one(void) {
    for (uint32_t hungry;
         (hungry = all_lifelines() & ~tasks.fed) && queue_count(&tasks.queue) > 1;) {
        feed((unsigned)__builtin_ctz(hungry));
        batch_flush();
    }
    struct msg *m = queue_pop_newest(&tasks.queue);
    rt.object = handler_stand_in();
    handler_invoke(IN_TASK, nullptr, registry.entries[m->entry], msg_payload(m).bytes, 1, nullptr);
    if (unlikely(rt.after))
        handler_tidy();
    msg_free(m);
}

void tasks_starve(void) {
    for (; tasks.owed; tasks.owed &= tasks.owed - 1) {
        const int lifeline = __builtin_ctz(tasks.owed);
        post_to((world.rank + world.ranks - (1 << lifeline)) % world.ranks,
                (struct msg){.kind = MSG_HUNGRY, .priority = lifeline}, NO_META, NO_PAYLOAD);
    }
}

void tasks_receive(const struct msg *m) {
    tasks.owed |= 1U << m->priority;
    queue_push(&tasks.queue, msg_clone(m));
}

void tasks_receive_hunger(const struct msg *m) {
    tasks.fed &= ~(1U << m->priority);
}

void tasks_close(void) {
    queue_free(&tasks.queue);
    tasks = (struct tasks){};
}
