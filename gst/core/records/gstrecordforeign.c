/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstrecordforeign.h"

#include <string.h>

#define GDP_HEADER_SIZE 62
#define GDP_EVENT "GstEvent"

#define FOREIGN(name, advice) \
  { \
    GST_RECORD_FILE_FOREIGN, name, advice \
  }
#define DESCRIBABLE(name, advice, id) \
  { \
    GST_RECORD_FILE_FOREIGN, name, advice, .layout = GST_RECORD_FOREIGN_##id \
  }

#define LOAD(how) "load it with " how " and write it with numpy.save()"
#define EXPORT "save the waveform as CSV on the oscilloscope"

#ifdef G_OS_WIN32
#define UNPACK(command) "unpack it first, with a program such as 7-Zip"
#else
#define UNPACK(command) \
  "unpack it, as in " command " FILE | gst-launch-1.0 fdsrc ! recordparse"
#endif

#ifdef HAVE_HDF5
#define USE_HDF5SRC "start the pipeline with hdf5src location=FILE instead"
#else
#define USE_HDF5SRC \
  "build " PACKAGE " with HDF5 to get hdf5src, or " LOAD ("h5py")
#endif

/* clang-format off */
static const GstRecordFileType
  hdf5 = FOREIGN ("an HDF5 file", USE_HDF5SRC),
  matlab_hdf5 = FOREIGN ("a MATLAB 7.3 file", USE_HDF5SRC),
  matlab = FOREIGN ("a MATLAB file", LOAD ("scipy.io.loadmat()")),
  tdms = FOREIGN ("an NI TDMS file", LOAD ("npTDMS")),
  root = FOREIGN ("a ROOT file", LOAD ("uproot")),
  fits = FOREIGN ("a FITS file", LOAD ("astropy.io.fits")),
  parquet = FOREIGN ("a Parquet file", LOAD ("pandas.read_parquet()")),
  drs4 = FOREIGN ("a DRS4 evaluation board's file",
      "correct its samples for the cells' widths with the board's software, "
      "and write them with numpy.save()"),
  ljh = DESCRIBABLE ("an LJH file", LOAD ("NIST's MASS"), LJH),
  wav = DESCRIBABLE ("a WAV file",
      "load it with scipy.io.wavfile.read(), arrange it as records x channels "
      "x samples, and write it with numpy.save()", WAV),
  compass = DESCRIBABLE ("a CAEN CoMPASS binary file",
      "have CoMPASS save the waveforms as CSV, in a file for each channel",
      COMPASS),
  keysight = DESCRIBABLE ("a Keysight or Agilent .bin file", EXPORT, KEYSIGHT),
  rigol_bin = DESCRIBABLE ("a Rigol .bin file", EXPORT, KEYSIGHT),
  rigol_wfm = FOREIGN ("a Rigol .wfm file", EXPORT),
  siglent = FOREIGN ("a Siglent .bin file", EXPORT),
  tektronix_wfm = DESCRIBABLE ("a Tektronix .wfm file", EXPORT, TEKTRONIX_WFM),
  tektronix_isf = DESCRIBABLE ("a Tektronix .isf file", EXPORT, TEKTRONIX_ISF),
  xml = FOREIGN ("XML, such as the header of a Rohde & Schwarz waveform",
      "export the samples as CSV"),
  workbook = FOREIGN ("an Office file, such as .xls", "save the sheet as CSV"),
  zip = FOREIGN ("a zip archive, such as .npz or .xlsx",
      "unzip an .npz to get its .npy files, or save a workbook as CSV"),
  gzip = FOREIGN ("a gzip file", UNPACK ("zcat")),
  bzip2 = FOREIGN ("a bzip2 file", UNPACK ("bzcat")),
  xz = FOREIGN ("an xz file", UNPACK ("xzcat")),
  zstd = FOREIGN ("a zstd file", UNPACK ("zstdcat")),
  gdp = FOREIGN ("a GDP file", "read it with filesrc ! gdpdepay, and no more");
/* clang-format on */

typedef struct {
  gsize offset;
  const gchar *bytes;
  gsize size;
} Magic;

#define AT(offset, bytes) \
  { \
    offset, bytes, sizeof (bytes) - 1 \
  }

