/* Slurm warns of preemption with a SIGTERM to the steps, and not to the batch script. To the
 * supervisor that would look like a crash, so it keeps one step that only tells of the signal. */
#include "tools/job/process.h"
#include "tools/run/job.h"

#include <errno.h>
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

/* The step ends with its input. */
void slurm_post_lookout(struct job *job) {
    int ends[2];
    job->lookout = -1;
    if (!job->options.allocation.number || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
        return;
    if (!process_fork((int[]){ends[1], ends[1], NO_DESCRIPTOR, NO_DESCRIPTOR}))
        slurm_exec(job->options.allocation.batch_host, "trap 'echo; exit' TERM; read -r _; exit 0");
    close(ends[1]);
    job->lookout = ends[0];
}

void slurm_heed_lookout(struct job *job) {
    if (job->lookout < 0)
        return;
    if (job->phase <= PHASE_SAVING) {
        char byte;
        const ssize_t got = recv(job->lookout, &byte, 1, MSG_DONTWAIT);
        if (got < 0 && errno == EAGAIN) {
            loop_watch(&job->loop, job->lookout, POLLIN, nullptr);
            return;
        }
        if (got > 0)
            raise(SIGTERM);
    }
    close(job->lookout);
    job->lookout = -1;
}
