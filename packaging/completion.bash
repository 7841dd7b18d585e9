# Completion for dp-hybrid. Commands, options and their values come from its own help.
# shellcheck shell=bash

_dp_hybrid_subcommands() {
  sed -En '/^Subcommands:/,/^$/ s/^  ([^ ]+).*/\1/p'
}

_dp_hybrid() {
  local tool=$1 current=$2 previous=$3 help word choices path=()
  help=$("$tool" --help)
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    # What follows is the user's own command, and Bash offers files.
    [[ $word == -- ]] && return
    if _dp_hybrid_subcommands <<<"$help" | grep -qxFe "$word"; then
      path+=("$word")
      help=$("$tool" "${path[@]}" --help)
    fi
  done

  if [[ $current == -* ]]; then
    choices=$(grep -oE '^  -[^ ]+' <<<"$help" | grep -oE -- '--[a-z-]+')
  elif [[ $previous == -* ]]; then
    choices=$(grep -E '^  -' <<<"$help" | grep -wFe "$previous" | grep -oE '\{.*\}' | tr '{,}' ' ')
  else
    choices=$(_dp_hybrid_subcommands <<<"$help")
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$current")
}

complete -o default -F _dp_hybrid dp-hybrid
