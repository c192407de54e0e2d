#compdef tessera
# Completes `tessera` in zsh. In ~/.zshrc, after compinit: source <(tessera completion zsh)

_tessera() {
  local -a answer described
  local line program=${${(Q)words[1]}/#\~\//$HOME/}
  answer=("${(@f)$(print -rn -- "${words[1,CURRENT-1]} $QIPREFIX$PREFIX" | $program __complete 2>/dev/null)}")
  case $answer[1] in
    files) compset -P '--*='; _files ;;
    folders) compset -P '--*='; _files -/ ;;
    words)
      # _describe takes WORD:DESCRIPTION.
      for line in "${(@)answer[3,-1]}"; do
        described+=("${${${line//\\/\\\\}//:/\\:}/$'\t'/:}")
      done
      _describe tessera described
      ;;
  esac
}

# The file is either sourced, or loaded from $fpath as the function itself.
if [[ $funcstack[1] == _tessera ]]; then _tessera; else compdef _tessera tessera; fi
