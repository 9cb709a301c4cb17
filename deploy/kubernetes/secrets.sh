#!/usr/bin/env bash
# Copies the running controller's three connection files into the Secrets that the other pods wait
# for. Run it again whenever the controller has replaced one.
set -euo pipefail

# copy NAME NAMESPACE
copy() {
  local content
  content=$(kubectl --namespace perflab exec controller-0 -- cat "/var/lib/perflab/lab/$1.json")
  # A client-side apply would repeat the content in an annotation.
  printf '%s\n' "$content" |
    kubectl --namespace "$2" create secret generic "$1" --from-file="$1.json=/dev/stdin" \
      --dry-run=client --output=yaml |
    kubectl apply --server-side --filename=-
}

copy analyzer perflab
copy connection perflab
copy join perflab-agents
