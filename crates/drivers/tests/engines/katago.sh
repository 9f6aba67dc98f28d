#!/bin/sh
# Stands in for `katago analysis`. It logs its input to the file given as its network. It makes at
# most 5 visits, and goes on until it is terminated if asked for a million.
while [ "$1" != -model ]; do shift; done
while read -r line; do
    printf '%s\n' "$line" >>"$2"
    id=${line#*\"id\":\"} id=${id%%\"*}
    case $line in
    *query_version*) reply='"version":"1.16.4"' ;;
    *query_models*) reply='"models":[{"internalName":"kata1-b6c96-s175395328-d26788732"}]' ;;
    *clear_cache*) reply='"action":"clear_cache"' ;;
    *terminate*) id=$endless reply='"isDuringSearch":false,"noResults":true' ;;
    *'"maxVisits":1000001'*) endless=$id; continue ;;
    *'"boardXSize":5'*) reply='"error":"No such board","field":"boardXSize"' ;;
    *)
        worth='"winrate":0.25,"scoreLead":-1.5'
        reply='"moveInfos":[{"move":"C7","visits":6,"edgeVisits":4,'$worth',"pv":["C7","G7","C7"]},'
        reply=$reply'{"move":"G7","visits":6,"edgeVisits":4,'$worth',"pv":["G7"],"isSymmetryOf":"C7"},'
        reply=$reply'{"move":"pass","visits":1,"edgeVisits":1,'$worth',"pv":[]}]'
        ;;
    esac
    echo "{\"id\":\"$id\",$reply}"
done
