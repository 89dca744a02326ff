/* Figures as people read them. Each comes back by value: use `.text` within the statement. */
#ifndef TOOLS_REPORT_PHRASE_H
#define TOOLS_REPORT_PHRASE_H

#include "runtime/link/text.h"

#include <jansson.h>

struct phrase {
    char text[400];
};

/* What doesn't fit is cut off. Control characters become '?', so that it is safe on a terminal. */
PRINTF_AT(1) struct phrase phrase(const char *format, ...);

/* NAN gives a dash. */
struct phrase as_time(double seconds);
struct phrase as_bytes(double bytes);
struct phrase as_count(double count);
struct phrase as_percent(double share);
struct phrase as_measure(double value, const char *unit); /* with k, M or G where they help */
struct phrase as_celsius(double celsius);

/* "1 rank", "2 ranks". */
struct phrase as_many(double count, const char *noun);

/* "3", or "8-15". */
struct phrase ranks_from(double first, double count);

/* An event's own fields, in words. */
struct phrase as_details(const json_t *event);

/* NAN where the field is missing or null. */
double figure(const json_t *json, const char *name);

/* 0 where the whole is. */
double share_of(double part, double whole);

#endif
