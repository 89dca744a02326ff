#include "machine.h"

#include "command.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <hwloc.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <unistd.h>

void run_on(const int *cpus, int count) {
    cpu_set_t set;
    CPU_ZERO(&set);
    for (int i = 0; i < count; i++) {
        CPU_SET((size_t)cpus[i], &set);
    }
    if (sched_setaffinity(0, sizeof set, &set) != 0) {
        err(EXIT_FAILURE, "cannot bind to CPU %d", cpus[0]);
    }
}

/* One CPU from each of the first two cores that this process may use. */
static void choose_cpus(int cpus[CORES]) {
    hwloc_topology_t topology = nullptr;
    if (hwloc_topology_init(&topology) != 0 ||
        hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_IS_THISSYSTEM |
                                               HWLOC_TOPOLOGY_FLAG_RESTRICT_TO_CPUBINDING) != 0 ||
        hwloc_topology_load(topology) != 0) {
        err(EXIT_FAILURE, "cannot read the machine's topology");
    }
    const int depth = hwloc_get_type_or_below_depth(topology, HWLOC_OBJ_CORE);
    const unsigned cores = hwloc_get_nbobjs_by_depth(topology, depth);
    if (cores < CORES) {
        warnx("only one core may be used, so times on two ranks mean little");
    }
    for (unsigned i = 0; i < CORES; i++) {
        cpus[i] = hwloc_bitmap_first(hwloc_get_obj_by_depth(topology, depth, i % cores)->cpuset);
    }
    hwloc_topology_destroy(topology);
}

static void enter_namespace(pid_t holder, const char *kind) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/ns/%s", holder, kind);
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0 || setns(file, 0) != 0) {
        err(EXIT_FAILURE, "cannot enter %s", path);
    }
    close(file);
}

void enter_host(pid_t holder) {
    enter_namespace(holder, "net");
    enter_namespace(holder, "uts");
    char *folder = getcwd(nullptr, 0);
    enter_namespace(holder, "mnt");
    if (!folder || chdir(folder) != 0) {
        err(EXIT_FAILURE, "cannot return to the working directory");
    }
    free(folder);
    cpu_set_t set;
    if (sched_getaffinity(holder, sizeof set, &set) != 0 ||
        sched_setaffinity(0, sizeof set, &set) != 0) {
        err(EXIT_FAILURE, "cannot take the CPUs of process %d", holder);
    }
}

/* UCX finds its devices in /sys, which shows the network of whoever mounted it. The second
 * host has shared memory of its own, so that its checkpoints are lost with it. */
static bool become_host(const char *name) {
    return unshare(CLONE_NEWNET | CLONE_NEWUTS | CLONE_NEWNS) == 0 &&
           sethostname(name, strlen(name)) == 0 &&
           mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) == 0 &&
           mount("sysfs", "/sys", "sysfs", MS_RDONLY, nullptr) == 0 &&
           (strcmp(name, SECOND_HOST) != 0 || mount("tmpfs", "/dev/shm", "tmpfs", 0, nullptr) == 0);
}

/* A sleeping process that keeps a host's namespaces alive, or 0. */
static pid_t hold_host(struct machine *machine, const char *name, const int *cpus, int count) {
    int channel[2];
    if (pipe2(channel, O_CLOEXEC) != 0) {
        err(EXIT_FAILURE, "cannot make a pipe");
    }
    int error = ECHILD;
    const pid_t holder = fork_child();
    if (holder == 0) {
        run_on(cpus, count);
        error = become_host(name) ? 0 : errno;
        if (write(channel[1], &error, sizeof error) == sizeof error) {
            pause();
        }
        _exit(EXIT_FAILURE);
    }
    close(channel[1]);
    const bool made = read(channel[0], &error, sizeof error) == sizeof error && error == 0;
    close(channel[0]);
    if (!made) {
        snprintf(machine->no_hosts, sizeof machine->no_hosts, "cannot make a network namespace: %s",
                 strerror(error));
        end_child(holder);
    }
    return made ? holder : 0;
}

static bool run_ip(struct machine *machine, pid_t host, const char *arguments) {
    struct command command = {};
    add_words(&command, "nsenter --net --target");
    add_word(&command, "%d", host);
    add_word(&command, "ip");
    add_words(&command, arguments);
    struct outcome outcome = run_command(&command, nullptr, 10);
    if (outcome.failure) {
        snprintf(machine->no_hosts, sizeof machine->no_hosts, "cannot set up a network: %.*s",
                 (int)strcspn(outcome.errors, "\n"), outcome.errors);
    }
    free_outcome(&outcome);
    free_command(&command);
    return !outcome.failure;
}

static bool join_hosts(struct machine *machine, pid_t first, pid_t second) {
    /* With equal indices, Linux takes up to a second to call the link running. */
    char link[128];
    snprintf(link, sizeof link,
             "link add " HOST_LINK " index 100 type veth peer name " HOST_LINK
             " index 101 netns %d",
             second);
    bool joined = run_ip(machine, first, link) &&
                  run_ip(machine, first, "address add " FIRST_HOST "/24 dev " HOST_LINK) &&
                  run_ip(machine, second, "address add " SECOND_HOST "/24 dev " HOST_LINK);
    const pid_t hosts[] = {first, second};
    for (int i = 0; i < 2 && joined; i++) {
        joined = run_ip(machine, hosts[i], "link set lo up") &&
                 run_ip(machine, hosts[i], "link set " HOST_LINK " up");
    }
    return joined;
}

void open_machine(struct machine *machine) {
    *machine = (struct machine){};
    choose_cpus(machine->cpus);
    run_on(machine->cpus, CORES);
    const pid_t first = hold_host(machine, FIRST_HOST, machine->cpus, CORES);
    if (!first) {
        return;
    }
    const pid_t second = hold_host(machine, SECOND_HOST, &machine->cpus[1], 1);
    if (second && join_hosts(machine, first, second)) {
        enter_host(first);
        machine->second_host = second;
    } else if (second) {
        end_child(second);
    }
    end_child(first);
}

void close_machine(const struct machine *machine) {
    if (machine->second_host) {
        end_child(machine->second_host);
    }
}

pid_t start_busy_process(const struct machine *machine) {
    const pid_t child = fork_child();
    if (child == 0) {
        run_on(&machine->cpus[1], 1);
        compute(INT64_MAX);
        _exit(EXIT_SUCCESS);
    }
    return child;
}
