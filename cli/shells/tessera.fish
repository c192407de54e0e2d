# Completes `tessera` in fish. In ~/.config/fish/config.fish: tessera completion fish | source

function __tessera_complete
    set -l program (commandline -opc)[1]
    set program (string replace -r '^~/' $HOME/ -- $program)
    set -l answer (printf %s (commandline -cp) | $program __complete 2>/dev/null)
    switch "$answer[1]"
        case files
            # For a command that it does not know, fish offers files.
            complete --do-complete "__tessera_files "(commandline -ct)
        case folders
            __fish_complete_directories (commandline -ct) ''
        case words
            string join \n -- $answer[3..]
    end
end

complete --command tessera --no-files --arguments '(__tessera_complete)'
