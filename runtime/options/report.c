#include "runtime/options/flag.h"

static bool set_report(struct options *options, const char *text) {
    return flag_read_text(text, options->report.file, sizeof options->report.file);
}

static bool set_trace(struct options *options, const char *text) {
    return flag_read_text(text, options->report.trace, sizeof options->report.trace);
}

static bool set_trace_limit(struct options *options, const char *text) {
    return flag_read_number(text, 1, 2000, &options->report.trace_mebibytes);
}

const struct flag report_flags[] = {
    {"tern-report", "FILE", set_report, "a file's path",
     "write where the time went and what Tern did, as JSON, for tern report"},
    {"tern-trace", "FILE", set_trace, "a file's path",
     "write a timeline of handlers, messages and migrations, for Perfetto and tern report"},
    {"tern-trace-limit", "MIB", set_trace_limit, "a number of mebibytes from 1 to 2000",
     "the size at which the trace stops; default 64"},
    {0},
};
