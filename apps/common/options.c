#include "options.h"

#include "fail.h"
#include "memory.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* What getopt_long returns for --help and for the table's rows: clear of any letter. */
enum { HELP = 256, FIRST_ROW };

/* Returns what follows the integer and its spaces, or nullptr unless there is one within range. */
static const char *read_integer(const app_option *option, const char *text, int64_t *value) {
    char *end = nullptr;
    errno = 0;
    *value = strtoll(text, &end, 10);
    if (end == text || errno != 0 || *value < option->min || *value > option->max)
        return nullptr;
    while (isspace((unsigned char)*end))
        end++;
    return end;
}

static void set(const app_option *option, const char *text) {
    if (option->text) {
        *option->text = text;
        return;
    }
    const char *rest = read_integer(option, text, option->pair ? option->pair : option->integer);
    if (rest && option->pair)
        rest = *rest == 'x' || *rest == 'X' ? read_integer(option, rest + 1, option->pair + 1)
                                            : nullptr;
    if (!rest || *rest != '\0')
        app_fail("%s%s needs %s from %" PRId64 " to %" PRId64 ", not '%s'",
                 option->name ? "--" : "", option->name ? option->name : option->value,
                 option->pair ? "XxY, two whole numbers" : "a whole number", option->min,
                 option->max, text);
}

static void print_option(const app_option *option) {
    if (option->name)
        printf("  --%s %s\n", option->name, option->value);
    else
        printf("  %s\n", option->value);
    printf("      %s", option->help);
    if (!option->text)
        printf("; %" PRId64 " to %" PRId64, option->min, option->max);
    if (option->preset)
        printf("; default %s", option->preset);
    printf("\n");
}

static const app_option *find_operand(const app_option *options, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!options[i].name)
            return &options[i];
    return nullptr;
}

static void print_help(const char *summary, const app_option *options, size_t count) {
    const app_option *operand = find_operand(options, count);
    printf("Usage: %s [OPTION]...", program_invocation_short_name);
    if (operand)
        printf(" [%s]", operand->value);
    printf("\n%s\n\n", summary);
    for (size_t i = 0; i < count; i++)
        print_option(&options[i]);
    printf("  --help\n      print this; in a Tern program, --tern-help lists Tern's own flags\n");
}

static struct option *getopt_table(const app_option *options, size_t count) {
    struct option *table = app_allocate(count + 2, sizeof *table);
    struct option *next = table;
    *next++ = (struct option){"help", no_argument, nullptr, HELP};
    for (size_t i = 0; i < count; i++)
        if (options[i].name)
            *next++ =
                (struct option){options[i].name, required_argument, nullptr, FIRST_ROW + (int)i};
    return table;
}

static bool read_flags(int argc, char **argv, const app_option *options, size_t count) {
    struct option *table = getopt_table(options, count);
    int found = 0;
    optind = 0;
    while ((found = getopt_long(argc, argv, ":h", table, nullptr)) >= FIRST_ROW)
        set(&options[found - FIRST_ROW], optarg);
    free(table);

    if (found == ':')
        app_fail("%s needs a value", argv[optind - 1]);
    if (found == '?' && optopt > 0 && optopt < HELP)
        app_fail("unknown option '-%c'; try --help", optopt);
    if (found == '?')
        app_fail("unknown or ambiguous option '%s'; try --help", argv[optind - 1]);
    return found == -1;
}

bool app_parse_table(int argc, char **argv, const char *summary, const app_option *options,
                     size_t count) {
    for (size_t i = 0; i < count; i++)
        if (options[i].preset)
            set(&options[i], options[i].preset);
    if (!read_flags(argc, argv, options, count)) {
        print_help(summary, options, count);
        return false;
    }
    const app_option *operand = find_operand(options, count);
    if (operand && optind < argc)
        set(operand, argv[optind++]);
    if (optind < argc)
        app_fail("unexpected argument '%s'; try --help", argv[optind]);
    return true;
}
