#include "result.h"

#include "fail.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

uint64_t app_hash(uint64_t position, const void *piece, size_t size) {
    /* XXH3 would only xor its seed into a short piece, so that changes to the two could cancel. */
    return XXH64(piece, size, XXH64(&position, sizeof position, 0));
}

int app_print_result(double imbalance, bool verified, uint64_t checksum, double seconds) {
    printf("imbalance: %.3f\nverified: %s\nchecksum: %016" PRIx64 "\nseconds: %.6f\n", imbalance,
           verified ? "yes" : "no", checksum, seconds);
    if (fflush(stdout) != 0)
        app_fail("cannot write the result: %s", strerror(errno));
    return verified ? EXIT_SUCCESS : EXIT_FAILURE;
}
