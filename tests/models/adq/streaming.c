/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The set-up and the triggered streaming of an ADQ7 or an ADQ14. These
 * functions return 1 for success. */

#include "standin.h"

#include <math.h>
#include <string.h>

#define BOTH (FAMILY_ADQ7 | FAMILY_ADQ14)
#define CHUNK 1024
#define MIN_LENGTH 64
#define MAX_DMA_MEMORY (16 << 20)
#define MAX_PRETRIGGER 16384

/* For a setting, which a digitizer that runs does not take. */
#define ENTER_SETTING(families, format, ...) \
  ENTER (families, 0); \
  require (!unit.running, "a setting is changed during a run"); \
  write_log ("%s " format, __func__ + strlen ("ADQ_"), __VA_ARGS__)

typedef struct {
  guint8 status, user_id, channel, data_format;
  guint32 serial_number, record_number;
  gint32 sample_period;
  guint64 timestamp;
  gint64 record_start;
  guint32 record_length;
  guint16 general_purpose[2];
} Header;

G_STATIC_ASSERT (sizeof (Header) == 40);

static struct {
  gfloat ranges[MAX_CHANNELS];
  gint biases[MAX_CHANNELS];
  guint skip, trigger_mode, length, mask, buffer_size;
  gboolean enabled, headerless;

  /* The samples of all channels form one stream, in pieces of at most a chunk.
   * This is the place that the user has come to. */
  guint record, position, input;
  guint flushed; /* records */

  gboolean to_bus;
  guint64 data[2], markers[2];
  guint line_records, buffer_records;
  guint64 place; /* in records since the start, including the skipped ones */
} state;

void
streaming_reset (void)
{
  memset (&state, 0, sizeof state);
  state.skip = 1;
  for (guint i = 0; i < MAX_CHANNELS; i++) {
    state.ranges[i] = unit.model->family == FAMILY_ADQ7 ? 1000 : 500;
    state.biases[i] = 64; /* left by another program */
  }
}

static gboolean
is_channel (guint channel)
{
  return channel >= 1 && channel <= unit.model->channels;
}

static gboolean
has_variable_gain (void)
{
  return unit.model->family == FAMILY_ADQ14 && !IS_SET ("fixed-range");
}

/* The clock and the inputs. */

EXPORT (unsigned, ADQ_GetNofChannels, UNIT)
{
  ENTER (~0, 0);
  return unit.model->channels;
}

EXPORT (int, ADQ_SetClockSource, UNIT, int source)
{
  ENTER_SETTING (BOTH, "%d", source);
  return source >= 0 && source <= 2;
}

/* Below 8 there are only powers of two. */
EXPORT (unsigned, ADQ_SetSampleSkip, UNIT, unsigned skip)
{
  ENTER_SETTING (BOTH, "%u", skip);
  if (skip < 1 || skip > 65536)
    return 0;
  state.skip = skip < 8 ? 1U << (g_bit_storage (skip) - 1) : skip;
  return 1;
}

EXPORT (int, ADQ_GetSampleRate, UNIT, int with_skip, double *rate)
{
  ENTER (BOTH, 0);
  *rate = unit.model->rate / (with_skip ? state.skip : 1);
  return 1;
}

EXPORT (int, ADQ_SetTestPatternMode, UNIT, int mode)
{
  ENTER_SETTING (BOTH, "%d", mode);
  return 1;
}

EXPORT (unsigned, ADQ_HasAdjustableInputRange, UNIT)
{
  ENTER (BOTH, 0);
  return has_variable_gain ();
}

/* The ranges are calibrated, and so not quite their nominal values. */
EXPORT (unsigned, ADQ_SetInputRange, UNIT, unsigned channel, float range,
    float *result)
{
  ENTER_SETTING (BOTH, "%u %g", channel, range);
  if (!is_channel (channel) || !has_variable_gain ())
    return 0;
  *result = state.ranges[channel - 1] =
      (range <= 500 ? 500.F : (range <= 2000 ? 2000.F : 5000.F)) + 8;
  return 1;
}

