# Completes the commands and flags of stele. Anything else is a file.
complete -c stele -f -n 'test (count (commandline -opc)) = 1; or string match -q -- "-*" (commandline -ct)' \
    -a '(stele complete -- (commandline -opc)[2..] 2>/dev/null)'