/* Where a row has two magic numbers, a file must match both. */
static const struct {
  const GstRecordFileType *type;
  Magic first, second;
} signatures[] = {
  { &hdf5, AT (0, "\x89HDF\r\n\x1a\n") },
  { &matlab_hdf5, AT (0, "MATLAB 7.3 MAT") },
  { &matlab, AT (0, "MATLAB 5.0 MAT") },
  { &tdms, AT (0, "TDSm") },
  { &tdms, AT (0, "TDSh") },
  { &root, AT (0, "root\0") },
  { &fits, AT (0, "SIMPLE  =") },
  { &parquet, AT (0, "PAR1\x15") },
  { &drs4, AT (0, "DRS"), AT (4, "TIME") },
  { &ljh, AT (0, "#LJH") },
  { &wav, AT (0, "RIFF"), AT (8, "WAVE") },
  { &wav, AT (0, "RF64"), AT (8, "WAVE") },
  { &keysight, AT (0, "AG01") },
  { &keysight, AT (0, "AG03") },
  { &keysight, AT (0, "AG10") },
  { &rigol_bin, AT (0, "RG01") },
  { &rigol_bin, AT (0, "RG03") },
  { &rigol_wfm, AT (0, "\xa1\xa5\0\0") },
  { &rigol_wfm, AT (0, "\xa5\xa5\0\0") },
  { &rigol_wfm, AT (0, "\xa5\xa5\x38\0") },
  { &rigol_wfm, AT (0, "\xa5\xa5\xa4\1") },
  { &rigol_wfm, AT (0, "\1\xff\xff\xff"), AT (6, "\x38\0") },
  { &tektronix_wfm, AT (2, ":WFM#") },
  { &tektronix_wfm, AT (0, "LLWFM") },
  { &tektronix_wfm, AT (0, ":LLWFM") },
  { &tektronix_isf, AT (0, ":WFMP") },
  { &tektronix_isf, AT (0, ":WFMO") },
  { &xml, AT (0, "<?xml") },
  { &xml, AT (0, "\xef\xbb\xbf<?xml") },
  { &workbook, AT (0, "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1") },
  { &zip, AT (0, "PK\3\4") },
  { &bzip2, AT (0, "BZh"), AT (4, "1AY&SY") },
  { &xz, AT (0, "\3757zXZ\0") },
  { &zstd, AT (0, "\x28\xb5\x2f\xfd") },
};

static gboolean
has_magic (const GstRecordFileHead *head, const Magic *magic)
{
  return magic->size == 0 ||
      (head->size >= magic->offset + magic->size &&
          memcmp (head->data + magic->offset, magic->bytes, magic->size) == 0);
}

/* The magic number of gzip is so short that samples could match it, so its
 * flags are checked too. */
static gboolean
is_gzip (const guint8 *data, gsize size)
{
  return size >= 10 && memcmp (data, "\x1f\x8b\x08", 3) == 0 && data[3] < 32 &&
      (data[8] & ~6) == 0;
}

/* A GDP stream starts with the version 1.0, and its first packet is an
 * event. */
static gboolean
is_gdp (GstRecordFileHead *head)
{
  return head->size > GDP_HEADER_SIZE && head->data[0] == 1 &&
      head->data[1] == 0 && head->data[GDP_HEADER_SIZE] == GDP_EVENT[0] &&
      gst_record_file_head_has (head, GDP_HEADER_SIZE + strlen (GDP_EVENT)) &&
      memcmp (head->data + GDP_HEADER_SIZE, GDP_EVENT, strlen (GDP_EVENT)) == 0;
}

/* A CoMPASS file starts with the word 0xCAEx, and then the small numbers of a
 * board and a channel. */
static gboolean
is_compass (const guint8 *data, gsize size)
{
  return size >= 20 && data[0] >> 4 == 0xe && data[1] == 0xca && data[2] < 64 &&
      data[3] == 0 && data[4] < 128 && data[5] == 0;
}

/* Siglent's versions 1 to 4 have no magic number. They have four words that say
 * which channels are on, and further on the number of points, and the sample
 * rate as a double and the index of a prefix such as mega. */
static gboolean
is_siglent (GstRecordFileHead *head, gsize switches_at, gsize points_at)
{
  guint32 switches[4], points, prefix;
  gdouble rate;

  if (head->size < switches_at + sizeof switches)
    return FALSE;
  memcpy (switches, head->data + switches_at, sizeof switches);
  if ((switches[0] | switches[1] | switches[2] | switches[3]) != 1 ||
      !gst_record_file_head_has (head, points_at + 16))
    return FALSE;

  memcpy (&points, head->data + points_at, sizeof points);
  memcpy (&rate, head->data + points_at + 4, sizeof rate);
  memcpy (&prefix, head->data + points_at + 12, sizeof prefix);
  return points > 0 && rate >= 1 && rate <= 1e12 && prefix <= 16;
}

const GstRecordFileType *
gst_record_foreign_sniff (GstRecordFileHead *head)
{
  for (gsize i = 0; i < G_N_ELEMENTS (signatures); i++) {
    if (has_magic (head, &signatures[i].first) &&
        has_magic (head, &signatures[i].second))
      return signatures[i].type;
  }
  if (is_gzip (head->data, head->size))
    return &gzip;
  if (is_compass (head->data, head->size))
    return &compass;
  if (is_gdp (head))
    return &gdp;
  if (is_siglent (head, 0, 0xf4) || is_siglent (head, 4, 0x1e8) ||
      is_siglent (head, 8, 0x1ec))
    return &siglent;
  return NULL;
}
