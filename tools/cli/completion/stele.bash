# shellcheck shell=bash
# Completes the commands and flags of stele. Anything else is a file.
_stele() {
    local word typed=${COMP_WORDS[COMP_CWORD]}
    COMPREPLY=()
    [[ $COMP_CWORD == 1 || $typed == -* ]] || return 0
    while IFS=$'\t' read -r word _; do
        [[ $word != "$typed"* ]] || COMPREPLY+=("$word")
    done < <("${1/#\~\//$HOME/}" complete -- "${COMP_WORDS[@]:1:COMP_CWORD-1}" 2>/dev/null)
}
complete -o default -o bashdefault -F _stele stele
