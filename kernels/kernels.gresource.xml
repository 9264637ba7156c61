<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/kernels">
    <file>types.h</file>
    <file>pair.cl</file>
    <file>accum.h</file>
    <file>accum_lanes.cl</file>
    <file>accum_sum.cl</file>
    <file>accum_blocks.cl</file>
    <file>accum_sliding.cl</file>
    <file>moments.h</file>
    <file>chunk.cl</file>
    <file>moments.cl</file>
    <file>measure.cl</file>
    <file>probes.h</file>
    <file>probe.cl</file>
    <file>resident.h</file>
    <file>resident.cl</file>
    <file>summary.h</file>
    <file>values.h</file>
    <file>values.cl</file>
    <file>tally.h</file>
    <file>tally.cl</file>
    <file>unpack.cl</file>
    <file>spectrum.h</file>
    <file>spectrum.cl</file>
  </gresource>
</gresources>
