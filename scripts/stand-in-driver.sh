#!/bin/sh
# Copies offramp's own library to the folder $2, where it can stand in for NVIDIA's driver, and
# prints its path. $1 is the `offramp` command.
set -eu
installed=$(dirname "$("$1" exec -- sh -c 'echo "$CUDA_PATH"')")
mkdir -p "$2"
cp --remove-destination "$installed/libofframp.so" "$installed/offramp" "$2"
# It stands in for NVIDIA's libraries too.
cp -P --remove-destination "$installed"/libcu[bfrs]*.so.* "$2"
realpath "$2/libofframp.so"
