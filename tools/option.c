#include "tools/option.h"

#include <string.h>

/* getopt_long passes a word such as -xy only at its last letter, and may skip operands before it.
 */
static const char *word_at_fault(char *const *argv, int index_before) {
    const char *last = argv[optind - 1];
    return optind > index_before && last[0] == '-' && last[1] ? last : argv[optind];
}

static void explain(int option, const char *word, struct problem *problem) {
    const bool is_long = starts_with(word, "--");
    if (option == ':')
        problem_set(problem, "%.80s needs a value", word);
    else if (is_long && optopt)
        problem_set(problem, "%.*s takes no value", (int)strcspn(word, "="), word);
    else if (!is_long && optopt > ' ' && optopt <= '~')
        problem_set(problem, "unknown option '-%c'", optopt);
    else
        problem_set(problem, "unknown option '%.80s'", word);
}

int option_next(const char *command, int argc, char **argv, const char *letters,
                const struct option *known, struct problem *problem) {
    const int index_before = optind;
    const int option = getopt_long(argc, argv, letters, known, nullptr);
    if (option != ':' && option != BAD_OPTION)
        return option;
    explain(option, word_at_fault(argv, index_before), problem);
    if (command) {
        const struct problem cause = *problem;
        problem_set(problem, "%s; see tern %s --help", cause.text, command);
    }
    return BAD_OPTION;
}
