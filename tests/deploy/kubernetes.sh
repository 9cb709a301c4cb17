#!/usr/bin/env bash
# Applies deploy/kubernetes to a real control plane, and then stands in for the kubelet: it runs the
# command of each Pod that results as an ordinary process. See pod.jq for what that changes.
# Usage: kubernetes.sh BIN_DIR
set -euo pipefail
# shellcheck source=tests/deploy/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"
need etcd kube-apiserver kube-controller-manager kubectl curl flock git jq node openssl

readonly node=node-1.example
export KUBECONFIG=$work/kubeconfig
unset "${!ETCD_@}" "${!KUBERNETES_@}"

start_control_plane() {
  local store peer port token
  store=http://127.0.0.1:$(free_port) peer=http://127.0.0.1:$(free_port) port=$(free_port)
  token=$(openssl rand -hex 16)
  echo "$token,admin,admin,system:masters" >tokens.csv
  openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1 \
    -keyout api.key -out api.pem 2>logs/openssl
  {
    kubectl config set-cluster test --server="https://127.0.0.1:$port" --certificate-authority=api.pem
    kubectl config set-credentials admin --token="$token"
    kubectl config set-context test --cluster=test --user=admin
    kubectl config use-context test
  } >/dev/null

  start etcd etcd --data-dir=etcd --listen-client-urls="$store" --advertise-client-urls="$store" \
    --listen-peer-urls="$peer" --initial-advertise-peer-urls="$peer" --initial-cluster="default=$peer"
  await "etcd is up" curl --fail --silent --max-time 10 "$store/health"
  # With no kubelet to report on them, nodes would stay tainted as not ready.
  start kube-apiserver kube-apiserver --etcd-servers="$store" --secure-port="$port" \
    --bind-address=127.0.0.1 --advertise-address=127.0.0.1 --endpoint-reconciler-type=none \
    --tls-cert-file=api.pem --tls-private-key-file=api.key --token-auth-file=tokens.csv \
    --authorization-mode=RBAC --service-cluster-ip-range=127.1.0.0/24 \
    --service-account-issuer=test --service-account-key-file=api.pem \
    --service-account-signing-key-file=api.key --disable-admission-plugins=TaintNodesByCondition
  await "the API server is up" kubectl get --raw /readyz
  start kube-controller-manager kube-controller-manager --kubeconfig="$KUBECONFIG" --secure-port=0 \
    --leader-elect=false --controllers=serviceaccount,statefulset,deployment,replicaset,daemonset,job
}

# add_node NAME LABELS
add_node() {
  jq -n --arg name "$1" --argjson labels "$2" \
    '{apiVersion: "v1", kind: "Node", metadata: {name: $name, labels: $labels}}' |
    kubectl create --filename=- >/dev/null
}

# pods OWNER: the names of the Pods that are called after it.
pods() {
  kubectl get pods --all-namespaces --output=json |
    jq -r --arg owner "$1" '.items[].metadata.name | select(startswith($owner + "-"))'
}

pod_counts() {
  kubectl get pods --all-namespaces --output=json |
    jq -r '[.items[].spec.containers[0].name] | group_by(.) | map("\(length) \(.[0])") | join(", ")'
}

# prepare POD: describes its process in pods/POD/process.json, and makes its volumes.
prepare() {
  local folder=pods/$1 port ports={} controller_mounts='[]' namespace kind path secret file content
  mkdir -p "$folder"
  kubectl get pods --all-namespaces --field-selector="metadata.name=$1" --output=json |
    jq '.items[0]' >"$folder/pod.json"
  namespace=$(jq -r .metadata.namespace "$folder/pod.json")
  for port in $(jq '.spec.containers[0].ports[]?.containerPort' "$folder/pod.json"); do
    ports=$(jq --arg port "$port" ".[\$port] = $(free_port)" <<<"$ports")
  done
  [[ $1 == controller-0 ]] || controller_mounts=$(process controller-0 .mounts)
  jq --from-file "$root/tests/deploy/pod.jq" --arg work "$work" --argjson ports "$ports" \
    --argjson services "$(kubectl get services --namespace="$namespace" --output=json)" \
    --argjson controller_mounts "$controller_mounts" "$folder/pod.json" >"$folder/process.json"

  while IFS=$'\t' read -r kind path secret; do
    case $kind in
      file) mkdir -p "$(dirname "$path")" && touch "$path" ;;
      folder) mkdir -p "$path/lost+found" ;;
      secret)
        mkdir -p "$path"
        kubectl get secret "$secret" --namespace="$namespace" --output=json |
          jq -r '.data | to_entries[] | "\(.key) \(.value)"' |
          while read -r file content; do base64 --decode <<<"$content" >"$path/$file"; done
        ;;
    esac
  done < <(process "$1" '.mounts[] | [.kind, .to, .secret] | @tsv')
}

# process POD FILTER
process() { jq -r "$2" "pods/$1/process.json"; }

# run_pod POD: becomes its process.
run_pod() {
  local command
  mapfile -t command < <(process "$1" '.command[]')
  exec "${command[@]}"
}

# start_pod POD: and waits for its probes, which like the kubelet's accept any certificate.
start_pod() {
  local url
  [[ -d pods/$1 ]] || prepare "$1"
  start "$1" run_pod "$1"
  for url in $(process "$1" '.probes | unique[]'); do
    await "$1 answers its probe" \
      prints 200 curl --insecure --silent --max-time 5 --output /dev/null --write-out '%{http_code}' "$url"
  done
}

