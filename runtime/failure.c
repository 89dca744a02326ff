#include "runtime/failure.h"

#include "runtime/control/controllers.h"
#include "runtime/model/object.h"
#include "runtime/model/output.h"
#include "runtime/post.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

/* How long the other ranks get to finish their handlers, before they are killed. */
enum { GRACE_MICROSECONDS = 3000000 };

static struct {
    bool reported; /* the first process has printed some rank's message */
    uint64_t deadline;
} failure;

static void stop_working(void) {
    if (!failure.deadline)
        failure.deadline = clock_ticks() + clock_us(GRACE_MICROSECONDS);
    rt.mode = MODE_DYING;
}

static bool wait_a_little(void) {
    transport_poll_rings();
    if (transport.uses_mpi)
        transport_poll_mpi();
    host_sleep(clock_us(100), transport_has_mail);
    return clock_ticks() < failure.deadline;
}

/* Down a tree of processes, not of ranks: some may be masked, or just changing their numbers. */
static void pass_death_on(void) {
    for (int child = FANOUT * world.process + 1;
         child <= FANOUT * (world.process + 1) && child < world.processes; child++)
        post_to_process(child, (struct msg){.kind = MSG_DIE}, NO_META, NO_PAYLOAD);
}

[[noreturn]] static void die(void) {
    failure.reported = true;
    outputs_commit_all();
    (void)fflush(nullptr);
    CONTROLLERS_EACH(failed, (1));
    pass_death_on();
    while (transport.congested.count && wait_a_little())
        ;
    context = OUTSIDE; /* so that exit handlers don't take the end for a handler's call of exit */
    if (batch_close(true, failure.deadline) != BATCH_GAVE_UP)
        world_exit(1);
    world_abort();
}

[[noreturn]] static void report(const char *line) {
    (void)fflush(stdout);
    (void)fprintf(stderr, "%s\n", line);
    failure.reported = true;
    die();
}

void failure_receive(const struct msg *m) {
    if (failure.reported)
        return;
    stop_working();
    if (m->kind == MSG_FAILED)
        report(msg_inline(m));
    die();
}

/* Only the first process prints, since many ranks tend to meet the same error. */
[[noreturn]] static void end_job(const struct text *line) {
    if (context != OUTSIDE && !failure.deadline) {
        stop_working();
        if (world.process == 0)
            report(line->chars);
        post_to_process(0, (struct msg){.kind = MSG_FAILED}, NO_META,
                        (struct payload){line->chars, line->length + 1, nullptr});
        while (wait_a_little())
            ;
    }
    /* Of several threads that fail together, one speaks. */
    static atomic_flag speaking = ATOMIC_FLAG_INIT;
    if (atomic_flag_test_and_set(&speaking))
        sleep(GRACE_MICROSECONDS / 1000000);
    (void)fflush(stdout);
    if (!failure.reported)
        (void)fprintf(stderr, "%s\n", line->chars);
    CONTROLLERS_EACH(failed, (1));
    world_abort();
}

void failure_add_place(struct text *text) {
    if (context & (IN_HANDLER | IN_HOOK)) {
        text_add(text, " (in %s of ", context == IN_HANDLER ? rt.entry->name : rt.hook);
        object_describe(text, rt.object);
        text_add(text, ", on rank %d)", world.rank);
    } else if (context == IN_TASK) {
        text_add(text, " (in task %s, on rank %d)", rt.entry->name, world.rank);
    } else if (context == IN_START) {
        text_add(text, " (in the start callback)");
    }
}

void fail(const char *format, ...) {
    struct text line = {};
    va_list arguments;
    va_start(arguments, format);
    text_add(&line, "tern: ");
    text_add_list(&line, format, arguments);
    va_end(arguments);
    failure_add_place(&line);
    end_job(&line);
}

void tern_fail(const char *format, ...) {
    struct text line = {};
    va_list arguments;
    va_start(arguments, format);
    text_add(&line, "%s: ", program_invocation_short_name);
    text_add_list(&line, format, arguments);
    va_end(arguments);
    end_job(&line);
}
