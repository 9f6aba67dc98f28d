#!/bin/sh
# A UCI engine that passes its inspection. In any position that is not part of that, it runs the
# shell code in its options OnGo, OnStop and OnReady, which is how a test makes it misbehave.
on_go='' on_stop='' on_ready='echo readyok' log=/dev/null lines=1 scripted=''
book=on ponder=on threads=4
while read -r line; do
    printf '%s\n' "$line" >>"$log"
    value=${line#* value }
    case $line in
    uci)
        echo "id name Fake $(cat "$0.version" 2>/dev/null)"
        echo 'option name MultiPV type spin default 1 min 1 max 9'
        echo 'option name Threads type spin default 4 min 1 max 4'
        echo 'option name OwnBook type check default true'
        echo 'option name Ponder type check default true'
        for name in Log OnGo OnReady OnStop; do echo "option name $name type string default"; done
        echo uciok
        ;;
    'setoption name OwnBook value false') book='' ;;
    'setoption name Ponder value false') ponder='' ;;
    'setoption name Threads '*) threads=$value ;;
    'setoption name Log '*) log=$value ;;
    'setoption name MultiPV '*) lines=$value ;;
    'setoption name OnGo '*) on_go=$value ;;
    'setoption name OnReady '*) on_ready=$value ;;
    'setoption name OnStop '*) on_stop=$value ;;
    'position fen rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/'*) scripted='' ;;
    'position fen '*' 0 8' | 'position fen '*' 0 20' | 'position fen '*' 0 50') scripted='' ;;
    quit) exit ;;
    position*) scripted=yes ;;
    isready) if [ "$scripted" ]; then eval "$on_ready"; else echo readyok; fi ;;
    stop) if [ "$scripted" ]; then eval "$on_stop"; fi ;;
    go*)
        if [ "$scripted" ]; then
            eval "$on_go"
        elif [ "$book$ponder$threads" != 1 ]; then
            echo 'the book, pondering or extra threads were left on' >&2
            exit 1
        else
            echo 'info depth 1 multipv 1 score cp 2 nodes 1000 pv f2f3'
            [ "$lines" = 1 ] || echo 'info depth 1 multipv 2 score cp 1 nodes 1000 pv g2g4'
            echo 'bestmove f2f3'
        fi
        ;;
    esac
done
