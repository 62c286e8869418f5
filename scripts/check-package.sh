#!/usr/bin/env bash
# Installs what scripts/package.sh has built, with uv, with pipx and from the archive, and runs each outside the
# checkout with no Rust on the PATH. On Linux it also runs the program on glibc 2.17.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

[[ -d $target/dist ]] || fail 'run scripts/package.sh first'
tools=$(python_tools installers uv pipx)
[[ $OSTYPE != linux* ]] || sysroot=$(conda_package "sysroot_linux-$(uname -m | sed s/x86_64/64/)=2.17")
cp -R "$target/dist" "$scratch/dist"
cd "$scratch"

PATH=/usr/bin:/bin
! command -v cargo rustc || fail 'Rust is still on the PATH'

UV_TOOL_DIR=$scratch/uv UV_TOOL_BIN_DIR=$scratch/uv-bin \
  "$tools/uv" tool install --quiet --offline --python "$tools/python" dist/*.whl
try_on_example uv uv-bin/obs

PIPX_HOME=$scratch/pipx PIPX_BIN_DIR=$scratch/pipx-bin PIPX_MAN_DIR=$scratch/pipx-man \
  "$tools/pipx" install --quiet dist/*.whl
try_on_example pipx pipx-bin/obs

archives=(dist/obs-*)
case ${archives[0]} in
  *.zip) "$tools/python" -m zipfile --extract "${archives[0]}" . ;;
  *) tar -xzf "${archives[0]}" ;;
esac
mv obs-* archive
for file in man/man1/obs{,-query}.1 bash-completion/completions/obs doc/obs/LICENSE-{MIT,APACHE,THIRD-PARTY}; do
  [[ -s archive/share/$file ]] || fail "the archive lacks share/$file"
done
try_on_example archive archive/bin/obs

if [[ $OSTYPE == linux* ]]; then
  newest=$(objdump -T archive/bin/obs | grep -Eo 'GLIBC_[0-9.]+' | sort -V | tail -n 1)
  [[ $(printf '%s\n' "$newest" GLIBC_2.17 | sort -V | tail -n 1) == GLIBC_2.17 ]] || fail "the program needs $newest"
  echo "ok: no symbol is newer than $newest"

  loaders=("$sysroot"/*/sysroot/lib64/ld-2.17.so)
  old_glibc=("${loaders[0]}" --inhibit-cache --library-path "$(dirname "${loaders[0]}")")
  libraries=$("${old_glibc[@]}" --list archive/bin/obs | grep '=>')
  ! grep -v -e "$sysroot" -e vdso <<<"$libraries" || fail 'the program needs a library that is not part of glibc'
  try_on_example glibc-2.17 "${old_glibc[@]}" archive/bin/obs
fi
