#!/bin/sh
# As stand-in-driver.sh, but prints the path of a wrapper that adds a real driver's rules. $1 is the
# `offramp` command of a build with its examples, as `cargo test --workspace --no-run` makes.
set -eu
inner=$("$(dirname "$0")/stand-in-driver.sh" "$1" "$2")
cp --remove-destination "$(dirname "$1")/examples/libstrict_driver.so" "$inner.strict"
echo "$inner.strict"
