# Completion for dualmic. The commands, options and choices are read from its help.
# shellcheck shell=bash disable=SC2034  # _init_completion sets the local variables

_dualmic() {
  local cur prev words cword split
  _init_completion -s || return

  if ((cword == 1)); then
    local commands
    commands=$("$1" --help | sed -n 's/^  \(-h, \)\{0,1\}\([a-z-]\{3,\}\)  .*/\2/p')
    mapfile -t COMPREPLY < <(compgen -W "$commands" -- "$cur")
    return
  fi

  # One option a line, as --name or --name=VALUE.
  local options choices
  options=$({ "$1" "${words[1]}" --help; "$1" "${words[1]}" --help-properties; } 2>/dev/null |
    sed -n 's/^  \(-., \)\{0,1\}\(--[^ ]*\) .*/\2/p')
  choices=$(grep -F -e "$prev=" <<<"$options" | cut -d= -f2)
  if [[ $prev == --* && $choices == *'|'* ]]; then
    mapfile -t COMPREPLY < <(compgen -W "$(tr '|' '\n' <<<"$choices" | grep -vx FILE)" -- "$cur")
    [[ $choices == *FILE* ]] && _filedir
  elif [[ $cur == -* ]] && [[ $split != true ]]; then
    mapfile -t COMPREPLY < <(compgen -W "$(cut -d= -f1 <<<"$options")" -- "$cur")
  else
    _filedir
  fi
}

complete -F _dualmic dualmic
