#!/usr/bin/env bash
# Runs one shard of an experiment in each task of a Slurm job array:
#
#   sbatch --wait --array=1-8 --gpus=1 shards.sbatch nightly.json shards --require-gpu
#   gpuprim report shards/*.json --gate -o nightly-results.json
#
# Arguments after the folder go to `gpuprim run`. Set GPUPRIM if the binary is not on the PATH.
# A task that Slurm stops and requeues goes on from its last finished case.
#SBATCH --job-name=gpuprim
#SBATCH --exclusive
#SBATCH --requeue
set -euo pipefail

experiment=$1 folder=$2
shift 2
shard=$((SLURM_ARRAY_TASK_ID - SLURM_ARRAY_TASK_MIN + 1))
results=$folder/shard-$shard.json
mkdir -p "$folder"
# If this task fails to start, an earlier job's file must not pass for its results.
[[ ! -f $results || ${SLURM_RESTART_COUNT:-0} != 0 ]] || mv "$results" "$results.old"
exec "${GPUPRIM:-gpuprim}" run "$experiment" --shard "$shard/$SLURM_ARRAY_TASK_COUNT" \
  -o "$results" --resume "$@"
