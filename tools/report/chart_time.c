#include "runtime/link/channel.h"
#include "tools/report/charts.h"
#include "tools/report/sheet.h"
#include "tools/report/svg.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static constexpr int MOST_ROWS = 128;
static constexpr int MOST_BINS = 1024;
static constexpr int MOST_LANES = 12;
static constexpr int LANE_HEIGHT = 15;
static constexpr int TALLEST_ROW = 30;
static constexpr int MAP_HEIGHT = 256;
static constexpr int LINE_HEIGHT = 84;
static constexpr int MARGIN = 8;

struct axis {
    const json_t *timeline, *events;
    double seconds, bin_seconds;
    size_t bins;
};

static struct axis axis_of(const json_t *report) {
    const json_t *timeline = json_object_get(report, "timeline");
    const double seconds = fmin(fmax(field_real(report, "seconds"), 1e-6), 1e12);
    const double bin = fmax(field_real(timeline, "bin_seconds"), seconds / MOST_BINS);
    return (struct axis){timeline, json_object_get(report, "events"), seconds, bin,
                         (size_t)fmin(ceil(seconds / bin), MOST_BINS)};
}

static double x_at(const struct axis *axis, double seconds) {
    return PLOT_LEFT + PLOT_WIDTH * fmin(fmax(seconds / axis->seconds, 0), 1);
}

static double x_of_bin(const struct axis *axis, size_t bin) {
    return x_at(axis, (double)bin * axis->bin_seconds);
}

