#include "runtime/link/channel.h"
#include "tools/report/charts.h"
#include "tools/report/findings.h"
#include "tools/report/output.h"
#include "tools/report/sheet.h"
#include "tools/report/svg.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ROWS = 20, MOST_EVENTS = 1000, EVENTS_SHOWN_OPEN = 30 };

static const char STYLE[] =
    "body{font:14px/1.45 system-ui,sans-serif;color:#1c2530;background:#fff;max-width:1060px;"
    "margin:20px auto;padding:0 20px}"
    "h1{font-size:22px;margin:0 0 12px;overflow-wrap:anywhere}"
    "h2{font-size:16px;margin:20px 0 6px}"
    "small,th,dt,.note,summary{font-size:12px;font-weight:400;color:#5a6572}"
    "small{margin-left:8px}small span{margin-right:16px;white-space:nowrap}"
    "dl{display:flex;flex-wrap:wrap;gap:8px;margin:0}"
    "dl div{flex:1;background:#f3f5f8;border-radius:6px;padding:6px 12px;white-space:nowrap}"
    "dd{margin:0;font-size:19px;font-weight:600}"
    "ul{list-style:none;padding:0;margin:0}"
    "li{border-left:3px solid #8a96a3;padding:1px 12px;margin:7px 0;overflow-wrap:anywhere}"
    "li.act{border-color:#d9822b}li em{display:block;font-style:normal;color:#5a6572}"
    ".sheet{overflow-x:auto}table{border-collapse:collapse;font-variant-numeric:tabular-nums}"
    "th,td{text-align:right;padding:3px 0 3px 24px;white-space:nowrap;vertical-align:top}"
    "td{border-top:1px solid #e4e8ed}th:first-child,td:first-child{padding-left:0}"
    ".text{text-align:left}.long{white-space:normal;overflow-wrap:anywhere;min-width:200px}"
    ".bar{width:160px}.bar i{display:block;height:11px;margin-top:5px;background:#2f76b5}"
    "summary{cursor:pointer;margin:10px 0 4px}"
    "svg{display:block}text{font-size:11px;fill:#5a6572}rect{shape-rendering:crispEdges}"
    ".on-dark text{fill:#fff}.on-light text{fill:#1c2530}g text{pointer-events:none}"
    ".scale i{display:inline-block;width:10px;height:10px}"
    ".label{background:#fdf0dd;color:#8a4b00;border-radius:4px;padding:1px 6px}"
    ".tick{fill:#5a6572}.grid{fill:#e4e8ed}.balance{fill:#1f9d6b}.checkpoint{fill:#8a96a3}"
    ".failure{fill:#d12f2f}.resize{fill:#8e44c9}.heat{fill:#d9822b}"
    ".undone{fill:#f0403055;background:#f0403055}"
    ".line{fill:none;stroke:#1d5f9f;stroke-width:1.6;stroke-linejoin:round}"
    ".faint{stroke:#8db6dc;stroke-width:1}.hot{stroke:#c8601a}";

static void put_element(FILE *to, const char *tag, const char *attributes, const char *text) {
    fprintf(to, "<%s%s>", tag, attributes);
    put_escaped(to, text);
    fprintf(to, "</%s>", tag);
}

static void put_head(FILE *to, const char *title) {
    fputs("<!DOCTYPE html>\n<html lang='en'><head><meta charset='utf-8'>\n"
          "<meta http-equiv='Content-Security-Policy' "
          "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
          "<meta name='viewport' content='width=device-width'>\n",
          to);
    put_element(to, "title", "", phrase("Tern: %s", title).text);
    fprintf(to, "\n<style>%s", STYLE);
    for (int i = 0; i < SHADES; i++) {
        const struct phrase colour = phrase("hsl(209,%d%%,%.0f%%)", 50 + 2 * i, 95 - 6.4 * i);
        fprintf(to, ".s%d{fill:%s;background:%s}", i, colour.text, colour.text);
    }
    fputs("</style></head><body>\n", to);
    put_element(to, "h1", "", title);
}

