#!/usr/bin/env bash
# Cross-builds the libraries that the Windows build needs into FOLDER/prefix,
# and writes FOLDER/cross.ini for Meson. docs/windows.sh runs this.
#
#   docs/windows/libraries.sh FOLDER
#
# The sources are Debian's, from the machine's own apt sources. A library is
# built again only when its function below changes. Its output is in FOLDER/logs.
set -euo pipefail

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
work=$(realpath "${1:?usage: docs/windows/libraries.sh FOLDER}")
prefix=$work/prefix
host=x86_64-w64-mingw32
jobs=${JOBS:-$(nproc)}
cache=$(command -v ccache || true)

export PKG_CONFIG_LIBDIR=$prefix/lib/pkgconfig PKG_CONFIG_PATH=
export WINEPREFIX=$work/wine WINEDEBUG=-all WINEPATH=$prefix/bin
mkdir -p "$work"/{built,downloads,logs,sources} "$prefix"/{bin,include,licenses} \
  "$prefix"/lib/{gstreamer-1.0,pkgconfig}

# Getting sources. apt keeps its lists of source packages in our folder, so the
# machine's settings stay as they are.

apt_options=(-o Dir::Etc::SourceList=/dev/null -o "Dir::Etc::SourceParts=$work/apt/sources"
  -o "Dir::State::Lists=$work/apt/lists" -o "Dir::Cache=$work/apt/cache")

list_source_packages() {
  local list parts file

  mkdir -p "$work"/apt/{sources,lists/partial,cache}
  eval "$(apt-config shell list Dir::Etc::SourceList/f parts Dir::Etc::SourceParts/d)"
  for file in "$list" "$parts"/*.{list,sources}; do
    [[ ! -f $file ]] ||
      sed -E '/^\s*deb-src\s/d; s/^\s*deb\s/deb-src /; s/^Types:.*/Types: deb-src/' "$file" \
        >"$work/apt/sources/${file##*/}"
  done
  apt-get "${apt_options[@]}" update || echo "Going on with the lists that there are"
}

download() {
  (cd "$work/downloads" && apt-get "${apt_options[@]}" source --only-source --download-only "$@")
}

