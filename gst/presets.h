#pragma once

#include <gst/gst.h>

namespace dualmic::gst {

// GstPreset, with the method's built-in presets beside those that the user saves.
void implement_presets(GType element_type);

}  // namespace dualmic::gst