EXPORT (unsigned, ADQ_GetInputRange, UNIT, unsigned channel, float *range)
{
  ENTER (BOTH, 0);
  if (!is_channel (channel) ||
      (!has_variable_gain () && IS_SET ("hidden-range")))
    return 0;
  *range = state.ranges[channel - 1];
  return 1;
}

EXPORT (unsigned, ADQ_HasAdjustableBias, UNIT)
{
  ENTER (BOTH, 0);
  return 1;
}

EXPORT (unsigned, ADQ_SetAdjustableBias, UNIT, unsigned channel, int codes)
{
  ENTER_SETTING (BOTH, "%u %d", channel, codes);
  if (!is_channel (channel) || codes < -32768 || codes > 32767)
    return 0;
  state.biases[channel - 1] = codes / 4 * 4;
  return 1;
}

EXPORT (unsigned, ADQ_GetAdjustableBias, UNIT, unsigned channel, int *codes)
{
  ENTER (BOTH, 0);
  if (is_channel (channel))
    *codes = state.biases[channel - 1];
  return is_channel (channel);
}

/* The trigger. */

EXPORT (int, ADQ_SetTriggerMode, UNIT, int mode)
{
  ENTER_SETTING (BOTH, "%d", mode);
  state.trigger_mode = mode >= 1 && mode <= 4 ? mode : 0;
  return state.trigger_mode != 0;
}

EXPORT (unsigned, ADQ_SetTriggerEdge, UNIT, unsigned trigger, unsigned edge)
{
  ENTER_SETTING (BOTH, "%u %u", trigger, edge);
  return (trigger == 2 || trigger == 3) && edge <= 1;
}

EXPORT (int, ADQ_SetLvlTrigLevel, UNIT, int level)
{
  ENTER_SETTING (BOTH, "%d", level);
  return level >= -32768 && level <= 32767;
}

EXPORT (int, ADQ_SetLvlTrigChannel, UNIT, int mask)
{
  ENTER_SETTING (BOTH, "%d", mask);
  return mask > 0 && mask >> unit.model->channels == 0;
}

EXPORT (unsigned, ADQ_SetInternalTriggerPeriod, UNIT, unsigned samples)
{
  ENTER_SETTING (BOTH, "%u", samples);
  return samples >= 4;
}

EXPORT (unsigned, ADQ_SetExtTrigThreshold, UNIT, unsigned input, double volts)
{
  ENTER_SETTING (FAMILY_ADQ14, "%u %g", input, volts);
  return input == 1 && fabs (volts) <= 3.3;
}

EXPORT (unsigned, ADQ_SetTriggerThresholdVoltage, UNIT, unsigned trigger,
    double volts)
{
  ENTER_SETTING (FAMILY_ADQ7, "%u %g", trigger, volts);
  return trigger == 2 && fabs (volts) <= 3.3;
}

/* Setting up the stream. */

EXPORT (unsigned, ADQ_TriggeredStreamingSetup, UNIT, unsigned records,
    unsigned samples, unsigned pretrigger, unsigned delay, unsigned char mask)
{
  ENTER_SETTING (BOTH, "%u %u %u %u", samples, pretrigger, delay, mask);
  const guint step = IS_SET ("short-records") ? 128 : unit.model->length_step;

  require (records >> 31 == 1, "the stand-in only has endless runs");
  require (pretrigger % unit.model->length_step == 0 &&
          delay % unit.model->length_step == 0,
      "the offset is rounded, and nothing tells");
  if (samples < MIN_LENGTH || mask == 0 || mask >> unit.model->channels ||
      pretrigger > MIN (samples, MAX_PRETRIGGER) || (pretrigger && delay))
    return 0;
  state.length = samples / step * step;
  state.mask = mask;
  return 1;
}

EXPORT (int, ADQ_SetStreamStatus, UNIT, int status)
{
  ENTER_SETTING (BOTH, "%d", status);
  state.enabled = status == 1;
  return 1;
}

