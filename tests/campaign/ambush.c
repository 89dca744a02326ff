#include "ambush.h"

#include <libunwind-ptrace.h>
#include <signal.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { MOST_FRAMES = 40, KNOWN = 4093, BETWEEN_LOOKS_MICROSECONDS = 50 };

struct watch {
    unw_addr_space_t space;
    void *process;
    const char *const *prefixes;
    unw_word_t harmless[KNOWN]; /* addresses, since looking a name up is slow */
};

static bool is_awaited(struct watch *watch, unw_cursor_t *frame) {
    unw_word_t address = 0, offset;
    char name[64] = "";
    unw_get_reg(frame, UNW_REG_IP, &address);
    if (watch->harmless[address % KNOWN] == address)
        return false;
    unw_get_proc_name(frame, name, sizeof name, &offset);
    for (const char *const *prefix = watch->prefixes; *prefix; prefix++)
        if (!strncmp(name, *prefix, strlen(*prefix)))
            return true;
    watch->harmless[address % KNOWN] = address;
    return false;
}

static bool is_inside(struct watch *watch) {
    unw_cursor_t frame;
    if (unw_init_remote(&frame, watch->space, watch->process))
        return false;
    /* The innermost frame is at another address each time. */
    for (int depth = 0; depth < MOST_FRAMES && unw_step(&frame) > 0; depth++)
        if (is_awaited(watch, &frame))
            return true;
    return false;
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static struct watch watch_for(pid_t victim, const char *const *prefixes) {
    const struct watch watch = {
        unw_create_addr_space(&_UPT_accessors, 0), _UPT_create(victim), prefixes, {0}};
    unw_set_caching_policy(watch.space, UNW_CACHE_GLOBAL);
    return watch;
}

static void end_watch(const struct watch *watch) {
    _UPT_destroy(watch->process);
    unw_destroy_addr_space(watch->space);
}

/* Returns the signal that halted it, which must still reach it; 0 for none, and -1 if it has ended.
 */
static long await_halt(pid_t victim) {
    int status = 0;
    if (waitpid(victim, &status, __WALL) != victim || !WIFSTOPPED(status))
        return -1;
    return status >> 16 || WSTOPSIG(status) == (SIGTRAP | 0x80) ? 0 : WSTOPSIG(status);
}

static long seize(pid_t victim) {
    if (ptrace(PTRACE_SEIZE, victim, nullptr, (long)PTRACE_O_TRACESYSGOOD))
        return -1;
    ptrace(PTRACE_INTERRUPT, victim, nullptr, nullptr);
    return await_halt(victim);
}

/* Its parent hears of its death only after its tracer has. */
static void release(pid_t victim, bool killed, long pending) {
    if (killed || ptrace(PTRACE_DETACH, victim, nullptr, pending))
        waitpid(victim, nullptr, __WALL);
}

bool ambush(pid_t victim, const char *const *prefixes, double seconds) {
    struct watch watch = watch_for(victim, prefixes);
    bool killed = false;
    long pending;
    for (const double end = now() + seconds;
         !killed && now() < end && (pending = seize(victim)) >= 0;) {
        killed = is_inside(&watch) && !kill(victim, SIGKILL);
        release(victim, killed, pending);
        usleep(BETWEEN_LOOKS_MICROSECONDS);
    }
    end_watch(&watch);
    return killed;
}

bool ambush_after(pid_t trigger, pid_t victim, const char *const *prefixes, unsigned skipped,
                  double seconds) {
    struct watch watch = watch_for(victim, prefixes);
    bool killed = false;
    long pending = seize(victim);
    kill(trigger, SIGKILL);
    for (const double end = now() + seconds; !killed && pending >= 0 && now() < end;) {
        ptrace(PTRACE_SYSCALL, victim, nullptr, pending);
        pending = await_halt(victim);
        killed = pending >= 0 && is_inside(&watch) && !skipped-- && !kill(victim, SIGKILL);
    }
    if (pending >= 0)
        release(victim, killed, pending);
    end_watch(&watch);
    return killed;
}
