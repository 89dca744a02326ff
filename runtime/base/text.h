/* A bounded string for messages to people. What doesn't fit is cut off. */
#ifndef RUNTIME_BASE_TEXT_H
#define RUNTIME_BASE_TEXT_H

#include "runtime/base/hints.h"

#include <stdarg.h>

struct text {
    size_t length;
    char chars[1024];
};

PRINTF(2) void text_add(struct text *text, const char *format, ...);
__attribute__((format(printf, 2, 0))) void text_add_list(struct text *text, const char *format,
                                                         va_list arguments);

#endif
