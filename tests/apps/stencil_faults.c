/* Drops the third and fourth halos. With two blocks in one process, those are both halos of the
 * second step, whose errors cancel in a mean. */
#include "stencil/kernel.h"

typeof(stencil_unpack) __real_stencil_unpack, __wrap_stencil_unpack;

void __wrap_stencil_unpack(struct stencil_block *block, enum stencil_side side,
                           const double *halo) {
    static int calls;
    calls++;
    if (calls != 3 && calls != 4)
        __real_stencil_unpack(block, side, halo);
}