EXPORT (int, ADQ_SetStreamConfig, UNIT, unsigned option, unsigned value)
{
  ENTER_SETTING (BOTH, "%u %u", option, value);
  require (option != 2 || !value, "the stand-in has no raw mode");
  if (option == 5)
    state.headerless = value != 0;
  return option >= 1 && option <= 5;
}

EXPORT (int, ADQ_SetTransferBuffers, UNIT, unsigned count, unsigned size)
{
  ENTER_SETTING (BOTH, "%u %u", count, size);
  if (count < 2 || size == 0 || size % CHUNK != 0 ||
      (guint64) count * size > MAX_DMA_MEMORY)
    return 0;
  state.buffer_size = size;
  state.to_bus = FALSE;
  return 1;
}

/* Each list has a buffer's data, marker and validity, and then the other's. */
EXPORT (unsigned, ADQ_SetupDMAP2p2D, UNIT, const guint64 *addresses,
    const guint64 *sizes, unsigned samples, unsigned line_records,
    unsigned lines, unsigned channels, unsigned destination, void *options)
{
  ENTER_SETTING (FAMILY_ADQ7, "%u %u %u %u %u", samples, line_records, lines,
      channels, destination);
  const gchar *markers = get_setting ("markers");

  require (channels == 1 && state.mask == 1,
      "the layout of other channels than the first alone is not public");
  require (samples == state.length, "the records have another length");
  if (unit.model->channels != 2 || destination != 1 || options)
    return 0;

  for (gsize i = 0; i < 2; i++) {
    const guint64 marker = addresses[3 * i + 1];

    require (sizes[3 * i + 2] == 0, "the stand-in has no validity buffers");
    if (sizes[3 * i] != (guint64) 2 * samples * line_records * lines ||
        sizes[3 * i] % CHUNK != 0 || sizes[3 * i + 1] != 4 ||
        (g_strcmp0 (markers, "refuse") == 0 && marker % 4096 != 0))
      return 0;
    state.data[i] = addresses[3 * i];
    state.markers[i] = markers ? marker - marker % 4096 : marker;
  }
  state.line_records = line_records;
  state.buffer_records = line_records * lines;
  state.to_bus = TRUE;
  return 1;
}

/* A run into the GPU. Nothing ever makes it wait. */

static void
move_on (guint n_records)
{
  state.place += n_records;
  if (n_records > 0 && state.place % state.buffer_records == 0) {
    const guint32 count = state.place / state.buffer_records;

    bus_write (state.markers[(count + 1) % 2], &count, sizeof count);
  }
}

static void
transfer (void)
{
  const gsize size = 2 * (gsize) state.length;
  g_autofree gint16 *samples = g_malloc (size);

  while (state.record < unit.memory->len) {
    fill_samples (samples, &g_array_index (unit.memory, Record, state.record++),
        0, 0, state.length);
    bus_write (state.data[state.place / state.buffer_records % 2] +
            state.place % state.buffer_records * size,
        samples, size);
    move_on (1);
    if (IS_SET ("line-triggers") && state.record % 3 == 0)
      move_on ((state.line_records - state.place % state.line_records) %
          state.line_records);
  }
}

EXPORT (int, ADQ_StartStreaming, UNIT)
{
  ENTER (BOTH, 0);
  if (unit.running || !state.enabled || !state.length || !state.trigger_mode ||
      !(state.to_bus || state.buffer_size))
    return 0;

  require (state.headerless == state.to_bus,
      "headers are missing, or lie among the samples in the GPU");
  for (guint i = 0; state.to_bus && i < 2; i++) {
    bus_open_window (
        state.data[i], (gsize) 2 * state.length * state.buffer_records);
    bus_open_window (state.markers[i], 4);
  }
  state.record = state.position = state.input = state.flushed = 0;
  state.place = 0;
  begin_run (state.to_bus ? transfer : NULL);
  return 1;
}

