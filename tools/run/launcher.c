#include "tools/run/launcher.h"

#include "runtime/link/home.h"
#include "tools/job/process.h"

#include <stdlib.h>
#include <string.h>

static constexpr double VERSION_SECONDS = 10;

static const struct family {
    const char *name, *debian_name;
    const char *marks[3]; /* in the library's version, or the launcher's */
} families[] = {
    [MPI_OPEN] = {"Open MPI", "mpiexec.openmpi", {"Open MPI", "OpenRTE", "open-mpi"}},
    [MPI_HYDRA] = {"MPICH", "mpiexec.mpich", {"MPICH", "HYDRA"}},
};

static enum mpi family_in(const char *text) {
    for (enum mpi mpi = MPI_OPEN; mpi <= MPI_HYDRA; mpi++)
        for (size_t i = 0; i < sizeof families->marks / sizeof *families->marks; i++)
            if (families[mpi].marks[i] && strstr(text, families[mpi].marks[i]))
                return mpi;
    return MPI_UNKNOWN;
}

/* Of the first version number in the text, or 0. */
static long major_in(const char *text) {
    for (const char *at = text; *(at += strcspn(at, "0123456789"));) {
        char *end;
        const long number = strtol(at, &end, 10);
        if (*end == '.')
            return number;
        at = end;
    }
    return 0;
}

/* Open MPI's launchers don't start another major version's programs, and Hydra does. */
static bool try_launcher(struct launcher *launcher, const char *version, const char *name) {
    char *path = process_find(name);
    if (!path)
        return false;
    int status;
    char *said =
        process_capture((char *[]){path, "--version", nullptr}, nullptr, VERSION_SECONDS, &status);
    const bool fits = family_in(said) == launcher->mpi &&
                      (launcher->mpi == MPI_HYDRA || major_in(said) == major_in(version));
    free(said);
    if (fits)
        launcher->path = path;
    else
        free(path);
    return fits;
}

static bool search(struct launcher *launcher, const char *version, const char *library) {
    const char *const names[] = {families[launcher->mpi].debian_name, "mpiexec", "mpirun"};
    const int folder = (int)(base_name(library) - library);
    const char *const places[] = {"../bin/", "../../bin/", nullptr};
    bool found = false;
    for (size_t place = 0; place < 3 && !found; place++) {
        for (size_t i = 0; i < 3 && !found; i++) {
            char *beside = formatted("%.*s%s", folder, library, places[place] ? places[place] : "");
            char *bin = folder && places[place] ? realpath(beside, nullptr) : nullptr;
            char *path = formatted("%s%s%s", bin ? bin : "", bin ? "/" : "", names[i]);
            found = (bin || !places[place]) && try_launcher(launcher, version, path);
            free(path);
            free(bin);
            free(beside);
        }
    }
    return found;
}

bool launcher_find(struct launcher *launcher, const char *version, const char *library,
                   const char *wanted, struct problem *problem) {
    launcher->mpi = family_in(version);
    if (launcher->mpi == MPI_UNKNOWN)
        return problem_set(
            problem, "tern run works with Open MPI and MPICH; the program uses %.80s", version);
    const char *name = families[launcher->mpi].name;
    if (wanted)
        return try_launcher(launcher, version, wanted) ||
               problem_set(problem, "%s is not a launcher for %s %ld, which the program uses",
                           wanted, name, major_in(version));
    return search(launcher, version, library) ||
           problem_set(problem,
                       "found no mpiexec for %s %ld beside %s or in PATH; give one with --launcher",
                       name, major_in(version), library);
}

bool launcher_find_rsh(struct launcher *launcher, const char *wanted, struct problem *problem) {
    const char *name = wanted ? wanted : launcher->allocation ? "srun" : "ssh";
    launcher->rsh = process_find(name);
    if (!launcher->rsh)
        return problem_set(problem, "cannot find %s, which is needed to reach other hosts", name);
    return launcher->mpi != MPI_OPEN || launcher->allocation || !strpbrk(launcher->rsh, " :") ||
           problem_set(problem, "Open MPI can't use %s, whose path has a space or a colon",
                       launcher->rsh);
}

enum reach { ANYWHERE, ONE_HOST };

/* Each gives way to the user's own setting of it, or of its rival. Open MPI 4 reads OMPI_MCA_, and
 * the launcher of Open MPI 5 reads PRTE_MCA_. */
