#include "runtime/base/text.h"

#include <stdio.h>

void text_add_list(struct text *text, const char *format, va_list arguments) {
    const size_t room = sizeof text->chars - text->length;
    const int wanted = vsnprintf(text->chars + text->length, room, format, arguments);
    if (wanted > 0)
        text->length += MIN_OF((size_t)wanted, room - 1);
}

void text_add(struct text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    text_add_list(text, format, arguments);
    va_end(arguments);
}
