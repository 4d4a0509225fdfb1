// Which formats the elements take and give.
#pragma once

#include <gst/audio/audio.h>
#include <gst/base/gstbasetransform.h>

namespace dualmic::gst {

// Adds the pad templates and the negotiation functions, except set_caps.
void install_negotiation(GstBaseTransformClass* klass);

// For fixed caps that were negotiated, whatever their channel mask. Throws Error if they are incomplete.
GstAudioInfo audio_info(const GstCaps* caps);

}  // namespace dualmic::gst
