#!/bin/sh
# What `make test-cluster` needs. The tests start these themselves, in namespaces of their own.
set -eu
if [ "$(id -u)" != 0 ]; then
  echo "make test-cluster needs root, to make network namespaces and run Slurm" >&2
  exit 1
fi
for program in ip munged sbatch slurmctld slurmd ssh /usr/sbin/sshd; do
  if ! command -v "$program" >/dev/null; then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive exec apt-get install -y -qq --no-install-recommends \
      iproute2 munge openssh-client openssh-server slurm-client slurmctld slurmd
  fi
done
