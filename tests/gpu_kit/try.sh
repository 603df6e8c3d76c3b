#!/bin/sh
# Tries the kit in the archive $1 with nothing but Python on PATH. $2 is the `offramp` command, whose
# library stands in for the driver.
set -eu
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
driver=$("$(dirname "$0")/../../scripts/stand-in-driver.sh" "$2" "$scratch/driver")
toolkit=$("$2" exec -- sh -c 'echo "$CUDA_PATH"')
tar -xzf "$1" -C "$scratch"
cd "$scratch"
mkdir bin
ln -s "$(python3 -c 'import sys; print(sys.executable)')" bin/python3

alone() { env -i PATH="$scratch/bin" XDG_CACHE_HOME="$scratch/cache" "$@"; }

if alone OFFRAMP_NVIDIA_DRIVER=absent python3 gpu-kit/run.py >/dev/null; then
    echo "the kit passed with no driver" >&2
    exit 1
fi
grep -q "There is no NVIDIA GPU" gpu-kit-report.txt

alone OFFRAMP_NVIDIA_DRIVER="$driver" python3 gpu-kit/run.py | grep -v '^passed' || true
grep -qE '^[0-9]+ passed, in [0-9]+ s$' gpu-kit-report.txt

# offramp takes nvcc's place too.
OFFRAMP_NVIDIA_DRIVER="$driver" python3 gpu-kit/run.py --nvcc "$toolkit/bin/nvcc" card bench/saxpy
grep -q '^nvcc agrees' gpu-kit-report.txt
grep -q "time over nvcc's" gpu-kit-report.txt
