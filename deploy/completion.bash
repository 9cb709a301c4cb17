# shellcheck shell=bash
# Completes the commands and flags that the program's own --help names, and files otherwise.
_perflab() {
  local word=${COMP_WORDS[COMP_CWORD]} command=() words
  if [[ $word == -* ]]; then
    [[ $COMP_CWORD -eq 1 || ${COMP_WORDS[1]} == -* ]] || command=("${COMP_WORDS[1]}")
    words=$("$1" "${command[@]}" --help 2>/dev/null | grep -oE '^  -[^ ]+' | tr , ' ')
  elif ((COMP_CWORD == 1)); then
    words=$("$1" --help 2>/dev/null | sed -nE '/^Subcommands:/,/^$/s/^  ([a-z]+).*/\1/p')
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}
complete -o default -F _perflab perflab perflab-agent
