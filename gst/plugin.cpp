// The plugin and its two elements, which differ only in their method.
#include "element.h"
#include "settings/parameters.h"

namespace dualmic::gst {
namespace {

constexpr ElementKind mvdr_kind{
    .method = Method::mvdr,
    .type_name = "GstDualmicMvdr",
    .long_name = "Two-microphone speech enhancer",
    .description =
        "Keeps voices and removes noise, with an MVDR beam that tracks them and a post-filter. Takes one or "
        "two microphones, gives mono or their stereo image, and needs no settings",
};

constexpr ElementKind back_to_back_kind{
    .method = Method::back_to_back,
    .type_name = "GstBacktobackSpatialFilter",
    .long_name = "Back-to-back microphone spatial filter",
    .description =
        "Keeps the sound from the front, the rear or both. Takes two closely spaced microphones as two "
        "channels, the front one first, and gives mono, or stereo for look=both if downstream takes only "
        "that",
};

template <const ElementKind& Kind>
bool register_element(GstPlugin* plugin) {
  static const GType type = define_element(Kind);
  return gst_element_register(plugin, method_name(Kind.method), GST_RANK_NONE, type) != FALSE;
}

gboolean init_plugin(GstPlugin* plugin) {
  return static_cast<gboolean>(register_element<mvdr_kind>(plugin) &&
                               register_element<back_to_back_kind>(plugin));
}

}  // namespace
}  // namespace dualmic::gst

GST_PLUGIN_DEFINE(GST_VERSION_MAJOR, GST_VERSION_MINOR, dualmic, "Speech capture with two microphones",
                  dualmic::gst::init_plugin, VERSION, PLUGIN_LICENSE, PACKAGE, "Unknown package origin")
