#include "runtime/options/flag.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <strings.h>

bool flag_read_number(const char *text, uint64_t least, uint64_t most, uint64_t *number) {
    char *end;
    errno = 0;
    *number = strtoull(text, &end, 10);
    return isdigit((unsigned char)*text) && !*end && !errno && *number >= least && *number <= most;
}

bool flag_read_real(const char *text, double least, double most, double *number) {
    char *end;
    *number = strtod(text, &end);
    return end != text && !*end && *number >= least && *number <= most;
}

bool flag_read_either(const char *text, const char *no, const char *yes, bool *choice) {
    *choice = !strcasecmp(text, yes);
    return *choice || !strcasecmp(text, no);
}

bool flag_read_text(const char *text, char *to, size_t room) {
    return *text && (size_t)snprintf(to, room, "%s", text) < room;
}