static double value_at(const json_t *values, size_t bin) {
    const json_t *value = json_array_get(values, bin);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

static void draw_axis(FILE *to, const struct axis *axis, double y) {
    const double unit = axis->seconds > 14400 ? 3600 : axis->seconds > 600 ? 60 : 1;
    const double step = unit * round_step(axis->seconds / unit, 10);
    for (int i = 0; i * step <= axis->seconds; i++) {
        const double x = x_at(axis, i * step);
        svg_box(to, x - 0.5, y, 1, 4, "tick", nullptr);
        svg_label(to, x, y + 13, "middle",
                  phrase("%g %s", i * step / unit,
                         unit > 60  ? "h"
                         : unit > 1 ? "min"
                                    : "s"));
    }
    fputs("</svg>\n", to);
}

/* What a failure undid, and the events after which the ranks are others. */
static void draw_breaks(FILE *to, const struct axis *axis, double top, double height) {
    for (size_t i = 0; i < json_array_size(axis->events); i++) {
        const json_t *event = json_array_get(axis->events, i);
        const char *kind = field_text(event, "event");
        const double at = field_real(event, "at");
        const double failed = at - field_real(event, "seconds");
        const double from = x_at(axis, failed - field_real(event, "undone"));
        if (!strcmp(kind, "failure")) {
            svg_box(to, from, top, x_at(axis, failed) - from, height, "undone", nullptr);
            svg_box(to, x_at(axis, failed) - 0.6, top, 1.2, height, "failure", nullptr);
        } else if (!strcmp(kind, "resize") || !strcmp(kind, "mask")) {
            svg_box(to, x_at(axis, at) - 0.5, top, 1, height, "resize", nullptr);
        }
    }
}

static const char *style_of(const char *kind) {
    static const char *const styles[][2] = {{"balance", "balance"}, {"checkpoint", "checkpoint"},
                                            {"failure", "failure"}, {"resize", "resize"},
                                            {"mask", "resize"},     {"throttle", "heat"},
                                            {"vacate", "heat"}};
    for (size_t i = 0; i < sizeof styles / sizeof *styles; i++)
        if (!strcmp(kind, styles[i][0]))
            return styles[i][1];
    return "tick";
}

static void draw_lane(FILE *to, const struct axis *axis, const char *kind, double y) {
    svg_label(to, PLOT_LEFT - MARGIN, y + LANE_HEIGHT / 2.0, "end", phrase("%.12s", kind));
    svg_box(to, PLOT_LEFT, y + LANE_HEIGHT / 2.0, PLOT_WIDTH, 1, "grid", nullptr);
    for (size_t i = 0; i < json_array_size(axis->events); i++) {
        const json_t *event = json_array_get(axis->events, i);
        if (strcmp(field_text(event, "event"), kind) != 0)
            continue;
        const double at = field_real(event, "at");
        const double seconds = field_real(event, "seconds");
        const double width = fmax(x_at(axis, at) - x_at(axis, at - seconds), 2.5);
        svg_box(to, fmax(x_at(axis, at) - width, PLOT_LEFT), y + 2, width, LANE_HEIGHT - 4,
                style_of(kind),
                phrase("%s at %s, %s: %s; %s", kind, as_time(at).text, as_time(seconds).text,
                       field_text(event, "reason"), as_details(event).text)
                    .text);
    }
}

struct spread {
    double least, mean, most;
};

/* Of some rows in one bin; NAN if none of them was there. */
static struct spread spread_of(const json_t *rows, size_t first, size_t count, size_t bin) {
    struct spread spread = {NAN, 0, NAN};
    double present = 0;
    for (size_t row = first; row < first + count; row++) {
        const double value = value_at(json_array_get(rows, row), bin);
        if (isnan(value))
            continue;
        spread = (struct spread){fmin(spread.least, value), spread.mean + value,
                                 fmax(spread.most, value)};
        present++;
    }
    spread.mean = present > 0 ? spread.mean / present : NAN;
    return spread;
}

/* Neighbours of one shade are one box, which keeps the page small. */
static void draw_row(FILE *to, const struct axis *axis, const json_t *rows, size_t first,
                     size_t count, double y, double height) {
    struct phrase running = {""};
    size_t since = 0;
    for (size_t bin = 0; bin <= axis->bins; bin++) {
        const double mean = bin < axis->bins ? spread_of(rows, first, count, bin).mean : NAN;
        const struct phrase shade = isnan(mean) ? (struct phrase){""} : shade_of(mean / 100);
        if (!strcmp(shade.text, running.text))
            continue;
        if (*running.text)
            svg_box(to, x_of_bin(axis, since), y, x_of_bin(axis, bin) - x_of_bin(axis, since) + 0.1,
                    height, running.text, nullptr);
        running = shade;
        since = bin;
    }
}

void chart_utilisation(FILE *to, const json_t *report) {
    const struct axis axis = axis_of(report);
    const json_t *rows = json_object_get(axis.timeline, "busy_percent");
    if (!json_array_size(rows))
        return;
    const size_t group = (json_array_size(rows) + MOST_ROWS - 1) / MOST_ROWS;
    const size_t drawn = (json_array_size(rows) + group - 1) / group;
    const double ranks_a_row = (double)group * fmax(field_real(axis.timeline, "ranks_a_row"), 1);
    const double row_height = fmin(TALLEST_ROW, floor((double)MAP_HEIGHT / (double)drawn));
    const double height = row_height * (double)drawn;
    struct member *kinds = members_by_seconds(json_object_get(report, "event_totals"));
    size_t lanes = 0;
    while (kinds[lanes].name && lanes < MOST_LANES)
        lanes++;
    const double top = (double)lanes * LANE_HEIGHT + MARGIN;

    fputs("<h2>Utilisation by rank <small>", to);
    put_scale(to, "idle", "busy");
    if (field_real(json_object_get(report, "totals"), "undone") > 0)
        fputs("<span class='scale'><i class='undone'></i> undone by a failure</span>", to);
    if (ranks_a_row > 1)
        fprintf(to, "<span>a row is the mean of %.0f ranks</span>", ranks_a_row);
    fputs("</small></h2>\n", to);
    svg_open(to, SVG_WIDTH, top + height + AXIS_HEIGHT, "Utilisation by rank over time");
    for (size_t i = 0; i < lanes; i++)
        draw_lane(to, &axis, kinds[i].name, (double)i * LANE_HEIGHT);
    free(kinds);
    const size_t label_step = (size_t)fmax(round_step(16 / row_height, 1), 1);
    for (size_t row = 0; row < drawn; row++) {
        const double y = top + (double)row * row_height;
        draw_row(to, &axis, rows, row * group, group, y, row_height - (row_height >= 8));
        if (row % label_step == 0)
            svg_label(to, PLOT_LEFT - MARGIN, y + row_height / 2, "end",
                      phrase("rank %.0f", (double)row * ranks_a_row));
    }
    draw_breaks(to, &axis, top, height);
    draw_axis(to, &axis, top + height);
}

/* Lines. */

struct line {
    double values[MOST_BINS];
    const char *style;
};

struct plot {
    const char *title, *field, *unit;
    double scale;
    double base; /* that the axis includes, or NAN */
    double least_span;
};

static void draw_line(FILE *to, const struct axis *axis, const struct line *line, double low,
                      double high) {
    fprintf(to, "<path class='%s' d='", line->style);
    for (size_t bin = 0; bin < axis->bins; bin++) {
        const double y = MARGIN + LINE_HEIGHT * (high - line->values[bin]) / (high - low);
        const double middle = (x_of_bin(axis, bin) + x_of_bin(axis, bin + 1)) / 2;
        if (isnan(y))
            continue;
        if (!bin || isnan(line->values[bin - 1]))
            fprintf(to, "M%.1f %.1f", x_of_bin(axis, bin), y);
        fprintf(to, "L%.1f %.1f", middle, y);
    }
    fputs("'/>\n", to);
}

static void draw_plot(FILE *to, const struct axis *axis, const struct plot *plot, const char *note,
                      const struct line *lines, size_t count) {
    double low = plot->base;
    double high = NAN;
    for (size_t i = 0; i < count; i++)
        for (size_t bin = 0; bin < axis->bins; bin++) {
            low = fmin(low, lines[i].values[bin]);
            high = fmax(high, lines[i].values[bin]);
        }
    if (!(fabs(low) + fabs(high) < 1e12))
        return;
    high = fmax(high, low + plot->least_span);
    const double step = round_step(high - low, 4);
    low = floor(low / step + 1e-9) * step;
    high = ceil(high / step - 1e-9) * step;
    fprintf(to, "<h2>%s <small>%s</small></h2>\n", plot->title, note);
    svg_open(to, SVG_WIDTH, MARGIN + LINE_HEIGHT + AXIS_HEIGHT, plot->title);
    for (int i = 0; low + i * step < high + step / 2; i++) {
        const double y = MARGIN + LINE_HEIGHT * (1 - i * step / (high - low));
        svg_box(to, PLOT_LEFT, y - 0.5, PLOT_WIDTH, 1, "grid", nullptr);
        svg_label(to, PLOT_LEFT - MARGIN, y, "end",
                  step >= 1000 ? as_measure(low + i * step, plot->unit)
                               : phrase("%g %s", low + i * step, plot->unit));
    }
    draw_breaks(to, axis, MARGIN, LINE_HEIGHT);
    for (size_t i = 0; i < count; i++)
        draw_line(to, axis, &lines[i], low, high);
    draw_axis(to, axis, MARGIN + LINE_HEIGHT);
}

/* A row of the map that stands for many ranks would hide a straggler. */
static void draw_extremes(FILE *to, const struct axis *axis) {
    const json_t *rows = json_object_get(axis->timeline, "busy_percent");
    if (json_array_size(rows) <= MOST_ROWS)
        return;
    struct line lines[] = {{.style = "line faint"}, {.style = "line faint"}, {.style = "line"}};
    for (size_t bin = 0; bin < axis->bins; bin++) {
        const struct spread spread = spread_of(rows, 0, json_array_size(rows), bin);
        lines[0].values[bin] = spread.least;
        lines[1].values[bin] = spread.most;
        lines[2].values[bin] = spread.mean;
    }
    draw_plot(to, axis, &(struct plot){"Busy time", nullptr, "%", 1, 0, 100},
              "the mean, between the least and the most busy rank", lines, 3);
}

void chart_series(FILE *to, const json_t *report) {
    static const struct plot plots[] = {
        {"Imbalance", "imbalance", "", 1, 1, 0.2},
        {"Temperature of the hottest chip", "max_temp_c", "°C", 1, NAN, 10},
        {"Power", "power_w", "W", 1, 0, 1},
        {"Mean frequency", "mean_frequency_hz", "GHz", 1e-9, 0, 1}};
    const struct axis axis = axis_of(report);
    const char *label = field_flag(json_object_get(report, "totals"), "simulated")
                            ? "<span class='label'>simulated</span>"
                            : "";
    draw_extremes(to, &axis);
    for (size_t i = 0; i < sizeof plots / sizeof *plots; i++) {
        struct line line = {.style = i ? "line hot" : "line"};
        for (size_t bin = 0; bin < axis.bins; bin++)
            line.values[bin] =
                plots[i].scale * value_at(json_object_get(axis.timeline, plots[i].field), bin);
        draw_plot(to, &axis, &plots[i], i ? label : "the busiest rank's load over the mean", &line,
                  1);
    }
}
