#include "cluster.h"

#include "driver/figures.h"
#include "driver/machine.h"

#include <err.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/wait.h>
#include <unistd.h>

enum { HEAD = 254 };

static void ip(const char *arguments) {
    struct command command = {};
    add_word(&command, "ip");
    add_words(&command, arguments);
    free(output_of(&command));
}

/* Returns false, with nothing changed, where namespaces are not permitted. */
static bool leave_host(int number) {
    const char *name = words(CLUSTER_SUBNET "%d", number);
    if (unshare(CLONE_NEWNET | CLONE_NEWUTS | CLONE_NEWNS))
        return false;
    /* UCX finds its devices in /sys, which shows the network of whoever mounted it. */
    if (sethostname(name, strlen(name)) ||
        mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) ||
        mount("sysfs", "/sys", "sysfs", MS_RDONLY, nullptr) ||
        mount("tmpfs", "/dev/shm", "tmpfs", 0, nullptr))
        err(EXIT_FAILURE, "cannot make the host %s", name);
    return true;
}

static void bring_up(int number) {
    ip(words("address add " CLUSTER_SUBNET "%d/24 dev " HOST_LINK, number));
    ip("link set " HOST_LINK " up");
    ip("link set lo up");
}

static void await_stop(pid_t holder) {
    int status;
    if (waitpid(holder, &status, WUNTRACED) != holder || !WIFSTOPPED(status))
        errx(EXIT_FAILURE, "cannot make a host");
}

/* The holder stops when it has its namespaces, and again when its end of the link is up. */
static pid_t add_host(int number) {
    const pid_t holder = fork_child();
    if (!holder) {
        if (leave_host(number) && !raise(SIGSTOP)) {
            bring_up(number);
            raise(SIGSTOP);
            pause();
        }
        _exit(EXIT_FAILURE);
    }
    await_stop(holder);
    /* With equal indices, Linux takes up to a second to call the link running. */
    ip(words("link add port%d index %d type veth peer name " HOST_LINK " index 99 netns %d", number,
             100 + number, holder));
    ip(words("link set port%d master " HOST_LINK " up", number));
    kill(holder, SIGCONT);
    await_stop(holder);
    kill(holder, SIGCONT);
    setenv(words(HOLDER_VARIABLE "%d", number), words("%d", holder), 1);
    return holder;
}

struct cluster cluster_open(int hosts) {
    struct cluster cluster = {};
    if (!leave_host(HEAD))
        return cluster;
    ip("link add " HOST_LINK " address 02:00:00:00:00:01 type bridge");
    bring_up(HEAD);
    for (; cluster.hosts < hosts; cluster.hosts++)
        cluster.holders[cluster.hosts] = add_host(cluster.hosts + 1);
    return cluster;
}

void cluster_close(const struct cluster *cluster) {
    for (int host = 0; host < cluster->hosts; host++)
        end_child(cluster->holders[host]);
}
