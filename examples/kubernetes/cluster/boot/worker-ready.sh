#!/bin/sh
# Answers one HTTP request on standard input, whatever it asks. A worker is ready if its Node is. Before it has joined,
# it is ready once it lacks only its token, because the hook that makes the token valid runs after "ready" has passed.
set -u
: "${NODE:?}"

answer() {
  printf 'HTTP/1.0 %s\r\nContent-Length: %s\r\n\r\n%s' "$1" "${#2}" "$2"
  exit
}

# The headers end with a line that has only a carriage return.
while read -r line && [ "${#line}" -gt 1 ]; do :; done

if [ ! -e finished ]; then
  status=$(cat status) || status="The host is starting."
  [ "$status" != "Waiting to be let in." ] || answer "200 OK" "$status"
  answer "503 Service Unavailable" "$status"
fi
kubectl --kubeconfig /etc/kubernetes/kubelet.conf --request-timeout=8s get node "$NODE" \
  --output 'jsonpath={.status.conditions[?(@.type=="Ready")].status}' | grep -qx True ||
  answer "503 Service Unavailable" "The Node is not Ready."
answer "200 OK" "The Node is Ready."
