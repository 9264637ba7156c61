#!/usr/bin/env bash
# Builds the plugin and runs the main job on the simulated card. Shows the
# device, the rate and the first rows, and leaves build/results.csv.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

docs/setup.sh build
meson compile -C build gstclrecords:shared_module

export GST_PLUGIN_PATH=$PWD/build/gst${GST_PLUGIN_PATH:+:$GST_PLUGIN_PATH}
pipeline=(
  directgmasrc card=sim card-options=rate=0 length=30000 num-records=40000
  '!' clrecordaccum records=4
  '!' clanalyze
  '!' filesink location=build/results.csv
)

printf '\nexport GST_PLUGIN_PATH=%q\ngst-launch-1.0 -e %s\n\n' "$GST_PLUGIN_PATH" "${pipeline[*]}"
if ! log=$(gst-launch-1.0 -e "${pipeline[@]}" 2>&1); then
  echo "$log" >&2
  exit 1
fi
grep -oE 'There is no OpenCL GPU.*|^Delivered .*' <<<"$log"
echo "(On a GPU the simulator sets that rate: it computes each pulse on one core.)"
echo
head -n 6 build/results.csv