EXPORT (int, ADQ_StopStreaming, UNIT)
{
  ENTER (BOTH, 0);
  end_run ();
  return 1;
}

EXPORT (int, ADQ_GetStreamOverflow, UNIT)
{
  ENTER (BOTH, -1);
  return unit.overflow;
}

/* A run into the library's transfer buffers. */

EXPORT (int, ADQ_FlushDMA, UNIT)
{
  ENTER (BOTH | FAMILY_ADQ3, unit.model->family & BOTH ? 0 : ADQ_EUNSUPPORTED);
  require (unit.running && !state.to_bus, "there is nothing to flush");
  g_usleep (get_count ("flush-time", 0) * G_TIME_SPAN_MILLISECOND);
  if (g_strcmp0 (get_setting ("flush"), "fails") == 0)
    return 0;
  if (unit.model->family == FAMILY_ADQ3)
    acquisition_flush ();
  state.flushed = unit.memory->len;
  return !IS_SET ("flush");
}

static guint
count_filled_buffers (void)
{
  guint64 size = 0;

  for (guint i = 0; i < MAX_CHANNELS; i++) {
    if (state.mask >> i & 1)
      size += 2 *
          ((guint64) (unit.memory->len - state.record) * state.length -
              state.position);
  }
  return MAX (size / state.buffer_size, state.record < state.flushed);
}

EXPORT (unsigned, ADQ_GetTransferBufferStatus, UNIT, unsigned *filled)
{
  ENTER (BOTH, 0);
  if (!unit.running || state.to_bus)
    return 0;
  *filled = count_filled_buffers ();
  return 1;
}

/* The first part of a header comes before the samples, and the rest after them.
 * If a buffer ends between the two, the user must pass that header again. */
static void
write_header (Header *header, const Record *record, guint length, guint count)
{
  const gdouble time_unit =
      unit.model->family == FAMILY_ADQ7 ? 25e-12 : 125e-12;

  if (state.position == 0)
    *header = (Header){ .status = record->follows_loss | 0x30,
      .channel = state.input,
      .record_number = record->number,
      .timestamp = get_timestamp (record, time_unit) };
  require (header->record_number == record->number &&
          header->timestamp == get_timestamp (record, time_unit),
      "an incomplete header was not passed again");
  if (state.position + count < length)
    return;

  header->record_length = length;
  header->status |= record->damaged ? 8 : 0;
  if (IS_SET ("moved-header"))
    memmove ((guint8 *) header + 8, header, sizeof *header - 8);
}

EXPORT (int, ADQ_GetDataStreaming, UNIT, gint16 **samples, Header **headers,
    unsigned char mask, unsigned *n_samples, unsigned *n_headers,
    unsigned *is_complete)
{
  ENTER (BOTH, 0);
  require (unit.running && !state.to_bus && count_filled_buffers () > 0,
      "no transfer buffer is filled");
  require (mask == state.mask, "the mask is not that of the stream");
  for (guint i = 0; i < unit.model->channels; i++)
    n_samples[i] = n_headers[i] = is_complete[i] = 0;

  for (guint room = state.buffer_size / 2; state.record < unit.memory->len;) {
    const Record *record = &g_array_index (unit.memory, Record, state.record);
    const guint length = state.length >> record->damaged;
    const guint count = MIN (length - state.position, CHUNK / 2);
    const guint i = state.input;

    if (mask >> i & 1) {
      if (count > room)
        break;
      room -= count;
      n_headers[i] += state.position == 0 || n_headers[i] == 0;
      write_header (&headers[i][n_headers[i] - 1], record, length, count);
      is_complete[i] = state.position + count == length;
      fill_samples (
          samples[i] + n_samples[i], record, i, state.position, count);
      n_samples[i] += count;
    }

    state.input = i + 1 < unit.model->channels ? i + 1 : 0;
    if (state.input == 0)
      state.position = (state.position + count) % length;
    state.record += state.input == 0 && state.position == 0;
  }
  return 1;
}
