/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What all the kernels that find peaks share: their arguments, and a plane's
 * samples as keys. Each launch has `step.items` neighbouring work-items for
 * each plane, and no work-item talks to another.
 *
 * The format is an argument, as it only matters where a sample is loaded, and
 * one build then serves every stream. */

#define FAN GST_PEAK_FAN
#define FAN_BITS GST_PEAK_FAN_BITS

#define NOWHERE (-1)
#define INFINITE_KEY 0x7f800000

/* Returns: the plane's part of the scratch memory that is called @name */
#define SCRATCH(plane, type, name) \
  ((global type *) ((plane)->scratch + (plane)->p->scratch.name))

#define PEAK_KERNEL(name) \
  kernel void name (const GstPeakParams p, const GstPeakStep step, \
      global const uchar *restrict input, \
      global const uint2 *restrict baseline_ranges, \
      global uchar *restrict scratch, global uchar *restrict answer)

/* Declares `plane` and `item`, or returns if the work-item is a spare one. */
#define TAKE_ITEM() \
  const plane_t plane = get_plane ( \
      &p, (uint) get_global_id (0) / step.items, input, scratch, answer); \
  const int item = (uint) get_global_id (0) - plane.number * step.items; \
  if (plane.number >= p.n_planes) \
  return

typedef struct {
  const GstPeakParams *p;
  uint number;
  global const uchar *samples; /* at the origin */
  global uchar *scratch;

  global GstPeakList *list;
  global GstPeakTotal *page_total;
  global GstPeak *page_peaks;
} plane_t;

INLINE plane_t
get_plane (const GstPeakParams *p, uint number, global const uchar *input,
    global uchar *scratch, global uchar *answer)
{
  const uint page = number / p->page_planes;
  const uint first = page * p->page_planes;
  global GstPeakList *lists =
      (global GstPeakList *) (answer + peak_find_page (p, p->n_planes, first));
  const plane_t plane = {
    p,
    number,
    input + p->offset +
        ((ulong) number * p->length + p->origin) * p->sample_size,
    scratch + (ulong) number * p->scratch.size,
    lists + (number - first),
    (global GstPeakTotal *) answer + page,
    (global GstPeak *) (lists + min (p->page_planes, p->n_planes - first)),
  };

  return plane;
}

/* These take an int or a vector of them. */
#define MAGNITUDE(bits) ((bits) &INT_MAX)
#define FLOAT_KEY(bits) \
  (MAGNITUDE (bits) > INFINITE_KEY ? INT_MAX \
          : (bits) < 0             ? -MAGNITUDE (bits) \
                                   : (bits))
#define FLOAT_BITS(key) ((key) < 0 ? -(key) | INT_MIN : (key))
#define EXTEND(p, bits) \
  ((p)->sample_size == 4 \
          ? (bits) \
          : ((bits) ^ (int) (p)->sign_bit) - (int) (p)->sign_bit)
#define KEY(p, bits) \
  ((p)->is_float ? FLOAT_KEY ((bits) ^ ((p)->negative ? INT_MIN : 0)) \
                 : EXTEND (p, bits) ^ -(int) (p)->negative)

INLINE int
load_bits (const plane_t *plane, int at)
{
  if (plane->p->sample_size == 4)
    return ((global const int *) plane->samples)[at];
  if (plane->p->sample_size == 2)
    return ((global const ushort *) plane->samples)[at];
  return plane->samples[at];
}

INLINE int
load_key (const plane_t *plane, int at)
{
  const int bits = load_bits (plane, at);

  return KEY (plane->p, bits);
}

INLINE int
lowest_bit (uint bits)
{
  return 31 - clz (bits & -bits);
}

/* Returns: the bits of a chunk's mask that are before lane @end */
INLINE uint
lanes_before (int end)
{
  return (1u << clamp (end, 0, FAN)) - 1;
}

INLINE pair_t
pair_from (GstPeakNumber number)
{
  return pair_of (number.high, number.low);
}

INLINE pair_t
pair_negate (pair_t a)
{
  return pair_of (-a.high, -a.low);
}

INLINE pair_t
pair_subtract (pair_t a, pair_t b)
{
  return pair_add (a, pair_negate (b));
}

/* Exact. */
INLINE pair_t
get_value (const GstPeakParams *p, int key)
{
  if (p->is_float)
    return pair_of (as_float (FLOAT_BITS (key)), 0);
  return pair_add (pair_of (key & ~0xff, 0), pair_of (key & 0xff, 0));
}

/* Returns: by how much the value of @upper exceeds that of @lower, rounded */
INLINE float
get_drop (const GstPeakParams *p, int upper, int lower)
{
  if (p->is_float)
    return as_float (FLOAT_BITS (upper)) - as_float (FLOAT_BITS (lower));
  return (uint) upper - (uint) lower;
}

/* Returns: the greatest key whose value is at most @value, which may be beyond
 * the keys that there are */
INLINE long
floor_key (const GstPeakParams *p, pair_t value)
{
  const int bits = as_int (value.high);
  const float whole = floor (value.high);

  if (p->is_float)
    return (long) FLOAT_KEY (bits) - (value.low < 0);
  if (!(fabs (whole) < 0x1p33f))
    return whole < 0 ? -(1L << 33) : 1L << 33;
  return (long) whole + (whole == value.high ? (long) floor (value.low) : 0);
}

/* Likewise, the least whose value is at least @value. */
INLINE long
ceil_key (const GstPeakParams *p, pair_t value)
{
  return -floor_key (p, pair_negate (value));
}
