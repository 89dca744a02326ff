/* Why a call failed, in words for the user. */
#ifndef LB_ERROR_H
#define LB_ERROR_H

#include <stdbool.h>

typedef struct lb_error {
    char text[1024];
} lb_error;

/* Sets the text and returns false. */
__attribute__((format(printf, 2, 3))) bool lb_fail(lb_error *error, const char *format, ...);

#endif
