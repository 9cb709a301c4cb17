#!/usr/bin/env bash
# Starts a perflab agent on each node of the job. Each leaves when it has had no work for a while,
# and the job ends with the last. See docs/guides/deploy-to-a-cluster.md.
#
#   sbatch --nodes=4 agents.sbatch JOIN_FILE [AGENT_FLAG...]
#
# PERFLAB_IDLE   How long an agent waits for work (5m)
# PERFLAB_NODES  Holds a data folder for each node, and must outlast the job (~/.perflab/slurm)

#SBATCH --job-name=perflab-agents
#SBATCH --output=perflab-agents-%j.log
#SBATCH --ntasks-per-node=1
#SBATCH --exclusive
#SBATCH --mem=0
#SBATCH --time=08:00:00
#SBATCH --no-requeue
set -euo pipefail

if [[ ! -f ${1:-} ]]; then
  echo "agents.sbatch: give the path of the lab's join.json, where every node can read it" >&2
  exit 2
fi

# Whatever the site's defaults, an agent gets all of its node's processors, and one that leaves or
# fails does not end the others. The quoted command is expanded on each node.
# shellcheck disable=SC2016
exec srun --label --cpu-bind=none --wait=0 --kill-on-bad-exit=0 \
  bash -c 'exec perflab-agent --name "$SLURMD_NODENAME" --data "$1/$SLURMD_NODENAME" "${@:2}"' \
  agent "${PERFLAB_NODES:-$HOME/.perflab/slurm}" \
  --label pool=slurm --leave-when-idle "${PERFLAB_IDLE:-5m}" --connection "$@"
