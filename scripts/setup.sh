#!/bin/sh
# Installs what is missing on Debian 12, and elsewhere says what to install.
# Prints nothing if all is there.
#
#   build       clang and LLVM 22, libclang and isl
#   test        those, OpenMP, g++, CMake, Meson, ccache, gdb, valgrind, Open MPI, MPICH, lld,
#               HIP's headers, Thrust and CUB, .cccl with CCCL 2.8, and .venv with scripts/requirements.txt
#   frameworks  those of `build`, OpenMP, and .venv-frameworks with the packages in scripts/frameworks.txt
#   wheel       those of `build`, OpenMP, and .venv
#   python      those of `build`, OpenMP, and .venv-python with the packages in scripts/python.txt
#   bench       those of `build`, OpenMP, OpenCL and PoCL
#   intel       those of `build`, OpenMP, and .venv-intel with Intel's OpenCL runtime
#   libraries   those of `build`, OpenMP, OpenBLAS and FFTW
set -eu
cd "$(dirname "$0")/.."

fail() {
    printf 'setup: %s\n' "$@" >&2
    exit 1
}

has() { command -v "$1"; }

has_clang() {
    for name in ${OFFRAMP_CLANG:+"$OFFRAMP_CLANG"} clang++-22 clang++; do
        "$name" --version | grep 'clang version 22\.' && return
    done
    return 1
}

has_python() { python3 -c 'import sys; sys.exit(sys.version_info < (3, 10))'; }

# Debian's Python has `venv` but leaves out what that needs.
has_venv() { python3 -c 'import ensurepip, venv'; }

has_python_headers() { test -e "$(python3 -c 'import sysconfig; print(sysconfig.get_path("include"))')/Python.h"; }

has_open_mpi() {
    mpirun --version | grep -E 'Open MPI|OpenRTE' && echo '#include <mpi.h>' | mpicc -E -x c -
}

# Debian ranks it below Open MPI, so `mpicc` and `mpirun` stay that one's.
has_mpich() { has mpirun.mpich && echo '#include <mpi.h>' | mpicc.mpich -E -x c -; }

has_library() { PATH="$PATH:/sbin" ldconfig -p | grep -F "$1"; }

has_hip_headers() {
    echo '#include <hip/hip_runtime_api.h>' | g++ -D__HIP_PLATFORM_AMD__ -E -x c++ -
}

has_libclang() {
    has_library libclang-22.so || has_library libclang.so.22 ||
        ls "$("${OFFRAMP_CLANG:-clang++}" -print-resource-dir)"/../../libclang.so*
}

links_with() {
    printf '#include <%s>\nint main() {}\n' "$1" | "${CXX:-clang++-22}" -x c++ - "$2" -o /dev/null
}

packages=
wanted=

# need DESCRIPTION DEBIAN_PACKAGES CHECK...
need() {
    description=$1 names=$2
    shift 2
    if ! "$@" >/dev/null 2>&1; then
        packages="$packages $names"
        wanted="$wanted
  $description (on Debian: $names)"
    fi
}

install_packages() {
    [ -n "$packages" ] || return 0
    grep -qs '^12\.' /etc/debian_version || fail "please install:$wanted"
    sudo=
    if [ "$(id -u)" != 0 ]; then
        has sudo >/dev/null || fail "please run as root: apt-get install$packages"
        sudo=sudo
    fi
    echo "setup: installing$packages"
    # A broken third-party source fails the update, but need not stop us.
    $sudo apt-get update -qq || true
    # The list is split into words on purpose.
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
        -o DPkg::Lock::Timeout=120 $packages ||
        fail "could not install$packages; LLVM 22 comes from the bookworm-security source"
}

# make_venv FOLDER LIST [PIP_OPTION]
make_venv() {
    # The copy is made last, so it marks a complete install. A moved folder's scripts do not start.
    if cmp -s "$2" "$1/requirements.txt" && "$1/bin/pip" --version >/dev/null 2>&1; then
        return
    fi
    need "Python's venv module" python3-venv has_venv
    install_packages
    echo "setup: installing $2 in $1"
    python3 -m venv --clear "$1"
    "$1/bin/python" -m pip install --quiet --disable-pip-version-check ${3:-} -r "$2"
    cp "$2" "$1/requirements.txt"
}

