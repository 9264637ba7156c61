#!/usr/bin/env bash
# Builds the plugin and the two commands, and sums and measures the simulator's
# records. Shows the device, the rate and the first rows, and leaves
# build/results.csv, and a picture of the last sums in build/scope.png. Then draws
# the energy spectrum of the simulator's gamma rays, in build/energy.png.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

docs/setup.sh build libcairo2-dev gstreamer1.0-plugins-good
meson compile -C build gstclrecords:shared_module gst-clrecords-check gst-clrecords-devices

export GST_PLUGIN_PATH=$PWD/build/gst${GST_PLUGIN_PATH:+:$GST_PLUGIN_PATH}
pipeline=(
  directgmasrc card=sim card-options=rate=0 length=30000 num-records=40000
  '!' clrecordaccum records=4
  '!' tee name=t
  t. '!' clanalyze '!' filesink location=build/results.csv
)
# docs/energy-spectrum.md explains this line.
spectrum=(
  directgmasrc card=sim 'card-options=signal=gammas,rate=0' sample-rate=100e6 length=4000 num-records=50000
  '!' clrecordfilter 'chain=baseline(0:750),pick(0,0),polezero(439us)@1,trapezoid(10us,3us)@1'
  '!' clanalyze 'measure=t=cfd(0.1)@0,keV=at(t+12.4us)@1/5' 'where=std[0:750]@0<5 and rise(0.1,0.9)@0<1us'
  '!' clhistogram x=keV bins=3000 range=0:3000
  '!' histogramscope logarithmic=true
  '!' pngenc '!' filesink location=build/energy.png
)
can_draw=false
if { gst-inspect-1.0 recordscope && gst-inspect-1.0 pngenc; } &>/dev/null; then
  can_draw=true
  pipeline+=(t. '!' recordscope '!' pngenc '!' filesink location=build/scope.png)
fi

# Prints the line so that it can be pasted, runs it, and keeps its messages in $log.
launch() {
  local word

  printf '\ngst-launch-1.0'
  for word in "$@"; do
    [[ $word =~ ^[[:alnum:]!=:,./-]+$ ]] || word="'$word'"
    printf ' %s' "$word"
  done
  printf '\n\n'
  if ! log=$(gst-launch-1.0 "$@" 2>&1); then
    echo "$log" >&2
    exit 1
  fi
}

printf '\nexport GST_PLUGIN_PATH=%q' "$GST_PLUGIN_PATH"
launch "${pipeline[@]}"
grep -oE 'There is no OpenCL GPU.*|^Delivered .*' <<<"$log"
echo "(On a GPU the simulator sets that rate: it computes each pulse on one core.)"
echo
head -n 6 build/results.csv
if ! $can_draw; then
  printf '\nThere are no pictures: they need cairo, gstreamer-video and pngenc.\n'
  exit 0
fi
printf '\nThe last sums are drawn in build/scope.png.\n'

launch "${spectrum[@]}"
echo "The energy spectrum is drawn in build/energy.png."