static void put_job(FILE *to, const json_t *report) {
    const struct sheet job = sheet_of_job(report);
    fputs("\n<dl>", to);
    for (size_t i = 0; i < job.count; i++) {
        fputs("<div>", to);
        put_element(to, "dt", "", job.rows[i].cells[0].text);
        put_element(to, "dd", "", job.rows[i].cells[1].text);
        fputs("</div>", to);
    }
    fputs("</dl>\n", to);
    free(job.rows);
}

static void put_findings(FILE *to, const struct evidence *evidence) {
    struct finding findings[MOST_FINDINGS];
    const size_t count = findings_list(evidence, findings);
    fputs("<h2>Findings</h2>\n<ul>", to);
    for (size_t i = 0; i < count; i++) {
        fprintf(to, "<li%s><b>%s.</b> ", findings[i].advice ? " class='act'" : "",
                findings[i].title);
        put_escaped(to, findings[i].fact.text);
        if (findings[i].advice)
            put_element(to, "em", "", findings[i].advice);
        fputs("</li>\n", to);
    }
    fputs("</ul>\n", to);
}

/* A bar follows the first column. Row -1 has the heads. */
static void put_row(FILE *to, const struct sheet *sheet, ptrdiff_t row) {
    enum { LONG_TEXT = 32 };
    fputs("<tr>", to);
    for (size_t i = 0; sheet->heads[i]; i++) {
        const char *cell = sheet_cell(sheet, row, i);
        const char *text = strlen(cell) > LONG_TEXT ? " class='text long'" : " class='text'";
        put_element(to, row < 0 ? "th" : "td", *sheet->heads[i] == '<' ? text : "", cell);
        if (i || isnan(sheet->rows->share))
            continue;
        if (row < 0)
            fputs("<th></th>", to);
        else
            fprintf(to, "<td class='bar'><i style='width:%.1f%%'></i></td>",
                    100 * fmin(fmax(sheet->rows[row].share, 0), 1));
    }
    fputs("</tr>\n", to);
}

/* Frees the sheet. `rest` says what was left out. */
static void put_sheet(FILE *to, const char *title, struct sheet sheet, const char *rest) {
    if (!sheet.count)
        return;
    if (title)
        put_element(to, "h2", "", title);
    fputs("<div class='sheet'><table>\n", to);
    for (ptrdiff_t row = -1; row < (ptrdiff_t)sheet.count; row++)
        put_row(to, &sheet, row);
    fputs("</table></div>\n", to);
    if (sheet.left_out)
        fprintf(to, "<p class='note'>%s more %s.</p>\n", as_count((double)sheet.left_out).text,
                rest);
    free(sheet.rows);
}

static void put_events(FILE *to, const json_t *report) {
    const struct sheet events = sheet_of_events(report, MOST_EVENTS);
    put_sheet(to, "Events", sheet_of_event_totals(report, MOST_ROWS), "kinds took less time");
    if (!events.count)
        return;
    fprintf(to, "<details%s><summary>One by one</summary>\n",
            events.count <= EVENTS_SHOWN_OPEN ? " open" : "");
    put_sheet(to, nullptr, events, "are counted above, but not listed");
    fputs("</details>\n", to);
}

void page_write(FILE *to, const struct evidence *evidence) {
    const json_t *report = evidence->report;
    put_head(to, job_title(report).text);
    if (report)
        put_job(to, report);
    put_findings(to, evidence);
    chart_utilisation(to, report);
    if (field_real(report, "details_from") > 0)
        fprintf(to,
                "<p class='note'>The first %s were recorded in another file, or on another "
                "host. The totals include them.</p>\n",
                as_time(field_real(report, "details_from")).text);
    chart_series(to, report);
    put_sheet(to, "Costliest entries", sheet_of_costs(report, "entries", MOST_ROWS), "cost less");
    put_sheet(to, "Regions", sheet_of_costs(report, "regions", MOST_ROWS), "cost less");
    put_sheet(to, "Critical path", sheet_of_path(&evidence->path, MOST_ROWS), "have less of it");
    chart_traffic(to, report);
    put_sheet(to, "Ranks", sheet_of_ranks(report, MOST_ROWS),
              "lie between these, the most and the least busy");
    put_events(to, report);
    fputs("</body></html>\n", to);
}
