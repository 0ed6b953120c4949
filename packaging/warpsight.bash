# Bash completion for warpsight. Commands, options and names all come from the program itself.
# shellcheck shell=bash

_warpsight_names() {
    "$1" list --format csv --table "$2" 2>/dev/null | sed -n '1d; s/^\([a-z0-9.-]\+\),.*/\1/p'
}

_warpsight_words() {
    local program=$1 word=$2 previous=$3 command=${COMP_WORDS[1]}
    if ((COMP_CWORD == 1)); then
        "$program" --help | sed -n 's/^  \([a-z]\+\)  .*/\1/p'
    elif [[ $word == -* ]]; then
        "$program" "$command" --help 2>/dev/null | sed -n 's/^ \{2,6\}\(-., \)\?\(--[a-z0-9-]\+\).*/\2/p'
    elif [[ $previous == --policy || $previous == --l2-policy ]]; then
        _warpsight_names "$program" policies
    elif [[ $previous == --schedule || $previous == --gpu ]]; then
        _warpsight_names "$program" "${previous#--}s"
    elif [[ $previous == generate ]]; then
        "$program" generate --help | sed -n 's/^  \([a-z-]\+\): .*/\1/p'
    fi
}

_warpsight() {
    mapfile -t COMPREPLY < <(compgen -W "$(_warpsight_words "$@")" -- "$2")
}

complete -o default -F _warpsight warpsight
