/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "layer.h"

#include <string.h>

cl_icd_dispatch driver;

cl_int
layer_answer (const void *answer, size_t answer_size, INFO_PARAMETERS)
{
  if (value && size < answer_size)
    return CL_INVALID_VALUE;

  if (value)
    memcpy (value, answer, answer_size);
  if (value_size)
    *value_size = answer_size;
  return CL_SUCCESS;
}

void *
layer_refuse (cl_int *status, cl_int code)
{
  if (status)
    *status = code;
  return NULL;
}

EXPORT cl_int CL_API_CALL
clGetLayerInfo (cl_layer_info param_name, size_t param_value_size,
    void *param_value, size_t *param_value_size_ret)
{
  const cl_layer_api_version version = CL_LAYER_API_VERSION_100;

  if (param_name != CL_LAYER_API_VERSION)
    return CL_INVALID_VALUE;
  return layer_answer (&version, sizeof version, param_value_size, param_value,
      param_value_size_ret);
}

EXPORT cl_int CL_API_CALL
clInitLayer (cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
    cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret)
{
  const size_t entry_size = sizeof driver.clFinish;

  *num_entries_ret = MIN (num_entries, sizeof driver / entry_size);
  memcpy (&driver, target_dispatch, *num_entries_ret * entry_size);
  *layer_dispatch_ret = layer_start ();
  return CL_SUCCESS;
}
