#!/bin/sh
# Stands in for Lc0 0.32.1, with a few of its options and answers of the kind that it gives.
weights='<autodiscover>' backend=blas overhead=200 pruning=1.33 fen='' tree=0
load() {
    file=$weights
    [ "$file" != '<autodiscover>' ] || file=$(ls "$(dirname "$0")"/*.pb.gz 2>/dev/null)
    [ -z "$file" ] || echo "Loading weights file from: $file" >&2
    [ -z "$file" ] || [ -r "$file" ] || echo "error Cannot read weights from $file"
}
while read -r line; do
    value=${line#* value }
    case $line in
    uci)
        echo 'id name Lc0 v0.32.1'
        echo 'option name Threads type spin default 0 min 0 max 128'
        echo 'option name SmartPruningFactor type string default 1.330000'
        echo 'option name MoveOverheadMs type spin default 200 min 0 max 100000000'
        echo 'option name WeightsFile type string default <autodiscover>'
        echo 'option name Backend type combo default blas var blas var trivial var random'
        echo uciok
        ;;
    'setoption name WeightsFile '*) weights=$value ;;
    'setoption name Backend '*) backend=$value ;;
    'setoption name MoveOverheadMs '*) overhead=$value ;;
    'setoption name SmartPruningFactor '*) pruning=$value ;;
    isready) echo readyok ;;
    ucinewgame) load; tree=0 ;;
    position*) fen=${line#position fen } ;;
    go*)
        # It has a node a millisecond, and never gets deep enough for a search by depth to end.
        case $line in
        'go nodes '*) nodes=${line#go nodes } nodes=${nodes%% *} ;;
        'go movetime '*) nodes=$((${line#go movetime } - overhead)) ;;
        *) continue ;;
        esac
        [ "$pruning" = 0 ] || nodes=$((nodes / 2))
        [ "$tree" -gt "$nodes" ] || tree=$nodes
        # A network's evaluations are rounded differently on each processor.
        if [ "$backend" = random ]; then score='cp 7'; else score="cp $(($$ % 100))"; fi
        case $fen in
        '8/8/8/4k3/8/8/8/R3K3 w'*) score='mate 101' move=a1a5 ;;
        '8/8/8/4k3/8/8/8/R3K3 b'*) score='mate -102' move=e5e4 ;;
        *' moves '[a-h]?[a-h]?) move=e7e5 ;;
        *' b '*) move=e7e5 ;;
        *) move=f2f3 ;;
        esac
        echo "info depth 1 seldepth 2 time 1 nodes $tree score $score nps 1000 tbhits 0 pv $move"
        echo "bestmove $move"
        ;;
    esac
done
