#include "runtime/runtime.h"

struct runtime rt;
thread_local enum context context __attribute__((tls_model("initial-exec")));

void refuse_context(const char *call, unsigned allowed) {
    static const char *const places[] = {"the start callback", "a handler", "a task",
                                         "a serialise function or hook"};
    struct text where = {};
    for (unsigned i = 0; i < COUNT_OF(places); i++)
        if (allowed & 1U << i)
            text_add(&where, "%s%s",
                     !where.length        ? ""
                     : allowed >> (i + 1) ? ", "
                                          : " or ",
                     places[i]);
    fail("%s can only be called from %s%s", call, where.chars,
         context & BETWEEN_RUNS  ? ", not between runs"
         : context == OUTSIDE    ? ", on the thread that runs Tern"
         : context == IN_RUNTIME ? ", not from a PLACE hook, a reducer or a strategy"
                                 : "");
}
