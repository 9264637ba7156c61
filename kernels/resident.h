/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* How the host and the resident kernel talk, through memory that they share.
 *
 * The host writes a record, and then a new request number. The kernel replies
 * in words that each carry that number, as nothing in OpenCL C 1.2 orders a
 * running kernel's stores for the host to see. */

#ifndef GST_CL_RESIDENT_H
#define GST_CL_RESIDENT_H

#ifndef __OPENCL_VERSION__
#include "types.h"
#endif

/* The request number is at the start, and the record at this byte. */
#define GST_RESIDENT_RECORD_AT 128

/* In place of a request number: every launch ends at once. */
#define GST_RESIDENT_STOP 0xffffffffU

/* A record is padded with zeros to a whole number of these, in bytes. */
#define GST_RESIDENT_PIECE 16

/* Each is a cl_ulong: the request's number above 32 bits of the reply. */
typedef enum {
  GST_RESIDENT_WORD_CHECKSUM, /* the sum of the record, as cl_uints */
  GST_RESIDENT_WORD_TURN,     /* 1 for the first request that a launch serves */
  GST_RESIDENT_WORD_ANSWERS,  /* from here on, as the other kernels give them */
} GstResidentWord;

typedef struct {
  cl_uint max_polls;
  cl_uint max_turns;
  cl_uint n_pieces;
  cl_uint reply_at; /* in bytes */
  cl_uint n_words;
} GstResidentParams;

#endif
