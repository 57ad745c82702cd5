#!/bin/sh
# build.sbatch PROGRAM DATASET: checks and takes in the shards' crops, cuts any that are missing, splits and exports.
#SBATCH --job-name=gooseprep-build
#SBATCH --output=gooseprep-build-%j.log
#SBATCH --mem=2G
exec "$1" -C "$2" -j "$SLURM_CPUS_ON_NODE" build
