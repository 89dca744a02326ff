#include "tools/report/screen.h"

#include "runtime/link/channel.h"
#include "tools/report/phrase.h"

#include <math.h>

static constexpr int BAR_WIDTH = 20;
static constexpr int HEAD_LINES = 4;
static constexpr int LEAST_EVENT_LINES = 6;

struct frame {
    FILE *to;
    struct screen screen;
};

/* What several ranks have to show on one line. */
struct group {
    double active, busy, objects;
    double celsius, hertz, watts; /* the highest, the lowest and the sum, or NAN */
    bool simulated;
};

static void put_line(struct frame *frame, struct phrase line) {
    if (frame->screen.lines <= 0)
        return;
    frame->screen.lines--;
    int length = 0;
    for (int width = 0; line.text[length]; length++)
        if ((line.text[length] & 0xc0) != 0x80 && width++ == frame->screen.columns)
            break;
    fprintf(frame->to, "%.*s%s\n", length, line.text, frame->screen.terminal ? "\033[K" : "");
}

static struct group group_of(const json_t *ranks, size_t first, size_t count) {
    struct group group = {.celsius = NAN, .hertz = NAN, .watts = NAN};
    for (size_t i = first; i < first + count; i++) {
        const json_t *rank = json_array_get(ranks, i);
        const double watts = figure(rank, "watts");
        group.active += field_flag(rank, "active");
        group.busy += field_flag(rank, "active") ? field_real(rank, "busy") : 0;
        group.objects += field_real(rank, "objects");
        group.celsius = fmax(group.celsius, figure(rank, "celsius"));
        group.hertz = fmin(group.hertz, figure(rank, "hertz"));
        group.watts = isnan(watts) ? group.watts : fmax(group.watts, 0) + watts;
        group.simulated |= field_flag(rank, "simulated");
    }
    return group;
}

static struct phrase readings_of(const struct group *group) {
    if (isnan(fmax(fmax(group->celsius, group->hertz), group->watts)))
        return phrase("%s", "");
    return phrase("%*s %8s %7s %s ", isnan(group->celsius) ? 8 : 9, as_celsius(group->celsius).text,
                  as_measure(group->hertz, "Hz").text, as_measure(group->watts, "W").text,
                  group->simulated ? "simulated " : "");
}

static void put_group(struct frame *frame, const json_t *ranks, size_t first, size_t count) {
    static const char full[BAR_WIDTH + 1] = "####################";
    const struct group group = group_of(ranks, first, count);
    const double busy = fmin(fmax(share_of(group.busy, group.active), 0), 1);
    const struct phrase load =
        group.active > 0
            ? phrase("%-*.*s| %3.0f%%", BAR_WIDTH, (int)lround(busy * BAR_WIDTH), full, 100 * busy)
            : phrase("%-*s|     ", BAR_WIDTH, "masked");
    put_line(frame, phrase("%11s |%s %9s  %s%s", ranks_from((double)first, (double)count).text,
                           load.text, as_count(group.objects).text, readings_of(&group).text,
                           field_text(json_array_get(ranks, first), "host")));
}

static void put_ranks(struct frame *frame, const json_t *ranks, int lines) {
    const size_t count = json_array_size(ranks);
    const size_t room = lines > 1 ? (size_t)lines : 1;
    const size_t each = (count + room - 1) / room;
    put_line(frame,
             phrase("%11s  %-*s %15s", each > 1 ? "ranks" : "rank", BAR_WIDTH, "busy", "objects"));
    for (size_t first = 0; first < count; first += each)
        put_group(frame, ranks, first, count - first < each ? count - first : each);
}

static void put_events(struct frame *frame, const json_t *events) {
    if (!json_array_size(events))
        return;
    put_line(frame, phrase("%s", ""));
    for (size_t i = json_array_size(events); i--;) {
        const json_t *event = json_array_get(events, i);
        const char *reason = field_text(event, "reason");
        put_line(frame, phrase("%9.1f s  %-10s %s%s%s", field_real(event, "time"),
                               field_text(event, "event"), reason, *reason ? "; " : "",
                               as_details(event).text));
    }
}

void screen_draw(FILE *to, struct screen screen, const json_t *status, const json_t *events,
                 const char *notice) {
    struct frame frame = {to, screen};
    const json_t *ranks = json_object_get(status, "ranks");
    put_line(&frame, phrase("%s: %s, step %s, %s", field_text(status, "job"),
                            field_text(status, "state"), as_count(field_real(status, "step")).text,
                            as_time(field_real(status, "seconds")).text));
    put_line(&frame, phrase("%lld of %s active, %s busy; checkpoints: %lld, recoveries: %lld",
                            field_whole(status, "active"),
                            as_many((double)json_array_size(ranks), "rank").text,
                            as_percent(figure(status, "efficiency")).text,
                            field_whole(status, "checkpoints"), field_whole(status, "recoveries")));
    put_line(&frame, phrase("%s", notice));
    put_ranks(&frame, ranks, screen.lines - HEAD_LINES - LEAST_EVENT_LINES);
    put_events(&frame, events);
}
