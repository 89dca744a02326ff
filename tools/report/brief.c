#include "runtime/link/channel.h"
#include "tools/report/findings.h"
#include "tools/report/output.h"
#include "tools/report/sheet.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_ROWS = 8, LINE_WIDTH = 96 };

struct phrase job_title(const json_t *report) {
    if (!report)
        return phrase("A trace");
    const char *program = field_text(report, "program");
    const char *job = field_text(report, "job");
    const char *state = field_text(report, "state");
    return phrase("%s%s, %s", program,
                  *job && strcmp(job, program) != 0 ? phrase(", job %s", job).text : "",
                  strcmp(state, "running") != 0
                      ? phrase("%s with status %.0f", state, field_real(report, "status")).text
                      : "not ended");
}

/* In characters. */
static int width_of(const char *text) {
    int width = 0;
    for (; *text; text++)
        width += (*text & 0xc0) != 0x80;
    return width;
}

/* Frees the sheet. */
static void print_sheet(FILE *to, struct sheet sheet) {
    int widths[SHEET_MOST_COLUMNS] = {};
    const ptrdiff_t rows = (ptrdiff_t)sheet.count;
    for (ptrdiff_t row = -1; row < rows; row++)
        for (size_t i = 0; sheet.heads[i]; i++)
            if (widths[i] < width_of(sheet_cell(&sheet, row, i)))
                widths[i] = width_of(sheet_cell(&sheet, row, i));
    for (ptrdiff_t row = -1; rows && row < rows; row++) {
        fputs(row < 0 ? "\n" : "", to);
        for (size_t i = 0; sheet.heads[i]; i++) {
            const char *cell = sheet_cell(&sheet, row, i);
            const int gap = widths[i] - width_of(cell);
            const bool left = *sheet.heads[i] == '<';
            fprintf(to, "%*s%s%*s", (i ? 2 : 0) + (left ? 0 : gap), "", cell,
                    left && sheet.heads[i + 1] ? gap : 0, "");
        }
        fputc('\n', to);
    }
    if (sheet.left_out)
        fprintf(to, "and %s more\n", as_count((double)sheet.left_out).text);
    free(sheet.rows);
}

static void print_wrapped(FILE *to, const char *text) {
    while (*text) {
        size_t length = strlen(text);
        if (length > LINE_WIDTH) {
            const char *space = memrchr(text, ' ', LINE_WIDTH);
            length = space ? (size_t)(space - text) : strcspn(text, " ");
        }
        fprintf(to, "  %.*s\n", (int)length, text);
        text += length + (text[length] == ' ');
    }
}

void brief_write(FILE *to, const struct evidence *evidence) {
    const json_t *report = evidence->report;
    if (report) {
        const struct sheet job = sheet_of_job(report);
        fprintf(to, "%s\n", job_title(report).text);
        for (size_t i = 0; i < job.count; i++)
            fprintf(to, "%s%s: %s", i ? "; " : "", job.rows[i].cells[0].text,
                    job.rows[i].cells[1].text);
        fputs("\n\n", to);
        free(job.rows);
    }
    struct finding findings[MOST_FINDINGS];
    const size_t count = findings_list(evidence, findings);
    for (size_t i = 0; i < count; i++) {
        fprintf(to, "%s\n", findings[i].title);
        print_wrapped(to, findings[i].fact.text);
        if (findings[i].advice)
            print_wrapped(to, findings[i].advice);
    }
    print_sheet(to, sheet_of_costs(report, "entries", MOST_ROWS));
    print_sheet(to, sheet_of_costs(report, "regions", MOST_ROWS));
    print_sheet(to, sheet_of_path(&evidence->path, MOST_ROWS));
    print_sheet(to, sheet_of_ranks(report, MOST_ROWS));
    print_sheet(to, sheet_of_event_totals(report, MOST_ROWS));
}
