#include "app.h"

#include "fail.h"

#include <stdarg.h>
#include <stdio.h>

void app_fail(const char *format, ...) {
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    tern_fail("%s", message);
}

void app_finish(bool verified, uint64_t checksum, double seconds) {
    /* The two readings may be from different ranks, whose clocks differ by more than a tiny run. */
    const double elapsed = seconds > 0 ? seconds : 0;
    tern_exit(app_print_result(tern_get_stats().imbalance, verified, checksum, elapsed));
}
