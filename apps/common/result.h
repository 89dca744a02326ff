/* Checksums, and the lines that every app ends with. */
#ifndef APP_RESULT_H
#define APP_RESULT_H

#include <stddef.h>
#include <stdint.h>

/* The hash of one piece of the state, without padding bytes, at its position in the whole. A
 * checksum is the wrapping sum of these, so it doesn't depend on who holds which piece. */
uint64_t app_hash(uint64_t position, const void *piece, size_t size);

/* Returns the exit status that goes with the lines. */
int app_print_result(double imbalance, bool verified, uint64_t checksum, double seconds);

#endif
