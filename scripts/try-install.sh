#!/bin/sh
# Tries ways of installing offramp, outside the checkout, from a copy of the files that git tracks.
#
#   --unoptimised   build without optimising, which is quicker
#   cargo           cargo install --locked --git, and then the command with its source deleted
#   crate           a new crate that depends on offramp by git URL, with the README's example
#   packages        cargo package --workspace
#   pip             pip install from the git URL, and then the command with its source deleted
#   FILE.whl        that wheel in a new environment, with tinygrad, Triton and PyTorch
#   FILE.deb        that package, unpacked
set -eu
root=$(realpath "$(dirname "$0")/..")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export XDG_CACHE_HOME="$work/cache" XDG_DATA_HOME="$work/data" OFFRAMP_DEVICE=cpu
export CARGO_TARGET_DIR="$work/target"
profile=

# Cargo keeps a checkout of each git source, so it gets a home of its own that shares the rest.
shared=${CARGO_HOME:-$HOME/.cargo}
export CARGO_HOME="$work/cargo"
mkdir -p "$CARGO_HOME" "$shared/registry"
for name in registry config config.toml credentials.toml; do
    [ ! -e "$shared/$name" ] || ln -s "$shared/$name" "$CARGO_HOME"
done

copy_source() {
    rm -rf "$work/source"
    git init --quiet "$work/source"
    (cd "$root" && git ls-files -z | xargs -0 cp --parents --no-dereference -t "$work/source")
    git -C "$work/source" add --all
    git -C "$work/source" -c user.name=test -c user.email= commit --quiet --message=Copy
}

expect() {
    wanted=$1
    shift
    got=$("$@")
    case $got in
    *"$wanted"*) ;;
    *) printf '`%s` should print "%s", but printed:\n%s\n' "$*" "$wanted" "$got" >&2 && exit 1 ;;
    esac
}

# Tries `run`, `cc` and `exec` of the command $1.
try_command() (
    cd "$(mktemp -d -p "$work")"
    cat >answer.cu <<'END'
__global__ void answer(int half) { printf("the answer is %d\n", 2 * half); }
int main() { answer<<<1, 1>>>(21); return cudaDeviceSynchronize(); }
END
    expect "the answer is 42" "$1" run answer.cu
    "$1" cc answer.cu -o by-cc
    expect "the answer is 42" ./by-cc
    expect "the answer is 42" "$1" exec -- sh -c 'nvcc answer.cu -o by-nvcc && ./by-nvcc'
)

for way; do
    case $way in
    --unoptimised)
        profile=--debug
        export CARGO_PROFILE_DEV_OPT_LEVEL=0 CARGO_PROFILE_DEV_DEBUG=false
        continue
        ;;
    cargo)
        copy_source
        (cd "$work" && cargo install --quiet --locked $profile --root installed \
            --git "file://$work/source" offramp-cli)
        rm -rf "$work/source" "$CARGO_HOME/git" "$CARGO_TARGET_DIR"
        try_command "$work/installed/bin/offramp"
        ;;
    crate)
        copy_source
        (
            cd "$work" && cargo new --quiet user && cd user
            cargo add --quiet offramp --git "file://$work/source"
            sed -n '/^```rust$/,/^```$/{/^```/!p}' "$root/README.md" >src/main.rs
            # The example asserts its own result.
            cargo run --quiet
        )
        ;;
    packages)
        copy_source
        (cd "$work/source" && cargo package --quiet --locked --workspace)
        ;;
    pip)
        copy_source
        python3 -m venv "$work/from-git"
        "$work/from-git/bin/pip" install --quiet "git+file://$work/source"
        rm -rf "$work/source" "$CARGO_TARGET_DIR"
        try_command "$work/from-git/bin/offramp"
        ;;
    *.whl)
        python3 -m venv "$work/python"
        "$work/python/bin/pip" install --quiet --no-deps --no-compile "$way" -r "$root/scripts/python.txt"
        cp -r "$root/tests/python" "$work/tests" && cp "$root/tests/frameworks/test_tinygrad.py" "$work/tests"
        (
            cd "$work/tests" && . "$work/python/bin/activate"
            export TRITON_HOME="$work" TORCHINDUCTOR_CACHE_DIR="$work/inductor" TORCH_EXTENSIONS_DIR="$work/extensions"
            offramp exec -- pytest --quiet --durations=5
        )
        ;;
    *.deb)
        dpkg-deb --extract "$way" "$work/deb"
        expect clang-22 dpkg-deb --field "$way" Depends
        expect 'offramp\-run' zcat "$work/deb/usr/share/man/man1/offramp.1.gz"
        expect "complete -F _offramp" bash -c \
            ". '$work/deb/usr/share/bash-completion/completions/offramp' && complete -p offramp | sed 's/ -o [a-z]*//g'"
        try_command "$work/deb/usr/bin/offramp"
        ;;
    *) echo "usage: $0 [--unoptimised] cargo|crate|packages|pip|FILE.whl|FILE.deb ..." >&2 && exit 2 ;;
    esac
    echo "$way: works"
done
