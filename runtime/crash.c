#include "runtime/crash.h"

#include "runtime/control/controllers.h"
#include "runtime/runtime.h"
#include "runtime/transport/batch.h"

#include <signal.h>
#include <unistd.h>
#ifndef TERN_WITHOUT_UNWIND
#define UNW_LOCAL_ONLY
#include <libunwind.h>
#endif

enum { MOST_FRAMES = 32, STACK_BYTES = 256 << 10 };

static const struct {
    int number;
    const char *name;
} signals[] = {{SIGSEGV, "SIGSEGV"},
               {SIGBUS, "SIGBUS"},
               {SIGFPE, "SIGFPE"},
               {SIGILL, "SIGILL"},
               {SIGABRT, "SIGABRT"}};

static struct sigaction earlier[COUNT_OF(signals)];
static stack_t earlier_stack;
static bool handed_back;

static void say(const struct text *line) {
    if (write(STDERR_FILENO, line->chars, line->length) < 0)
        _exit(1);
}

#ifdef TERN_WITHOUT_UNWIND
static void say_backtrace(void) {
    struct text line = {};
    text_add(&line, "  no backtrace: this Tern was built without libunwind\n");
    say(&line);
}
#else
static void say_backtrace(void) {
    unw_context_t registers;
    unw_cursor_t frame;
    if (unw_getcontext(&registers) || unw_init_local(&frame, &registers))
        return;
    int depth = 0;
    /* The frames up to the signal's are this report's own. */
    for (bool shown = false; depth < MOST_FRAMES && unw_step(&frame) > 0;) {
        shown |= unw_is_signal_frame(&frame) > 0;
        if (!shown)
            continue;
        char name[200] = "?";
        unw_word_t offset = 0;
        (void)unw_get_proc_name(&frame, name, sizeof name, &offset);
        struct text line = {};
        text_add(&line, "  #%d %s+0x%lx\n", depth++, name, (unsigned long)offset);
        say(&line);
    }
}
#endif

static void restore_handlers(void) {
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        sigaction(signals[i].number, &earlier[i], nullptr);
}

static void on_crash(int number, siginfo_t *info, void *) {
    restore_handlers();
    struct text line = {};
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        if (signals[i].number == number)
            text_add(&line,
                     batches.calling
                         ? "tern: rank %d got %s inside MPI, as it may if a peer has died"
                         : "tern: rank %d crashed with %s",
                     world.rank, signals[i].name);
    failure_add_place(&line);
    text_add(&line, "\n");
    say(&line);
    say_backtrace();
    /* MPICH 5 faults on a send to a dead peer, which must not count against the program. */
    if (!batches.calling)
        CONTROLLERS_EACH(crashed, ());
    /* A fault happens again on return; a signal that was sent has to be sent again. */
    if (info->si_code <= 0)
        (void)raise(number);
}

/* MPI calls exit too when a peer dies, which is no decision of the program's. */
static void on_exit_call(int status, void *) {
    if (handed_back || (context & (IN_SENDER | IN_HOOK) && !batches.calling)) {
        (void)fflush(nullptr);
        CONTROLLERS_EACH(failed, (status & UINT8_MAX));
    }
}

void crash_open(void) {
    static bool watching;
    if (!watching)
        watching = !on_exit(on_exit_call, nullptr);
    /* A stack overflow leaves no stack to report on. */
    static char stack[STACK_BYTES];
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, &earlier_stack);
    const struct sigaction action = {.sa_sigaction = on_crash, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        sigaction(signals[i].number, &action, &earlier[i]);
}

void crash_hand_back(void) {
    handed_back = true;
}

void crash_close(void) {
    restore_handlers();
    sigaltstack(&earlier_stack, nullptr);
}
