#include "checks.h"

#include <string.h>

void change(struct job *job, const char *verb, const char *const *words) {
    assert_succeeded(job_command(job, verb, words));
    assert_non_null(job_status(job));
}

void assert_change_refused(struct job *job, const char *verb, const char *const *words,
                           const char *const *complaint) {
    assert_non_null(job_status(job));
    const long long generation = job_number(job, "generation"), active = job_number(job, "active");
    assert_refused(job_command(job, verb, words), "tern: ", complaint);
    assert_non_null(job_status(job));
    assert_int_equal(job_number(job, "generation"), generation);
    assert_int_equal(job_number(job, "active"), active);
    assert_string_equal(job_text(job, "state"), "running");
}

const char *mask_of(const struct job *job) {
    const char *mask = "";
    const json_t *rank;
    for (size_t i = 0; (rank = job_item(job, "ranks", i)); i++) {
        const bool active = json_is_true(json_object_get(rank, "active"));
        const bool has_objects = json_integer_value(json_object_get(rank, "objects")) > 0;
        mask = text_of("%s%c", mask, active != has_objects ? '?' : active ? '1' : '0');
    }
    return mask;
}

int ranks_on(const struct job *job, const char *host) {
    int count = 0;
    const json_t *rank;
    for (size_t i = 0; (rank = job_item(job, "ranks", i)); i++)
        count += !strcmp(json_string_value(json_object_get(rank, "host")), host);
    return count;
}

void await_progress(struct job *job) {
    job_await(job, "step", 1);
    job_await(job, "step", job_number(job, "step") + 2);
}

const char *next_event(int stream, const char *kind) {
    const char *line;
    while (*(line = next_line_on(stream)) && !strstr(line, text_of("\"event\":\"%s\"", kind)))
        continue;
    return line;
}
