#!/usr/bin/env bash
# Runs three workers in network namespaces of their own, and cuts the wires between them. Needs root and iproute2.
#
#   tests/cluster/namespaces.sh target/release/sorites [PROGRAM]
set -euo pipefail
sorites=$(realpath "$1")
program=${2:-$(dirname "$0")/../golden/language/graph.kb}
name=sorites-$$
export SORITES_TOKEN=$name

workers=()
clean_up() {
    kill "${workers[@]}" || true
    for host in hub 1 2 3; do ip netns delete "$name-$host" || true; done
}
trap clean_up EXIT

# The client runs on the hub, which has the bridge.
ip netns add "$name-hub"
hub() { ip netns exec "$name-hub" "$@"; }
hub ip link add switch up type bridge
hub ip address add 10.76.0.100/24 dev switch
for host in 1 2 3; do
    ip netns add "$name-$host"
    hub ip link add "port$host" up master switch type veth peer name wire netns "$name-$host"
    ip -n "$name-$host" address add "10.76.0.$host/24" dev wire
    ip -n "$name-$host" link set wire up
    ip netns exec "$name-$host" "$sorites" worker --listen "10.76.0.$host:7600" --threads 1 --max-memory 2G 2>/dev/null &
    workers+=($!)
done
for host in 1 2 3; do
    until ip netns exec "$name-$host" ss -Hltn | grep -q 7600; do sleep 0.1; done
done
all=10.76.0.1:7600,10.76.0.2:7600,10.76.0.3:7600

agrees() {
    diff <("$sorites" run "$program") <(hub "$sorites" run --cluster "$1" "$program")
    echo "the same answers on $1"
}

# Runs a command in the middle of a long derivation, which must then end and name the third worker.
ends_after() {
    local long='n(X) :- X in 1..3000. ?- n(1). ?- N = count { n(A), n(B), n(C), A + B + C = 0 - A * B * C }.'
    { hub "$sorites" run --cluster $all --timeout 30s -e "$long" 2>&1 || true; } | {
        read -r _
        "$@"
        SECONDS=0
        grep 'the worker at' | grep 10.76.0.3:7600
        echo "ended after $SECONDS s"
        ((SECONDS < 10))
    }
}
isolate_third() { for host in 1 3; do hub bridge link set dev "port$host" isolated "$1"; done; }

agrees $all
for host in 1 2 3; do
    echo "worker $host has sent $(hub cat "/sys/class/net/port$host/statistics/rx_bytes") bytes"
done

echo "cutting the third worker off from the first only"
ends_after isolate_third on
isolate_third off
agrees $all

echo "pulling the third worker's wire"
ends_after hub ip link set port3 down
agrees 10.76.0.1:7600,10.76.0.2:7600
