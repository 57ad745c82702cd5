#!/bin/sh
# shard.sbatch PROGRAM DATASET SHARDS: one task of the array. Running it twice does no harm, so it may be requeued.
#SBATCH --job-name=gooseprep-crop
#SBATCH --output=gooseprep-crop-%A_%a.log
#SBATCH --mem=1G
#SBATCH --requeue
exec "$1" -C "$2" -j "$SLURM_CPUS_ON_NODE" crop --shard "$SLURM_ARRAY_TASK_ID/$3"
