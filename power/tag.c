#include "power/tag.h"

#include "power/folder.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

/* nullptr for a user with no home. */
static char *folder_of(bool simulated) {
    const char *state = getenv("XDG_STATE_HOME"), *home = getenv("HOME");
    const char *own = simulated ? "tern/energy-simulated" : "tern/energy";
    if (state && *state)
        return formatted("%s/%s", state, own);
    return home && *home ? formatted("%s/.local/state/%s", home, own) : nullptr;
}

bool tag_recall(const char *tag, bool simulated, struct energy_model *model,
                struct problem *problem) {
    *problem->text = 0;
    char *folder = folder_of(simulated);
    if (!folder)
        return false;
    char *path = formatted("%s/%s.json", folder, tag);
    json_t *json = json_load_file(path, 0, nullptr);
    const bool found = energy_model_from_json(json, model);
    if (!found && !access(path, F_OK))
        problem_set(problem, "%s holds no model that can be read", path);
    json_decref(json);
    free(path);
    free(folder);
    return found;
}

/* Jobs with one tag may end together, so the file appears whole or not at all. */
bool tag_remember(const char *tag, bool simulated, const struct energy_model *model,
                  struct problem *problem) {
    char *folder = folder_of(simulated);
    if (!folder)
        return problem_set(problem, "neither XDG_STATE_HOME nor HOME is set");
    char *path = formatted("%s/%s.json", folder, tag);
    char *draft = formatted("%s/.%s.%ld", folder, tag, (long)getpid());
    json_t *json = energy_model_to_json(model);
    const bool kept =
        folder_make(folder) && !json_dump_file(json, draft, JSON_INDENT(2)) && !rename(draft, path);
    if (!kept) {
        problem_set(problem, "cannot write %s: %s", path, strerror(errno));
        unlink(draft);
    }
    json_decref(json);
    free(draft);
    free(path);
    free(folder);
    return kept;
}
