# Completes `tessera` in bash. In ~/.bashrc: source <(tessera completion bash)

_tessera() {
  local answer word
  mapfile -t answer < <(printf %s "${COMP_LINE:0:COMP_POINT}" | "${1/#\~\//$HOME/}" __complete 2>/dev/null)
  COMPREPLY=()
  case ${answer[0]-} in
    files) compopt -o default ;;
    folders) compopt -o dirnames ;;
  esac

  # Bash replaces only what follows the last = or : of a word, unless the word is quoted.
  local kept=${answer[1]-}
  kept=${kept%"${kept##*[=:]}"}
  for word in "${answer[@]:2}"; do
    word=${word%%$'\t'*}
    # A name comes from the mesh, and nothing in it may be expanded or run.
    if [[ ${COMP_WORDS[COMP_CWORD]} != [\'\"]* ]]; then
      printf -v word %q "${word#"$kept"}"
      COMPREPLY+=("$word")
    elif [[ $word != *[\'\"\`\$\\!]* ]]; then
      COMPREPLY+=("$word")
    fi
  done
}

complete -F _tessera tessera