find_pocl() {
    pocl=${POCL:-$HOME/pocl}
    vendors=${OCL_ICD_VENDORS:-$pocl/etc/OpenCL/vendors}
    [ ! -e "$vendors" ] || return 0
    if [ "$vendors" != "$pocl/etc/OpenCL/vendors" ]; then
        fail "OCL_ICD_VENDORS names $vendors, which does not exist"
    elif [ -e "$pocl" ]; then
        fail "$pocl does not hold PoCL; name another folder with POCL=DIR"
    elif ! has micromamba >/dev/null; then
        fail "PoCL 7.1 is missing. Install micromamba, and this will fetch it into $pocl;" \
            "or install it yourself, and set OCL_ICD_VENDORS to its etc/OpenCL/vendors folder."
    fi
    echo "setup: installing PoCL 7.1 in $pocl"
    micromamba create --quiet --yes --prefix "$pocl" --channel conda-forge pocl=7.1
}

find_cccl() {
    [ ! -e .cccl/include/cub/cub.cuh ] || return 0
    has micromamba >/dev/null ||
        fail "CCCL 2.8 is missing. Install micromamba, and this will fetch it into .cccl;" \
            "or put its thrust, cub, cuda and nv folders in .cccl/include."
    echo "setup: installing CCCL 2.8 in .cccl"
    micromamba create --quiet --yes --no-deps --prefix "$PWD/.cccl" --channel conda-forge cccl=2.8
}

purpose=${1:-}
case $purpose in
build | test | frameworks | wheel | python | bench | intel | libraries) ;;
*) fail "usage: $0 build|test|frameworks|wheel|python|bench|intel|libraries" ;;
esac

has cargo >/dev/null || fail "please install Rust 1.95 or later, from https://rustup.rs"
need "a C compiler for Rust to link with" "gcc libc6-dev" has cc
need "clang 22" clang-22 has_clang
[ -n "${OFFRAMP_LLVM:-}" ] || need "LLVM 22's library" libllvm22 has_library libLLVM.so.22
need "libclang 22, which --auto loads" libclang1-22 has_libclang
need "isl 0.23 or later, which --auto loads" libisl23 has_library libisl.so
if [ "$purpose" != build ]; then
    need "Python 3.10 or later" python3 has_python
    need "OpenMP for clang 22" libomp-22-dev links_with omp.h -fopenmp
fi
if [ "$purpose" = test ]; then
    need "GCC's C++ compiler" g++ has g++
    need "Python's headers" python3-dev has_python_headers
    need "Make" make has make
    need "CMake" cmake has cmake
    need "Meson" meson has meson
    need "Ninja" ninja-build has ninja
    need "valgrind" valgrind has valgrind
    need "ccache" ccache has ccache
    need "gdb" gdb has gdb
    need "lld 22" lld-22 has ld.lld-22
    need "LLVM 22's tools" llvm-22 has llvm-objdump-22
    need "clang 22's linker for CUDA" clang-tools-22 has clang-linker-wrapper-22
    need "HIP's headers" libamdhip64-dev has_hip_headers
    need "Debian's Thrust and CUB" "libthrust-dev libcub-dev libcu++-dev" test -e /usr/include/cub/cub.cuh
    need "Open MPI" "openmpi-bin libopenmpi-dev" has_open_mpi
    need "MPICH, as mpicc.mpich, mpicxx.mpich and mpirun.mpich" "mpich libmpich-dev" has_mpich
elif [ "$purpose" = frameworks ]; then
    need "the X11 library, which Taichi loads" libx11-6 has_library libX11.so.6
elif [ "$purpose" = bench ]; then
    need "OpenCL's headers and loader" "opencl-headers ocl-icd-opencl-dev" links_with CL/cl.h -lOpenCL
elif [ "$purpose" = libraries ]; then
    need "OpenBLAS" libopenblas-dev links_with cblas.h -lopenblas
    need "FFTW" libfftw3-dev links_with fftw3.h -lfftw3f_threads
fi
install_packages
packages= wanted=

case $purpose in
test) make_venv .venv scripts/requirements.txt && find_cccl ;;
frameworks) make_venv .venv-frameworks scripts/frameworks.txt ;;
wheel) make_venv .venv scripts/requirements.txt ;;
python) make_venv .venv-python scripts/python.txt --no-deps ;;
bench) find_pocl ;;
intel) make_venv .venv-intel scripts/intel.txt ;;
esac
