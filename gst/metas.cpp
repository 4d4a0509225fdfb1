#include "metas.h"

#include <gst/audio/audio.h>

namespace dualmic::gst {
namespace {

bool survives_processing(const GstMetaInfo& info) {
  const gchar* const* tags = gst_meta_api_type_get_tags(info.api);
  for (; tags != nullptr && *tags != nullptr; ++tags) {
    if (!g_str_equal(*tags, GST_META_TAG_AUDIO_STR)) {
      return false;
    }
  }
  return info.transform_func != nullptr;
}

}  // namespace

Owned<GstBuffer> save_metas(GstBuffer* input) {
  gpointer state = nullptr;
  if (gst_buffer_iterate_meta(input, &state) == nullptr) {
    return nullptr;
  }
  Owned<GstBuffer> saved(gst_buffer_new());
  copy_reference_times(input, saved.get(), 0);
  copy_other_metas(input, saved.get());
  return saved;
}

void copy_reference_times(GstBuffer* from, GstBuffer* to, GstClockTime advance) {
  gpointer state = nullptr;
  while (const GstMeta* meta =
             gst_buffer_iterate_meta_filtered(from, &state, GST_REFERENCE_TIMESTAMP_META_API_TYPE)) {
    const auto* time = reinterpret_cast<const GstReferenceTimestampMeta*>(meta);
    gst_buffer_add_reference_timestamp_meta(
        to, time->reference, time->timestamp + advance,
        GST_CLOCK_TIME_IS_VALID(time->duration) && GST_BUFFER_DURATION_IS_VALID(to) ? GST_BUFFER_DURATION(to)
                                                                                    : time->duration);
  }
}

void copy_other_metas(GstBuffer* from, GstBuffer* to) {
  GstMetaTransformCopy whole{.region = FALSE, .offset = 0, .size = G_MAXSIZE};
  gpointer state = nullptr;
  while (GstMeta* meta = gst_buffer_iterate_meta(from, &state)) {
    if (meta->info->api != GST_REFERENCE_TIMESTAMP_META_API_TYPE && survives_processing(*meta->info)) {
      meta->info->transform_func(to, meta, from, _gst_meta_transform_copy, &whole);
    }
  }
}

}  // namespace dualmic::gst
