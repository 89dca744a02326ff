#include "tools/sched/core/swf.h"

#include "tools/sched/core/lines.h"
#include "tools/sched/core/options.h"
#include "tools/sched/core/plan.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SUBMITTED = 1, RUN_TIME = 3, ALLOCATED = 4, REQUESTED = 7, ESTIMATE = 8, FIELDS = 18 };

static constexpr double LARGEST_FIELD = 1e12;

struct header {
    long long processors, nodes;
};

static bool read_comment(char *text, struct header *header, struct problem *problem) {
    const char *name = trim(strsep(&text, ":"));
    long long *value = !strcasecmp(name, "MaxProcs")   ? &header->processors
                       : !strcasecmp(name, "MaxNodes") ? &header->nodes
                                                       : nullptr;
    if (!value || !text)
        return true;
    text = trim(text);
    text[strcspn(text, " \t")] = 0; /* the sizes of partitions may follow */
    return read_whole(name, text, -1, MOST_CORES, value, problem);
}

static bool read_fields(char *line, double fields[FIELDS], struct problem *problem) {
    int count = 0;
    for (const char *word; (word = strsep(&line, " \t")) && *word != ';';) {
        double value;
        if (!*word)
            continue;
        if (!read_real(word, &value) || fabs(value) > LARGEST_FIELD)
            return problem_set(problem,
                               "field %d is '%.40s', not a number up to %g; spaces divide the "
                               "fields, and ';' starts a comment",
                               count + 1, word, LARGEST_FIELD);
        if (count < FIELDS)
            fields[count] = value;
        count++;
    }
    return count == FIELDS ||
           problem_set(problem, "a job has %d fields, and this line has %d", FIELDS, count);
}

static bool read_job(struct swf *trace, char *line, size_t number, struct problem *problem) {
    double fields[FIELDS] = {};
    if (!read_fields(line, fields, problem))
        return false;
    const double size = fields[ALLOCATED] > 0 ? fields[ALLOCATED] : fields[REQUESTED];
    if (size != floor(size) || size > MOST_CORES)
        return problem_set(problem, "a job takes a whole number of processors up to %d, not %g",
                           MOST_CORES, size);
    if (size <= 0 || fields[RUN_TIME] <= 0 || fields[SUBMITTED] < 0) {
        trace->unusable++;
        return true;
    }
    if (trace->count == MOST_SWF_JOBS)
        return problem_set(problem, "a trace can have at most %d jobs", MOST_SWF_JOBS);
    if (!(trace->count & (trace->count + 1)))
        trace->jobs = must(reallocarray(trace->jobs, 2 * trace->count + 1, sizeof *trace->jobs));
    trace->jobs[trace->count++] =
        (struct swf_job){.submitted = fields[SUBMITTED],
                         .seconds = fields[RUN_TIME],
                         .estimate = fields[ESTIMATE] > 0 ? fields[ESTIMATE] : INFINITY,
                         .size = (int)size,
                         .line = number};
    return true;
}

static int by_submission(const void *first, const void *second) {
    const struct swf_job *a = first, *b = second;
    if (a->submitted != b->submitted)
        return a->submitted < b->submitted ? -1 : 1;
    return a->line < b->line ? -1 : 1;
}

static bool settle(struct swf *trace, const char *path, struct problem *problem) {
    const size_t all = trace->count;
    if (all && trace->cores <= 0)
        return problem_set(problem, "%s has no MaxProcs or MaxNodes line; give --cores", path);
    trace->count = 0;
    for (size_t i = 0; i < all; i++) {
        const struct swf_job job = trace->jobs[i];
        if (job.size > trace->cores)
            continue;
        trace->jobs[trace->count++] = job;
        trace->unestimated += job.estimate == INFINITY;
        trace->overran += job.seconds > job.estimate;
    }
    trace->too_wide = all - trace->count;
    if (!trace->count)
        return problem_set(problem, "%s has no job with a run time and a size that fits", path);
    qsort(trace->jobs, trace->count, sizeof *trace->jobs, by_submission);
    return true;
}

bool swf_read(struct swf *trace, const char *path, int cores, struct problem *problem) {
    struct lines lines;
    struct header header = {};
    *trace = (struct swf){};
    if (!lines_open(&lines, path, problem))
        return false;
    for (char *line; (line = lines_next(&lines, problem));)
        if (*line == ';' ? !cores && !read_comment(line + 1, &header, problem)
                         : !read_job(trace, line, lines.number, problem))
            lines_blame(&lines, problem);
    trace->cores = cores ? cores : (int)(header.processors > 0 ? header.processors : header.nodes);
    if (lines_close(&lines) && settle(trace, path, problem))
        return true;
    free(trace->jobs);
    *trace = (struct swf){};
    return false;
}
