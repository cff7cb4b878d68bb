#compdef profkit
# The program says what may come next; cmd/complete.c describes its answer.

local -a answer candidates
local line result=1
answer=("${(@f)$(${~words[1]} complete -- "${(j: :)words[1,CURRENT-1]} $QIPREFIX$PREFIX" 2>/dev/null)}")

for line in "${(@)answer[2,-1]}"; do
    candidates+=("${${${${line%%$'\t'*}//\\/\\\\}//:/\\:}}${${(M)line%%$'\t'*}/$'\t'/:}")
done
(($#candidates)) && _describe -t values profkit candidates && result=0

compset -P 1 '--*='
case ${answer[1]%%$'\t'*} in
files) _files && result=0 ;;
folders) _files -/ && result=0 ;;
programs) _command_names -e && result=0 ;;
esac
return result
