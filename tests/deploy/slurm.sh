#!/usr/bin/env bash
# Submits deploy/slurm/agents.sbatch to a real Slurm of one node, which has its own configuration,
# key and ports.
# Usage: slurm.sh BIN_DIR
set -euo pipefail
# shellcheck source=tests/deploy/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"
PATH+=:/usr/sbin
need munged mungekey slurmctld slurmd sbatch scancel scontrol sinfo squeue srun git jq

readonly node=node-1
unset "${!SLURM_@}" "${!SBATCH_@}" "${!SQUEUE_@}" "${!SCANCEL_@}"
export SLURM_CONF=$work/slurm.conf

start_slurm() {
  local host user hardware
  host=$(hostname --short) user=$(id --user --name)
  hardware=$(slurmd -C | sed -n 's/^NodeName=[^ ]* //p')
  # MUNGE wants everyone to be able to reach its socket.
  chmod 711 "$work"
  mkdir state spool
  mungekey --create --keyfile=munge.key
  start munged munged --foreground --socket="$work/munge.socket" --key-file="$work/munge.key" \
    --pid-file="$work/munge.pid" --seed-file="$work/munge.seed" --origin=127.0.0.1
  await "MUNGE is up" test -S munge.socket

  # Nothing here uses cgroups, but the plugin for version 2 would ask systemd for one all the same.
  echo CgroupPlugin=cgroup/v1 >cgroup.conf
  # The node is shared out by core and by megabyte, so that a job has to ask for the whole.
  cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=$host
SlurmctldPort=$(free_port)
SlurmdPort=$(free_port)
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
SlurmUser=$user
SlurmdUser=$user
AuthInfo=socket=$work/munge.socket
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
MailProg=/bin/true
MessageTimeout=30
MinJobAge=3600
ProctrackType=proctrack/linuxproc
TaskPlugin=task/affinity
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
DefMemPerCPU=100
NodeName=$node NodeHostname=$host $hardware
PartitionName=test Nodes=$node Default=YES
END
  start slurmctld slurmctld -D
  start slurmd slurmd -D -N "$node"
  await "the node is idle" prints idle sinfo --noheader --format=%T
}

# A job's processes are not the daemons' children, and would outlive them.
before_finish() {
  local deadline=$((SECONDS + 60))
  [[ -n ${job:-} ]] && scancel --quiet "$job" || return 0
  while [[ -n $(squeue --noheader) ]] && ((SECONDS < deadline)); do sleep 0.3; done
}

# submit ARGUMENT...
submit() { job=$(sbatch --parsable --chdir="$work/logs" "$root/deploy/slurm/agents.sbatch" "$@"); }

# field NAME: of the last job.
field() { scontrol show job "$job" | sed -n "s/.* $1=\([^ ]*\).*/\1/p"; }

outcome() { echo "$(field JobState) $(field ExitCode)"; }

has_ended() { [[ $(field JobState) =~ COMPLETED|FAILED|CANCELLED ]]; }

has_agent_or_ended() { prints "$node idle" machines || has_ended; }

# The node's allocated processors and megabytes.
allocated() {
  scontrol show node "$node" --oneliner | sed 's/.*CPUAlloc=\([0-9]*\).*AllocMem=\([0-9]*\).*/\1 \2/'
}

start_slurm
start controller perflab controller --data lab --listen 127.0.0.1:0
export PERFLAB_CONNECTION=$work/lab/connection.json
await "the controller is up" test -s "$PERFLAB_CONNECTION"
start analyzer perflab analyzer --connection lab/analyzer.json --listen 127.0.0.1:0

submit "$work/missing.json"
await "a job without a join file ends" has_ended
expect "it has failed" "FAILED 2:0" "$(outcome)"

export PERFLAB_IDLE=30s
for pool in first second; do
  submit "$work/lab/join.json" --label "job=$pool"
  await "the $pool job starts" has_agent_or_ended
  expect "its agent is online, under the node's name" "$node idle" "$(machines)"
  expect "it has the node's processors and memory" "$(sinfo --noheader --format='%c %m')" "$(allocated)"
  check "a run succeeds inside the job, on all of those processors" measure "pool=slurm,job=$pool" \
    "test \$SLURM_JOB_ID = $job && test \$(nproc) = $(nproc)"
  await "the agent leaves by itself" has_ended
  expect "the job has completed" "COMPLETED 0:0" "$(outcome)"
  await "the lab shows it as offline" prints "$node offline" machines
done
expect "both jobs' results are one machine's" "$node" "$(measured_on)"
check "a new run is told that the machine has left, and does not wait" \
  grep "$node left when it had no work" <(measure pool=slurm true 2>&1)
