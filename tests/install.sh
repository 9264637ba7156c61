#!/usr/bin/env bash
# Installs the last commit by each route into a scratch folder, deletes the source
# and the build, and runs pipelines/test_install.py on what is left. Each route is
# a full build. Run tests/run.sh first, for the packages that it installs.
# The route pip also needs python3-pip.
#
#   tests/install.sh [ROUTE...]     of clone, tarball, package and pip; by default all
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
  meson setup "$checkout/build" "$checkout" -Dtests=disabled --prefix "$1" "${@:2}"
  meson install -C "$checkout/build"
}

# The plugin comes from Meson, and the Python package from a git URL.
install_pip() {
  install_clone "$1" -Dpython=disabled
  /usr/bin/python3 -m pip install --no-index --no-build-isolation --no-deps --no-compile \
    --target "$1/python" "git+file://$checkout#subdirectory=gst/python"
  # It notes the URL.
  rm "$1"/python/*.dist-info/direct_url.json
}

install_tarball() {
  unpack_tarball
  meson setup "$work/build" "$checkout" -Dtests=disabled --prefix /opt/clrecords --libdir lib
  DESTDIR=$1 meson install -C "$work/build"
}

install_package() {
  unpack_tarball
  TMPDIR=$work "$checkout/docs/package.sh"

  local package packages=("$checkout"/build-package/*.deb)
  apt-get install --simulate "${packages[@]}"
  if command -v lintian >/dev/null; then
    lintian --fail-on error,warning --suppress-tags bogus-mail-host "${packages[@]}"
  fi
  for package in "${packages[@]}"; do
    dpkg-deb --extract "$package" "$1"
  done

  # The pages link to each other by their places in the tree.
  local manual=$1/usr/share/doc/gstreamer1.0-clrecords
  cmp "$checkout/README.md" "$manual/README.md"
  diff -r -x debian -x windows -x '*.sh' "$checkout/docs" "$manual/docs"
}

(($# > 0)) || set -- clone tarball package pip
for route; do
  if ! declare -F "install_$route" >/dev/null; then
    echo "There is no route '$route': choose from clone, tarball, package and pip" >&2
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