static const struct preference {
    enum mpi mpi;
    enum reach reach;
    const char *name, *value, *rival;
} preferences[] = {
    {MPI_OPEN, ANYWHERE, "OMPI_ALLOW_RUN_AS_ROOT", "1", nullptr},
    {MPI_OPEN, ANYWHERE, "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1", nullptr},
    {MPI_OPEN, ANYWHERE, "OMPI_MCA_hwloc_base_binding_policy", "none", nullptr},
    {MPI_OPEN, ANYWHERE, "PRTE_MCA_hwloc_default_binding_policy", "none",
     "OMPI_MCA_hwloc_base_binding_policy"},
    {MPI_OPEN, ANYWHERE, "OMPI_MCA_odls_base_sigkill_timeout", "0", nullptr},
    {MPI_OPEN, ONE_HOST, "OMPI_MCA_pml", "ob1", "OMPI_MCA_mtl"},
    {MPI_OPEN, ONE_HOST, "OMPI_MCA_btl", "self,vader", nullptr},
    {MPI_OPEN, ONE_HOST, "OMPI_MCA_oob_tcp_if_include", "lo", "OMPI_MCA_oob_tcp_if_exclude"},
    {MPI_OPEN, ONE_HOST, "PRTE_MCA_if_include", "lo", "PRTE_MCA_if_exclude"},
    /* UCX would put its own crash report in place of Tern's. */
    {MPI_HYDRA, ANYWHERE, "UCX_ERROR_SIGNALS", "", nullptr},
};

/* Where Open MPI keeps files, which a killed launch can't remove itself. */
static const char *const file_places[] = {"OMPI_MCA_orte_tmpdir_base", "PRTE_MCA_prte_tmpdir_base",
                                          "OMPI_MCA_btl_vader_backing_directory",
                                          "OMPI_MCA_btl_sm_backing_directory"};

static void prefer(struct launch *launch, const char *name, const char *value) {
    if (!getenv(name))
        words_add(&launch->settings, "%s=%s", name, value);
}

static void plan_open_mpi(struct launch *launch, const char *rsh, const char *files) {
    for (size_t i = 0; i < sizeof file_places / sizeof *file_places; i++)
        prefer(launch, file_places[i], files);
    if (rsh) {
        words_add(&launch->settings, "OMPI_MCA_plm_rsh_agent=%s", rsh);
        words_add(&launch->settings, "PRTE_MCA_plm_ssh_agent=%s", rsh);
        /* All that is known is that this host reaches the others. */
        prefer(launch, "OMPI_MCA_plm_rsh_no_tree_spawn", "1");
        prefer(launch, "PRTE_MCA_plm_ssh_no_tree_spawn", "1");
    }
    /* The user's policy could put a rank on another host than its agent's. */
    words_add(&launch->settings, "PRTE_MCA_rmaps_default_mapping_policy=slot");
    /* These slots also stand for permission to outnumber the cores. */
    words_add(&launch->command, "--host");
}

static void plan_hydra(struct launch *launch, const char *rsh) {
    words_add(&launch->command, "-rmk"); /* the hosts are these, whatever a batch system says */
    words_add(&launch->command, "user");
    words_add(&launch->command, "-launcher");
    words_add(&launch->command, launch->has_step ? "slurm" : rsh ? "ssh" : "fork");
    if (rsh) {
        words_add(&launch->command, "-launcher-exec");
        words_add(&launch->command, "%s", rsh);
    }
    words_add(&launch->command, "-hosts");
}

static void add_host_list(struct launch *launch, const struct share *shares, size_t hosts,
                          bool alone) {
    char *list = nullptr;
    size_t size;
    FILE *stream = must(open_memstream(&list, &size));
    /* Open MPI 5 doesn't know "localhost" on a host whose name is an address. */
    for (const struct share *share = shares; share < shares + hosts; share++)
        if (share->ranks)
            fprintf(stream, ",%s:%d", alone ? "127.0.0.1" : share->host, share->ranks);
    fclose(stream);
    words_add(&launch->command, "%s", list + 1);
    free(list);
}

struct launch launcher_plan(const struct launcher *launcher, const struct share *shares,
                            size_t hosts, const char *folder, int generation) {
    struct launch launch = {};
    bool alone = true;
    for (size_t i = 0; i < hosts; i++)
        alone &= shares[i].local || !shares[i].ranks;
    for (size_t i = 0; i < sizeof preferences / sizeof *preferences; i++) {
        const struct preference *preference = &preferences[i];
        if (preference->mpi == launcher->mpi && (alone || preference->reach == ANYWHERE) &&
            !(preference->rival && getenv(preference->rival)))
            prefer(&launch, preference->name, preference->value);
    }
    launch.has_step = launcher->allocation && !alone;
    struct share *ordered = nullptr;
    if (launch.has_step)
        shares = ordered =
            slurm_prepare_launch(launcher->allocation, shares, &hosts, &launch.settings);
    else
        slurm_hide(&launch.settings);
    const char *rsh = alone || launch.has_step ? nullptr : launcher->rsh;
    words_add(&launch.command, "%s", launcher->path);
    char *files = formatted("%s/%d", folder, generation);
    if (launcher->mpi == MPI_OPEN)
        plan_open_mpi(&launch, rsh, files);
    else
        plan_hydra(&launch, rsh);
    free(files);
    add_host_list(&launch, shares, hosts, alone);
    words_add(&launch.command, "-n");
    words_add(&launch.command, "%d", policy_ranks(shares, hosts));
    words_add(&launch.command, "/bin/sh");
    words_add(&launch.command, "%s/" START_SCRIPT, folder);
    words_add(&launch.command, "%d", generation);
    free(ordered);
    return launch;
}
