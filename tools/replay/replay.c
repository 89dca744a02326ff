/* tern replay: gets a problem, tries strategies on it, and reports. */
#include "tools/replay/replay.h"

#include "lb/placement.h"
#include "lb/recording.h"
#include "tools/command.h"

static bool try_strategies(replay_report *report, const lb_strategy *only, lb_error *error) {
    const size_t count = only ? 1 : lb_strategy_count;
    int32_t *to = lb_array(report->problem->object_count, sizeof *to);
    report->rows = lb_array(count, sizeof *report->rows);
    bool ok = to && report->rows && lb_measure(report->problem, nullptr, &report->before);
    if (!ok)
        lb_fail(error, "out of memory");
    for (size_t i = 0; ok && i < count; i++) {
        const lb_strategy *strategy = only ? only : &lb_strategies[i];
        if (strategy->lacks)
            continue;
        replay_row *row = &report->rows[report->row_count++];
        row->strategy = strategy;
        lb_error cause;
        ok = lb_try(report->problem, row->strategy->plan, to, &row->trial, &cause) ||
             lb_fail(error, "%s: %s", row->strategy->name, cause.text);
    }
    free(to);
    return ok;
}

static bool plan_and_print(const replay_options *options, replay_report report, lb_error *error) {
    bool ok = try_strategies(&report, options->strategy, error);
    if (ok && options->json)
        ok = (options->strategy ? replay_print_result : replay_print_comparison)(&report) ||
             lb_fail(error, "out of memory");
    else if (ok)
        replay_print_table(&report);
    free(report.rows);
    return ok;
}

static bool replay_recording(const replay_options *options, lb_error *error) {
    lb_recording *recording = lb_recording_read(options->directory, error);
    if (!recording)
        return false;
    lb_case c;
    replay_report report = {.problem = &c.problem};
    report.phases = lb_recording_phases(recording, &report.phase_count);
    report.phase = options->phase >= 0 ? options->phase : report.phases[report.phase_count - 1];
    const bool ok = lb_recording_case(recording, report.phase, &c, &report.loose_edges, error) &&
                    plan_and_print(options, report, error);
    lb_case_free(&c);
    lb_recording_free(recording);
    return ok;
}

static bool replay_synthetic(const replay_options *options, lb_error *error) {
    lb_case c;
    const bool ok = (lb_case_generate(&c, options->recipe) || lb_fail(error, "out of memory")) &&
                    (!options->save_in || replay_save(&c.problem, options->save_in, error)) &&
                    plan_and_print(options, (replay_report){.problem = &c.problem}, error);
    lb_case_free(&c);
    return ok;
}

int replay_main(int argc, char **argv) {
    replay_options options;
    lb_error error;
    if (!replay_parse(&options, argc, argv, &error))
        return command_fail(EXIT_USAGE, "%s; see tern replay --help", error.text);
    if (options.help) {
        replay_print_help();
        return EXIT_SUCCESS;
    }
    if (!(options.directory ? replay_recording : replay_synthetic)(&options, &error))
        return command_fail(EXIT_FAILURE, "%s", error.text);
    return EXIT_SUCCESS;
}
