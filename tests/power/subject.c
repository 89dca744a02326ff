/* Even work in steps, which goes on until a script has run. Each argument is a line of it:
 *
 *   write PATH TEXT             replace a file
 *   file PATH <|=|> NUMBER      wait until the file holds such a number
 *   objects RANK <|=|> NUMBER   wait until the rank has so many objects
 *   capacity RANK <|=|> NUMBER  the same, as --tern-lb=spy sees it
 *   busy 0 > SECONDS            wait until rank 0 has worked this long, and print its speed
 *   draw PATH WATTS             from now on, advance an energy counter that wraps
 *   signal NUMBER, exit STATUS  end at once
 */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tern.h>

enum { OBJECTS = 40, MOST_RANKS = 4, MOST_LINES = 24, LONGEST_LINE = 400 };

static constexpr double COUNTER_RANGE = 5e8;

struct script {
    int count;
    char lines[MOST_LINES][LONGEST_LINE];
};
TERN_CONFIG(script, struct script);

struct worker {
    int line;
    double microjoules, drawn_at;
};

#define WORKER_ENTRIES(X)  \
    X(SIGNAL, worker_work) \
    X(ARRAY, worker_decide, int64_t)
TERN_OBJECT(worker, WORKER_ENTRIES);

static void worker_serialise(struct worker *self, tern_archive *archive) {
    tern_value(archive, &self->line);
    tern_value(archive, &self->microjoules);
    tern_value(archive, &self->drawn_at);
}

static double capacities[MOST_RANKS] = {1, 1, 1, 1};

TERN_STRATEGY(spy);
static void spy(const tern_lb_problem *problem, int32_t *to) {
    to[0] = 0;
    for (size_t rank = 0; rank < problem->rank_count; rank++)
        capacities[rank] = problem->ranks[rank].capacity;
}

static void worker_work(struct worker *) {
    for (volatile int left = 50000; left; left--)
        ;
    int64_t objects[MOST_RANKS] = {};
    objects[tern_rank()] = 1;
    tern_allreduce_array(worker_decide, TERN_SUM, objects, MOST_RANKS);
}

static void replace(const char *path, const char *text) {
    char draft[LONGEST_LINE + 8];
    snprintf(draft, sizeof draft, "%s.new", path);
    FILE *file = fopen(draft, "w");
    if (!file || fprintf(file, "%s\n", text) < 0 || fclose(file) || rename(draft, path))
        tern_fail("cannot write %s", path);
}

static bool read_number(const char *path, double *number) {
    char text[64];
    FILE *file = fopen(path, "r");
    const bool read = file && fgets(text, sizeof text, file);
    if (file)
        fclose(file);
    *number = read ? strtod(text, nullptr) : 0;
    return read;
}

struct line {
    char verb[16], subject[LONGEST_LINE], third[32], fourth[32];
};

static struct line parse(int at) {
    struct line line = {};
    (void)sscanf(script->lines[at], "%15s %399s %31s %31s", line.verb, line.subject, line.third,
                 line.fourth);
    return line;
}

static bool holds(const struct line *line, double value) {
    const double wanted = strtod(line->fourth, nullptr);
    return *line->third == '<'   ? value < wanted
           : *line->third == '>' ? value > wanted
                                 : value == wanted;
}

/* Returns whether the line is done. */
static bool perform(const struct line *line, const int64_t *objects) {
    const int number = (int)strtol(line->subject, nullptr, 10);
    const double busy = tern_get_stats().busy_seconds;
    double value;
    if (!strcmp(line->verb, "file"))
        return read_number(line->subject, &value) && holds(line, value);
    if (!strcmp(line->verb, "objects"))
        return holds(line, (double)objects[number]);
    if (!strcmp(line->verb, "capacity"))
        return holds(line, capacities[number]);
    if (!strcmp(line->verb, "busy"))
        return holds(line, busy) && printf("speed: %f\n", busy / tern_time());
    if (!strcmp(line->verb, "write"))
        replace(line->subject, line->third);
    else if (!strcmp(line->verb, "signal"))
        raise(number);
    else if (!strcmp(line->verb, "exit"))
        exit(number);
    else if (strcmp(line->verb, "draw") != 0)
        tern_fail("unknown verb %s", line->verb);
    return true;
}

static void draw(struct worker *self) {
    for (int at = self->line; at--;) {
        const struct line line = parse(at);
        if (strcmp(line.verb, "draw") != 0)
            continue;
        self->microjoules += 1e6 * strtod(line.third, nullptr) * (tern_time() - self->drawn_at);
        self->microjoules -= self->microjoules >= COUNTER_RANGE ? COUNTER_RANGE : 0;
        char text[32];
        snprintf(text, sizeof text, "%.0f", self->microjoules);
        replace(line.subject, text);
        break;
    }
    self->drawn_at = tern_time();
}

static void worker_decide(struct worker *self, const int64_t *objects, size_t) {
    if (tern_index(0) == 0) {
        tern_measure(false);
        draw(self);
        if (self->line == script->count) {
            tern_exit(0);
            return;
        }
        const struct line line = parse(self->line);
        self->line += perform(&line, objects);
    }
    tern_step(worker_work);
}

static void start(int argc, char **argv) {
    static struct script lines;
    if (argc > MOST_LINES || tern_ranks() > MOST_RANKS)
        tern_fail("too many lines or ranks");
    for (; lines.count < argc - 1; lines.count++)
        snprintf(lines.lines[lines.count], LONGEST_LINE, "%s", argv[lines.count + 1]);
    tern_configure(script, &lines);
    tern_create_signal(worker_work, tern_grid(OBJECTS));
}

int main(int argc, char **argv) {
    return tern_main(argc, argv, start);
}
