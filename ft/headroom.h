/* How much more memory this process's control group allows. Past that the kernel kills. */
#ifndef FT_HEADROOM_H
#define FT_HEADROOM_H

#include <stdint.h>

/* `membership` is /proc/self/cgroup and `root` is /sys/fs/cgroup. UINT64_MAX if there is no limit.
 */
uint64_t headroom_bytes(const char *membership, const char *root);

/* The same for this process, or the free memory of its host if that is less. */
uint64_t headroom_here(void);

#endif
