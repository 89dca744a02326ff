#!/bin/bash
# Runs a Tern program on all of an allocation, and resumes it from disk each time it is requeued:
#     sbatch --nodes=4 --time=8:00:00 tern.sbatch [OPTIONS OF tern run] ./stencil --steps 100000
#SBATCH --job-name=tern
#SBATCH --no-kill
#SBATCH --requeue
#SBATCH --open-mode=append
#SBATCH --signal=B:USR1@120
set -u

export TERN_CHECKPOINT_DIR=${TERN_CHECKPOINT_DIR:-$PWD/checkpoints-$SLURM_JOB_ID}
if [[ -n $(find "$TERN_CHECKPOINT_DIR" -maxdepth 1 -name 'checkpoint-*' 2>/dev/null) ]]; then
    export TERN_RESTART=$TERN_CHECKPOINT_DIR
fi

# To Slurm's commands, an array's own number means all of its jobs.
id=$SLURM_JOB_ID
[[ -z ${SLURM_ARRAY_JOB_ID:-} ]] || id=${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID

# Slurm may signal this shell alone, which runs its traps only while it is in `wait`.
out_of_time=false
tern run --job "$SLURM_JOB_ID" "$@" &
run=$!
trap 'kill -TERM "$run"' TERM
trap 'out_of_time=true; kill -TERM "$run"' USR1
while kill -0 "$run" 2>/dev/null; do wait "$run"; done
wait "$run"
status=$?
trap '' TERM USR1

# A job that leaves on a warning would count as ended. One that is out of time and couldn't save
# itself might never get further. `tern stop` and `scancel` are meant to end it.
if ((status != 0)); then
    read -r state preempted < <(squeue --noheader --all --jobs="$id" --Format=State,PreemptTime)
    if [[ $state == RUNNING || $state == SIGNALING ]] &&
        [[ $preempted == *[0-9]* || ($out_of_time == true && $status == 143) ]]; then
        scontrol requeue "$id"
    fi
fi
exit "$status"
