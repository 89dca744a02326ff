# shellcheck shell=bash
# Completion for tern. Commands and options are read from its own --help, so they can't go stale.

# _tern_offer PREFIX: the lines of standard input that start with it.
_tern_offer() {
    local word
    while IFS= read -r word; do
        [[ -n $word && $word == "$1"* ]] && COMPREPLY+=("$word")
    done
}

# _tern_listed HEADING: the first words of a help text's list.
_tern_listed() {
    sed -n "/^$1:/,/^\$/s/^  \([a-z][a-z-]*\) .*/\1/p"
}

_tern_jobs() {
    local socket
    for socket in /dev/shm/tern-user-"$UID"/*/control; do
        socket=${socket%/control}
        [[ -O $socket && -S $socket/control ]] && echo "${socket##*/}"
    done
}

# Where it offers nothing, the shell offers file names.
_tern() {
    local tern=${1/#\~\//$HOME/} word=$2 previous=$3 command=${COMP_WORDS[1]} help
    COMPREPLY=()
    if ((COMP_CWORD == 1)); then
        _tern_offer "$word" < <(
            "$tern" --help 2>/dev/null | _tern_listed Commands
            printf '%s\n' --help --version
        )
        return 0
    fi
    help=$("$tern" "$command" --help 2>/dev/null) || return 0
    if [[ $word == -* ]]; then
        _tern_offer "$word" < <(
            grep -oE -- '(^|[ [|])--?[a-z][a-z-]*' <<<"$help --help" |
                tr -d ' [|' | grep -v -- ^--tern- | sort -u
        )
    elif [[ $command == replay && $previous == --lb ]]; then
        _tern_offer "$word" < <(_tern_listed Strategies <<<"$help")
    elif [[ $command == replay && $previous == --generate ]]; then
        _tern_offer "$word" < <(_tern_listed Shapes <<<"$help")
    elif [[ $help == *"tern ${COMP_WORDS[*]:1:COMP_CWORD-1} NAME"* ]]; then
        _tern_offer "$word" < <(_tern_jobs)
    elif ((COMP_CWORD == 2)); then
        _tern_offer "$word" < <(
            sed '/^$/q' <<<"$help" | grep -oE "(tern $command|[|]) [a-z]+" | sed 's/.* //' | sort -u
        )
    fi
    return 0
}

complete -o default -F _tern tern
