// Carries buffer metadata across the delay, without keeping the buffer that it came on.
#pragma once

#include "owned.h"

namespace dualmic::gst {

// An empty buffer with the metas that stay true of the output, or null if the input has none at all.
Owned<GstBuffer> save_metas(GstBuffer* input);

void copy_reference_times(GstBuffer* from, GstBuffer* to, GstClockTime advance);
// Those that are untagged or tagged only as audio, reference times apart.
void copy_other_metas(GstBuffer* from, GstBuffer* to);

}  // namespace dualmic::gst
