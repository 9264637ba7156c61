#!/usr/bin/env bash
# Installs the last commit by each route into a scratch folder, deletes the source
# and the build, and runs pipelines/test_install.py on what is left. Each route is
# a full build. Run tests/run.sh first, for the packages that it installs.
#
#   tests/install.sh [ROUTE...]     of clone, tarball and package; by default all
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
work=$scratch/work
checkout=$work/checkout

# Leaves a tree in $checkout that has nothing of git.
unpack_tarball() {
  git clone -q "file://$root" "$work/origin"
  meson setup "$work/dist" "$work/origin" -Dtests=disabled
  meson dist -C "$work/dist" --no-tests
  mkdir "$checkout"
  tar -xf "$work"/dist/meson-dist/*.tar.xz -C "$checkout" --strip-components=1
  rm -rf "$work/origin" "$work/dist"
}

install_clone() {
  git clone -q "file://$root" "$checkout"
  meson setup "$checkout/build" "$checkout" -Dtests=disabled --prefix "$1"
  meson install -C "$checkout/build"
}

install_tarball() {
  unpack_tarball
  meson setup "$work/build" "$checkout" -Dtests=disabled --prefix /opt/clrecords --libdir lib
  DESTDIR=$1 meson install -C "$work/build"
}

install_package() {
  unpack_tarball
  TMPDIR=$work "$checkout/docs/package.sh"

  local package=("$checkout"/build-package/*.deb)
  apt-get install --simulate "${package[@]}"
  if command -v lintian >/dev/null; then
    lintian --fail-on error,warning --suppress-tags bogus-mail-host "${package[@]}"
  fi
  dpkg-deb --extract "${package[@]}" "$1"

  # The pages link to each other by their places in the tree.
  local manual=$1/usr/share/doc/gstreamer1.0-clrecords
  cmp "$checkout/README.md" "$manual/README.md"
  diff -r -x debian -x '*.sh' "$checkout/docs" "$manual/docs"
}

(($# > 0)) || set -- clone tarball package
for route; do
  if ! declare -F "install_$route" >/dev/null; then
    echo "There is no route '$route': choose from clone, tarball and package" >&2
    exit 1
  fi
done

for route; do
  printf '\n== %s\n' "$route"
  mkdir "$work"
  "install_$route" "$scratch/$route"
  rm -rf "$work"

  CLRECORDS_INSTALLED=$scratch/$route CLRECORDS_BUILD=$work \
    /usr/bin/python3 -B -m pytest -q -p no:cacheprovider "$root/tests/pipelines/test_install.py"
done
