#include "caps.h"

#include "core/error.h"
#include "core/framing.h"
#include "element.h"
#include "owned.h"

namespace dualmic::gst {
namespace {

void add_template(GstElementClass* klass, const char* name, GstPadDirection direction, const char* text) {
  const Owned<GstCaps> caps(gst_caps_from_string(text));
  gst_caps_set_simple(caps.get(), "rate", GST_TYPE_INT_RANGE, lowest_rate, highest_rate, nullptr);
  GST_MINI_OBJECT_FLAG_SET(caps.get(), GST_MINI_OBJECT_FLAG_MAY_BE_LEAKED);
  gst_element_class_add_pad_template(klass,
                                     gst_pad_template_new(name, direction, GST_PAD_ALWAYS, caps.get()));
}

GstCaps* wanted_channels(GstBaseTransform* element) {
  const int needed = as_element(element)->state->options.tuned_settings().input_channels.channels_needed();
  GstCaps* caps = gst_caps_new_empty();
  for (const int count : preferred_channel_counts) {
    if (count >= needed) {
      gst_caps_append_structure(caps,
                                gst_structure_new("audio/x-raw", "channels", G_TYPE_INT, count, nullptr));
    }
  }
  return caps;
}

// Only the rate and the sample format pass from one side to the other.
GstCaps* transform_caps(GstBaseTransform* element, GstPadDirection direction, GstCaps* caps,
                        GstCaps* filter) {
  const Owned<GstCaps> loosened(gst_caps_copy(caps));
  for (guint i = 0; i < gst_caps_get_size(loosened.get()); ++i) {
    gst_structure_remove_fields(gst_caps_get_structure(loosened.get(), i), "channels", "channel-mask",
                                "layout", nullptr);
  }
  GstPad* other_pad = direction == GST_PAD_SINK ? element->srcpad : element->sinkpad;
  const Owned<GstCaps> allowed(gst_pad_get_pad_template_caps(other_pad));
  Owned<GstCaps> result(gst_caps_intersect_full(loosened.get(), allowed.get(), GST_CAPS_INTERSECT_FIRST));
  if (direction == GST_PAD_SRC) {
    // The filter comes last here, or a source's own order would replace this one.
    const Owned<GstCaps> wanted(wanted_channels(element));
    result.reset(gst_caps_intersect_full(wanted.get(), result.get(), GST_CAPS_INTERSECT_FIRST));
    return filter != nullptr ? gst_caps_intersect_full(result.get(), filter, GST_CAPS_INTERSECT_FIRST)
                             : result.release();
  }
  return filter != nullptr ? gst_caps_intersect_full(filter, result.get(), GST_CAPS_INTERSECT_FIRST)
                           : result.release();
}

// Mono wherever downstream allows it, even as its second choice; for a stereo image, two channels.
GstCaps* fixate_caps(GstBaseTransform* element, GstPadDirection /*direction*/, GstCaps* /*caps*/,
                     GstCaps* choices) {
  const int channels = as_element(element)->state->options.tuned_settings().stereo_image ? 2 : 1;
  const Owned<GstCaps> wanted(gst_caps_new_simple("audio/x-raw", "channels", G_TYPE_INT, channels, nullptr));
  GstCaps* best_choices = gst_caps_intersect_full(choices, wanted.get(), GST_CAPS_INTERSECT_FIRST);
  return gst_caps_fixate(gst_caps_merge(best_choices, choices));
}

}  // namespace

void install_negotiation(GstBaseTransformClass* klass) {
  add_template(GST_ELEMENT_CLASS(klass), "sink", GST_PAD_SINK,
               "audio/x-raw, format=" GST_AUDIO_FORMATS_ALL
               ", channels=[1, 8], layout={interleaved, non-interleaved}");
  add_template(GST_ELEMENT_CLASS(klass), "src", GST_PAD_SRC,
               "audio/x-raw, format=" GST_AUDIO_FORMATS_ALL ", channels=[1, 2], layout=interleaved");
  klass->transform_caps = transform_caps;
  klass->fixate_caps = fixate_caps;
  // Downstream's pools are for another number of channels, so the query stops here.
  klass->propose_allocation = [](GstBaseTransform*, GstQuery*, GstQuery*) -> gboolean { return TRUE; };
}

GstAudioInfo audio_info(const GstCaps* caps) {
  const Owned<GstCaps> unmasked(gst_caps_copy(caps));
  gst_caps_set_simple(unmasked.get(), "channel-mask", GST_TYPE_BITMASK, guint64{0}, nullptr);
  GstAudioInfo info;
  if (gst_audio_info_from_caps(&info, unmasked.get()) == FALSE) {
    throw Error("the caps do not describe raw audio");
  }
  return info;
}

}  // namespace dualmic::gst
