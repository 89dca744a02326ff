#include "tools/sched/core/options.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MINUTE = 60, HOUR = 60 * MINUTE, DAY = 24 * HOUR, MOST_DAYS = 365 };

bool read_real(const char *text, double *number) {
    char *end;
    *number = strtod(text, &end);
    return end != text && !*end && isfinite(*number);
}

bool read_between(const char *what, char *text, double least, double most, double *number,
                  struct problem *problem) {
    return (read_real(trim(text), number) && *number >= least && *number <= most) ||
           problem_set(problem, "%s takes a number from %g to %g, not '%.80s'", what, least, most,
                       text);
}

bool read_count(const char *what, char *text, int most, int *count, struct problem *problem) {
    long long number;
    const bool good = read_whole(what, text, 1, most, &number, problem);
    *count = good ? (int)number : 0;
    return good;
}

bool read_duration(const char *what, char *text, double *seconds, struct problem *problem) {
    static const char letters[] = "smhd";
    static const double units[] = {1, MINUTE, HOUR, DAY, 1 /* for no letter */};
    char *end;
    text = trim(text);
    const double number = strtod(text, &end);
    const char *letter = strchr(letters, tolower((unsigned char)*end));
    *seconds = letter && end != text && strlen(end) <= 1 ? number * units[letter - letters] : NAN;
    return (*seconds >= 0 && *seconds <= MOST_DAYS * DAY) ||
           problem_set(problem, "%s takes a time such as 90, 2.5m or 8h, up to %dd, not '%.80s'",
                       what, MOST_DAYS, text);
}
