/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Data that only the user can describe. */

#include "gstbinaryreader.h"
#include "records/gstrecordreport.h"

GstFileReader *
gst_bare_reader_open (
    GstFileInput *input, const GstFileOptions *options, GError **error)
{
  const GstFileShape shape = {
    .type = options->format ? options->format : GST_SAMPLE_TYPE_S16LE,
    .length = options->length ? options->length : options->default_length,
    .channels = MAX (options->channels, 1),
  };
  const GstBinaryLayout layout = {
    .start = MAX (options->header_bytes, 0),
    .record_header = MAX (options->record_header_bytes, 0),
    .channel_header = MAX (options->channel_header_bytes, 0),
    .record_footer = MAX (options->record_footer_bytes, 0),
    .interleaved = options->interleaved,
    .n_stated = GST_FILE_UNKNOWN,
  };

  if (shape.length == 0) {
    gst_record_refuse_setting (error,
        "The input is %s, so nothing says how long a record is: set length to "
        "its number of samples, and format unless that is S16LE",
        input->complete && input->size == 0 ? "empty" : "bare data");
    return NULL;
  }
  if (layout.interleaved && layout.channel_header > 0) {
    gst_record_refuse_setting (error,
        "channel-header-bytes has no place in layout=interleaved: count those "
        "bytes in record-header-bytes");
    return NULL;
  }
  return gst_binary_reader_new (
      sizeof (GstBinaryReader), input, &shape, &layout, options, error);
}