# Runs secrets.sh, with a kubectl whose `exec` reads the controller's volume and needs no kubelet.
share_secrets() (
  volume=$(process controller-0 '.mounts[] | select(.from == "/var/lib/perflab").to')
  # shellcheck disable=SC2317 # secrets.sh calls it.
  kubectl() {
    if [[ ${*:1:6} == "--namespace perflab exec controller-0 -- cat" ]]; then
      cat "$volume${7#/var/lib/perflab}"
    else
      command kubectl "$@"
    fi
  }
  export volume
  export -f kubectl
  "$root/deploy/kubernetes/secrets.sh"
)

# admit_agent FILTER: offers the agent's Pod, so changed, to the restricted namespace.
admit_agent() {
  jq "{apiVersion, kind, spec, metadata: {name: \"agent\"}} | $1" "pods/$agent/pod.json" |
    kubectl create --namespace=perflab --dry-run=server --warnings-as-errors --filename=- 2>&1
}

# import_step BENCHMARK POINT: 60 hourly points up to now, which double at that one.
import_step() {
  jq -rn --arg benchmark "$1" --argjson step "$2" --argjson now "$now" '
    "benchmark,revision,date,value,unit",
    (range(60) | [$benchmark, "r\(.)", $now - (60 - .) * 3600,
                  (if . < $step then 100 else 200 end) + . * 7 % 5 / 10, "ms"] | @csv)' >history.csv
  perflab import --project imported --machine elsewhere --history history.csv >logs/import 2>&1
}

# The alert of each message that the webhook has had.
filed() { jq -rs 'map(.alert.first_revision) | join(" ")' logs/webhook; }

# raiser ID: the analyzers that raised this alert.
raiser() { (cd logs && grep --files-with-matches "alert $1 of imported:" analyzer-*); }

start_control_plane
add_node "$node" '{"perflab/agent": "true"}'
add_node unlabelled '{}'
check "the manifests apply strictly, with no warning" \
  kubectl apply --kustomize="$root/deploy/kubernetes" --validate=strict --warnings-as-errors
await "their Pods are admitted, with an agent on the labelled node alone" \
  prints "1 agent, 2 analyzer, 1 controller" pod_counts

start_pod controller-0
export PERFLAB_CONNECTION=$work/claims/data-controller-0/lab/connection.json
await "the controller has written its connection files" test -s "$PERFLAB_CONNECTION"
check "secrets.sh makes the Secrets" share_secrets
check "secrets.sh can be run again" share_secrets
mapfile -t analyzers < <(pods analyzer)
for analyzer in "${analyzers[@]}"; do start_pod "$analyzer"; done
agent=$(pods agent)
start_pod "$agent"

check "the namespace refuses a Pod that is not restricted" \
  grep 'violates PodSecurity "restricted' <(admit_agent .)
check "the agent is restricted, but for its hostPath volumes and its init container" \
  admit_agent 'del(.spec.initContainers)
    | .spec.volumes[] |= if .hostPath then {name, emptyDir: {}} else . end'

await "the agent joins under its node's name" prints "$node idle" machines
stop "$agent"
kubectl delete pod "$agent" --namespace=perflab-agents >/dev/null
await "the agent's Pod is replaced" prints "1 agent, 2 analyzer, 1 controller" pod_counts
await "the lab misses the agent" prints "$node offline" machines
agent=$(pods agent)
start_pod "$agent"
await "the new Pod is the same machine" prints "$node idle" machines
# The job fails unless its agent holds the lock that an agent outside the cluster would take.
check "a run succeeds, under the node's lock" measure pool=kubernetes \
  "flock --nonblock --conflict-exit-code 9 '$work/nodes/$node/tmp/perflab-host.lock' true; test \$? = 9"
expect "its results are the node's" "$node" "$(measured_on)"
check "the agent queues for that lock on the node too" \
  grep -F "$work/nodes/$node/tmp/perflab-host.lock.queue" <(readlink "/proc/${pids[$agent]}"/fd/*)

webhook=$(free_port) now=$EPOCHSECONDS
start webhook node "$root/tests/deploy/webhook.js" "$webhook"
await "the webhook is up" curl --fail --silent --max-time 10 "http://127.0.0.1:$webhook"
printf 'project = "imported"\n[alerts]\nwebhook = "HOOK"\n' >perflab.toml
perflab project configure 2>logs/configure
perflab secret set HOOK --project imported <<<"http://127.0.0.1:$webhook" 2>logs/configure

import_step Parse 20
await "two analyzers file a step once" prints r20 filed
leader=$(raiser 1)
stop "$leader" KILL
import_step Print 40
await "with the leader killed, the other files the next step, and not the first again" \
  prints "r20 r40" filed
successor=$(raiser 2)
start_pod "$leader"
stop "$successor"
# Alerts are filed in order, so this one also shows that the earlier ones have been passed over.
import_step Sort 30
await "the first leader, restarted, takes over and files only what is new" prints "r20 r40 r30" filed

kubectl create job backup-now --namespace=perflab --from=cronjob/backup --warnings-as-errors >/dev/null
await "the backup's Pod is admitted" prints "1 agent, 2 analyzer, 1 backup, 1 controller" pod_counts
backup=$(pods backup)
prepare "$backup"
check "the backup succeeds" run_pod "$backup"

stop controller-0
rm -r claims/data-controller-0/lab
check "the lost lab is restored from the backups' volume" \
  perflab restore claims/backups-controller-0/lab --data claims/data-controller-0/lab
start_pod controller-0
await "the agent returns to the restored lab" prints "$node idle" machines
import_step Walk 50
await "the analyzer does too, with the Secret that it had" prints "r20 r40 r30 r50" filed
expect "the lab has those alerts and no other" "1 2 3 4" \
  "$(perflab alerts --project imported --all --format json | jq -r 'map(.id) | sort | join(" ")')"
stop "$leader"
expect "each alert was filed exactly once" "1 2 3 4" "$(jq -rs 'map(.alert.id) | join(" ")' logs/webhook)"