# Unpacks a source package into sources/PACKAGE. A mirror can lack files that it
# lists, so this takes the newest complete version, or else the authors' archive
# without Debian's patches.
fetch() {
  local package=$1 tree=$work/sources/$1 version

  [[ $work/apt/listed -nt $work/cross.ini ]] || list_source_packages
  touch "$work/apt/listed"
  rm -rf "$tree"
  for version in $(apt-cache "${apt_options[@]}" showsrc --only-source "$package" |
    sed -n 's/^Version: //p' | sort -urV); do
    if download "$package=$version"; then
      dpkg-source --no-copy -x "$work/downloads/${package}_${version#*:}.dsc" "$tree"
      echo "Debian's source package $package $version" >"$tree/ORIGIN"
      return
    fi
  done
  download --tar-only "$package" || return 1
  version=${version#*:}
  mkdir "$tree"
  tar -xf "$work/downloads/${package}_${version%-*}".orig.tar.?z -C "$tree" --strip-components=1
  echo "The authors' archive in Debian's source package $package $version" >"$tree/ORIGIN"
}

# The build systems.

write_cross_file() {
  cat >"$work/cross.ini" <<END
[binaries]
c = [${cache:+"'$cache', "}'$host-gcc']
cpp = [${cache:+"'$cache', "}'$host-g++']
ar = '$host-ar'
strip = '$host-strip'
windres = '$host-windres'
pkgconfig = 'pkg-config'
exe_wrapper = 'wine'

[properties]
pkg_config_libdir = '$PKG_CONFIG_LIBDIR'

[built-in options]
c_args = ['-isystem$prefix/include']
c_link_args = ['-L$prefix/lib']
cpp_args = c_args
cpp_link_args = c_link_args

[host_machine]
system = 'windows'
cpu_family = 'x86_64'
cpu = 'x86_64'
endian = 'little'
END
}

configure_autotools() {
  ./configure --host=$host --prefix="$prefix" --disable-dependency-tracking \
    CC="${cache:+$cache }$host-gcc" CFLAGS=-O1 "$@"
}

configure_meson() {
  meson setup _build --cross-file "$work/cross.ini" --prefix "$prefix" --libdir lib \
    --buildtype plain --wrap-mode nodownload -Doptimization=1 -Dauto_features=disabled "$@"
}

install_meson() {
  configure_meson "$@"
  ninja -C _build -j"$jobs" install
}

# HDF5's checks expect to run in the build folder.
install_cmake() {
  mkdir _build
  env -C _build cmake .. -G Ninja -DCMAKE_SYSTEM_NAME=Windows -DCMAKE_SYSTEM_PROCESSOR=AMD64 \
    -DCMAKE_C_COMPILER=$host-gcc -DCMAKE_C_COMPILER_LAUNCHER="$cache" \
    -DCMAKE_RC_COMPILER=$host-windres -DCMAKE_CROSSCOMPILING_EMULATOR=wine \
    -DCMAKE_FIND_ROOT_PATH="$prefix;/usr/$host" -DCMAKE_FIND_ROOT_PATH_MODE_INCLUDE=ONLY \
    -DCMAKE_FIND_ROOT_PATH_MODE_LIBRARY=ONLY -DCMAKE_INSTALL_PREFIX="$prefix" \
    -DCMAKE_BUILD_TYPE=Release -DCMAKE_C_FLAGS_RELEASE="-O1 -DNDEBUG" "$@"
  ninja -C _build -j"$jobs" install
}

# Builds only these plugins of a set, and none of its libraries.
install_plugins() {
  ninja -C _build -j"$jobs" "$@"
  (cd _build && cp "$@" "$prefix/lib/gstreamer-1.0")
}

# describe NAME VERSION LIBS [CFLAGS]
describe() {
  printf 'Name: %s\nDescription: %s\nVersion: %s\nLibs: %s\nCflags: %s\n' \
    "$1" "$1" "$2" "-L$prefix/lib $3" "-I$prefix/include ${4:-}" >"$PKG_CONFIG_LIBDIR/$1.pc"
}

# What needs no source package.

install_runtime() {
  local package

  cp "/usr/$host/lib/zlib1.dll" "$($host-gcc -print-file-name=libgcc_s_seh-1.dll)" "$prefix/bin"
  describe zlib "$(sed -n 's/^#define ZLIB_VERSION "\(.*\)"/\1/p' /usr/$host/include/zlib.h)" -lz
  for package in libz-mingw-w64 gcc-mingw-w64-base mingw-w64-common; do
    cp "/usr/share/doc/$package/copyright" "$prefix/licenses/$package.txt"
  done

  cp "$here/libintl.h" "$prefix/include"
  $host-gcc -O1 -c "$here/libintl.c" -o "$work/sources/libintl.o"
  $host-ar rcs "$prefix/lib/libintl.a" "$work/sources/libintl.o"
}

# The GPU's driver brings OpenCL.dll. Our import library for it has only the
# functions of OpenCL 1.2, so a call of a later one does not link.
install_opencl() {
  cp -RL /usr/include/CL "$prefix/include"
  {
    echo EXPORTS
    $host-gcc -E -DCL_TARGET_OPENCL_VERSION=120 -I"$prefix/include" "$prefix/include/CL/cl.h" |
      grep -oE '\bcl[A-Z]\w+' | sort -u
  } >"$work/sources/OpenCL.def"
  $host-dlltool -d "$work/sources/OpenCL.def" -D OpenCL.dll -l "$prefix/lib/libOpenCL.dll.a"
  describe OpenCL 1.2 -lOpenCL
  cp /usr/share/doc/opencl-c-headers/copyright "$prefix/licenses/opencl-c-headers.txt"
}

install_vkfft() {
  cp -RL /usr/include/vkFFT* "$prefix/include"
  cp /usr/share/doc/libvkfft-dev/copyright "$prefix/licenses/vkfft.txt"
}

# A function for each source package, which runs in its tree.

build_libffi() {
  configure_autotools --disable-shared --disable-docs --disable-multi-os-directory
  make -j"$jobs" install
}

build_pcre2() {
  configure_autotools --disable-static
  make -j"$jobs" install-libLTLIBRARIES install-nodist_includeHEADERS install-pkgconfigDATA
}

build_glib2.0() {
  install_meson -Dtests=false -Dnls=disabled -Dxattr=false -Dglib_debug=disabled
}

# In 1.22.0, gst-launch-1.0 reads its arguments in the system's code page. It then
# refuses some letters in a file's name, and replaces others with similar ones.
build_gstreamer1.0() {
  local arguments='argv = g_win32_get_command_line (); argc = g_strv_length (argv);'

  sed -i "s/^  return real_main (argc, argv);/  $arguments\n&/" tools/gst-launch.c
  echo "gst-launch-1.0 is changed to take its arguments from g_win32_get_command_line()" >>ORIGIN
  install_meson -Dtools=enabled -Dcheck=enabled -Ddoc=disabled
}

build_gst-plugins-base1.0() {
  install_meson -D{app,tcp,videoconvertscale}=enabled -Ddoc=disabled
}

build_libpng1.6() {
  install_cmake -DPNG_STATIC=OFF -DPNG_TESTS=OFF -DPNG_EXECUTABLES=OFF
}

build_gst-plugins-good1.0() {
  configure_meson -D{autodetect,debugutils,imagefreeze,multifile,png}=enabled -Ddoc=disabled
  install_plugins gst/autodetect/libgstautodetect.dll gst/debugutils/libgstdebug.dll \
    gst/imagefreeze/libgstimagefreeze.dll gst/multifile/libgstmultifile.dll ext/libpng/libgstpng.dll
}

build_gst-plugins-bad1.0() {
  configure_meson -D{d3dvideosink,gdp}=enabled -Ddoc=disabled
  install_plugins sys/d3dvideosink/libgstd3d.dll gst/gdp/libgstgdp.dll
}

build_json-glib() {
  install_meson -Dtests=false
}

build_pixman() {
  configure_meson -Ddefault_library=static
  ninja -C _build -j"$jobs" pixman/libpixman-1.a
  cp _build/pixman/libpixman-1.a "$prefix/lib"
  install -D -m 644 -t "$prefix/include/pixman-1" pixman/pixman.h _build/pixman/pixman-version.h
  cp _build/meson-private/pixman-1.pc "$PKG_CONFIG_LIBDIR"
}

# It draws text with Windows' own fonts. With _FORTIFY_SOURCE, which it turns on
# itself, it would need another DLL. Debian adds a second list of exported symbols,
# and libtool takes only one. Like pixman, it becomes a static library.
build_cairo() {
  GTKDOCIZE=true autoreconf --force --install
  configure_autotools --disable-{static,png,svg,pdf,ps,script,interpreter,gobject,pthread} \
    --disable-{ft,fc,xlib,xcb,trace} CFLAGS="-O1 -Wp,-U_FORTIFY_SOURCE"
  make -C src -j"$jobs" install export_symbols=
  describe cairo "$(pkg-config --modversion cairo)" "-lcairo -lpixman-1 -lgdi32 -lmsimg32" \
    "-I$prefix/include/cairo -DCAIRO_WIN32_STATIC_BUILD"
}

# Version 1.10.8 includes a header that MinGW lacks, and does not use it.
build_hdf5() {
  sed -i '/<sys\/wait.h>/d' src/H5private.h
  install_cmake -DONLY_SHARED_LIBS=ON -DBUILD_TESTING=OFF -DHDF5_ENABLE_Z_LIB_SUPPORT=ON \
    -DHDF5_BUILD_{CPP_LIB,EXAMPLES,HL_LIB,TOOLS,UTILS}=OFF -DHDF5_DISABLE_COMPILER_WARNINGS=ON
  describe hdf5 "$(sed -n 's/^#define H5_PACKAGE_VERSION "\(.*\)"/\1/p' _build/src/H5pubconf.h)" \
    -lhdf5 -DH5_BUILT_AS_DYNAMIC_LIB
}

fetch_and_build() {
  local file

  set -e
  fetch "$1"
  cd "$work/sources/$1"
  "build_$1"
  for file in ORIGIN COPYING COPYING-* LICENSE debian/copyright; do
    [[ ! -f $file ]] || cat "$file" - <<<""
  done >"$prefix/licenses/$1.txt"
}

# build PACKAGE [WHAT]: with WHAT, a failure leaves only that out of the build.
build() {
  local recipe log=$work/logs/$1.log

  recipe=$(declare -f "build_$1")
  [[ $recipe != "$(cat "$work/built/$1" 2>/dev/null)" ]] || return 0

  echo "Building $1"
  # Within a condition, bash would carry on after a failed command.
  fetch_and_build "$1" &>"$log" </dev/null &
  if wait $!; then
    echo "$recipe" >"$work/built/$1"
  elif (($# > 1)); then
    echo "Going on without $2: see $log" >&2
  else
    tail -n 20 "$log" >&2
    echo "Could not build $1: see $log" >&2
    exit 1
  fi
}

write_cross_file
if [[ ! -f $work/built/headers ]]; then
  install_runtime
  install_opencl
  [[ ! -f /usr/include/vkFFT.h ]] || install_vkfft
  touch "$work/built/headers"
fi

build libffi
build pcre2
build glib2.0
build gstreamer1.0
build gst-plugins-base1.0
build hdf5 "hdf5sink and hdf5src"
build pixman "the scopes"
build cairo "the scopes"
build libpng1.6
build gst-plugins-good1.0
build gst-plugins-bad1.0
build json-glib "Teledyne's ADQ3 series"
