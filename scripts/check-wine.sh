#!/usr/bin/env bash
# Builds the tests for Windows with MinGW, and runs them under Wine. Arguments go to `cargo test`.
# docs/reference/platforms.md lists those that fail there.
#
#   scripts/check-wine.sh [--test cli FILTER]
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"
cd "$root"

triple=x86_64-pc-windows-gnu
folder=$target/tmp/wine
debian_tool wine wine wine64
debian_tool x86_64-w64-mingw32-gcc gcc-mingw-w64-x86-64-win32

# build_standard_library SYSROOT compiles it from the sources of this very compiler.
build_standard_library() {
  local library libraries=$1/lib/rustlib/$triple/lib
  library=$(conda_package "rust-src=$(rustc --version | cut -d' ' -f2)")/lib/rustlib/src/rust/library
  # The standard library uses unstable features, which this lets a stable compiler take.
  local -x RUSTC_BOOTSTRAP=1 RUSTFLAGS=-Zforce-unstable-if-unmarked __CARGO_DEFAULT_LIB_METADATA=sysroot
  CARGO_PROFILE_RELEASE_OPT_LEVEL=1 cargo build --locked --release --manifest-path "$library/sysroot/Cargo.toml" \
    --features backtrace,panic-unwind --target "$triple" --target-dir "$folder/std"
  mkdir -p "$scratch/lib" "$(dirname "$libraries")"
  cp "$folder/std/$triple"/release/deps/*.{rlib,rmeta} "$scratch/lib"
  for object in rsbegin rsend; do
    rustc --target "$triple" --emit obj -o "$scratch/lib/$object.o" "$library/rtstartup/$object.rs"
  done
  mv "$scratch/lib" "$libraries"
}

# Without `rustup target add x86_64-pc-windows-gnu`, the standard library is built here.
if [[ ! -d $(rustc --print target-libdir --target "$triple") ]]; then
  sysroot=$folder/sysroot-$(rustc --version | cut -d' ' -f2)
  [[ -d $sysroot/lib/rustlib/$triple/lib ]] || build_standard_library "$sysroot"
  export CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUSTFLAGS="--sysroot $sysroot"
fi

export WINEPREFIX=$folder/prefix WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe='
system=$WINEPREFIX/drive_c/windows/system32
[[ -d $system ]] || wine wineboot --init

# Rust takes its random numbers from a library that Wine 8 lacks. An older function of Windows gives the same.
if [[ ! -e $system/bcryptprimitives.dll ]]; then
  x86_64-w64-mingw32-gcc -shared -x c - -o "$system/bcryptprimitives.dll" -ladvapi32 <<'END'
#include <windows.h>
#include <ntsecapi.h>
__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE bytes, SIZE_T length) { return RtlGenRandom(bytes, length); }
END
fi

CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUNNER=wine \
  cargo test --locked --no-fail-fast --target "$triple" --target-dir "$folder/build" "$@"
