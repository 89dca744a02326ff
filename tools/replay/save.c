#include "lb/dump.h"
#include "tools/replay/replay.h"

#include <dirent.h>

typedef struct progress {
    size_t object, edge;
} progress;

static bool holds_files(const char *directory) {
    DIR *folder = opendir(directory);
    if (!folder)
        return false;
    const struct dirent *entry = readdir(folder);
    while (entry && entry->d_name[0] == '.')
        entry = readdir(folder);
    const bool found = entry != nullptr;
    closedir(folder);
    return found;
}

static void write_rank(lb_dump *dump, const tern_lb_problem *problem, int32_t rank, progress *at) {
    const tern_lb_object *objects = problem->objects;
    lb_dump_begin(dump, 0, &problem->ranks[rank]);
    for (; at->object < problem->object_count && objects[at->object].rank == rank; at->object++) {
        const tern_lb_object *object = &objects[at->object];
        const int64_t index = (int64_t)at->object;
        lb_dump_add_task(dump, &(lb_dump_task){at->object, 0, &index, 1, rank, !object->pinned,
                                               object->load, object->bytes});
    }
    for (; at->edge < problem->edge_count && problem->edges[at->edge].from < at->object;
         at->edge++) {
        const tern_lb_edge *edge = &problem->edges[at->edge];
        lb_dump_add_edge(dump, &(lb_dump_edge){edge->from, edge->to, edge->bytes, edge->messages});
    }
}

bool replay_save(const tern_lb_problem *problem, const char *directory, lb_error *error) {
    if (holds_files(directory))
        return lb_fail(error, "%s is not empty; --save takes a new or empty folder", directory);
    const int32_t rank_count = (int32_t)problem->rank_count;
    progress at = {};
    bool ok = true;
    for (int32_t rank = 0; ok && rank < rank_count; rank++) {
        lb_dump *dump = lb_dump_open(directory, rank, rank_count, error);
        if (!dump)
            return false;
        write_rank(dump, problem, rank, &at);
        ok = lb_dump_end(dump, error);
        lb_dump_close(dump);
    }
    return ok;
}
