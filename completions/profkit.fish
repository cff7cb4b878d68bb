# Completion of profkit for fish. The program says what may come next; cmd/complete.c describes its answer.

function __profkit_complete
    set -l program (commandline -opc)[1]
    set -l answer ($program complete -- (commandline -pc | string collect) 2>/dev/null)
    string join \n -- $answer[2..]

    set -l word (commandline -ct)
    switch "$answer[1]"
        case 'files*'
            complete -C "__profkit_no_such_command $word"
        case 'folders*'
            complete -C "__profkit_no_such_command $word" | string match -e -r '/$'
        case 'programs*'
            complete -C "$word"
    end
end

complete -c profkit -f -a '(__profkit_complete)'
