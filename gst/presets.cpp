#include "presets.h"

#include <algorithm>
#include <string_view>

#include "owned.h"
#include "properties.h"
#include "settings/parameters.h"
#include "settings/presets.h"

namespace dualmic::gst {
namespace {

// GStreamer's own implementation, which keeps the user's presets in files.
const GstPresetInterface& saved_presets() {
  return *static_cast<GstPresetInterface*>(g_type_default_interface_peek(GST_TYPE_PRESET));
}

Method method_of(GstPreset* self) { return class_of(as_element(self)).kind->method; }

bool is_saved(GstPreset* self, const char* name) {
  g_auto(GStrv) names = saved_presets().get_preset_names(self);
  return names != nullptr && g_strv_contains(names, name) != FALSE;
}

// Null if there is none of that name, or the user has saved one over it.
const Preset* find_built_in(GstPreset* self, const char* name) {
  const auto all = presets(method_of(self));
  const auto found = std::ranges::find(all, std::string_view(name), &Preset::name);
  return found != all.end() && !is_saved(self, name) ? &*found : nullptr;
}

gchar** get_preset_names(GstPreset* self) {
  g_autoptr(GStrvBuilder) names = g_strv_builder_new();
  for (const Preset& preset : presets(method_of(self))) {
    if (!is_saved(self, preset.name)) {
      g_strv_builder_add(names, preset.name);
    }
  }
  g_auto(GStrv) saved = saved_presets().get_preset_names(self);
  if (saved != nullptr) {
    g_strv_builder_addv(names, const_cast<const char**>(saved));
  }
  return g_strv_builder_end(names);
}

// Marks an element that is only there to be saved.
constexpr const char* being_saved = "dualmic-being-saved";

// Only those that shape the sound. Of those, only the ones that were set are saved: a default in a preset
// would override the profile's tuning.
gchar** get_property_names(GstPreset* self) {
  const bool saving = g_object_get_data(G_OBJECT(self), being_saved) != nullptr;
  const Options options = as_element(self)->state->options.get();
  g_autoptr(GStrvBuilder) names = g_strv_builder_new();
  g_strv_builder_add(names, "profile");
  for (std::size_t index = 0; const Parameter& parameter : parameters(method_of(self))) {
    if (options.settings.origins.at(index++) != Origin::built_in || !saving) {
      g_strv_builder_add(names, parameter.name);
    }
  }
  return g_strv_builder_end(names);
}

Owned<GstElement> another_like(GstPreset* self) {
  return Owned<GstElement>(
      static_cast<GstElement*>(g_object_ref_sink(g_object_new(G_OBJECT_TYPE(self), nullptr))));
}

gboolean save_preset(GstPreset* self, const char* name) {
  const Owned<GstElement> copy = another_like(self);
  change_options(as_element(copy.get()),
                 [self](Options& options) { options = as_element(self)->state->options.get(); });
  g_object_set_data(G_OBJECT(copy.get()), being_saved, copy.get());
  // Saving over a preset would keep those of its keys that are not written again.
  if (is_saved(self, name)) {
    saved_presets().delete_preset(self, name);
  }
  return saved_presets().save_preset(GST_PRESET(copy.get()), name);
}

void set_profile_of_preset(Options& options, const std::string& profile) {
  if (!options.user_set_profile) {
    options.profile = profile;
  }
}

// A saved preset is read into a spare element, so that this one takes all of it at once, or none of it.
bool load_saved(GstPreset* self, const char* name) {
  const Owned<GstElement> spare = another_like(self);
  if (saved_presets().load_preset(GST_PRESET(spare.get()), name) == FALSE) {
    return false;
  }
  const Options loaded = as_element(spare.get())->state->options.get();
  return loaded.input_channels_error.empty() && change_options(as_element(self), [&](Options& options) {
           set_profile_of_preset(options, loaded.profile);
           undo_preset(options.settings);
           for (std::size_t index = 0; const Parameter& parameter : parameters(method_of(self))) {
             if (loaded.settings.origins.at(index++) == Origin::user) {
               set_parameter(options.settings, parameter.name, parameter.field.get(loaded.settings),
                             Origin::preset);
             }
           }
         });
}

gboolean load_preset(GstPreset* self, const char* name) {
  const auto apply_built_in = [name](Options& options) {
    set_profile_of_preset(options, "");
    apply_preset(options.settings, name);
  };
  if (!(find_built_in(self, name) != nullptr ? change_options(as_element(self), apply_built_in)
                                             : load_saved(self, name))) {
    return FALSE;
  }
  g_auto(GStrv) properties = get_property_names(self);
  for (gchar** property = properties; *property != nullptr; ++property) {
    g_object_notify(G_OBJECT(self), *property);
  }
  return TRUE;
}

gboolean get_meta(GstPreset* self, const char* name, const char* tag, gchar** value) {
  const Preset* preset = find_built_in(self, name);
  if (preset == nullptr) {
    return saved_presets().get_meta(self, name, tag, value);
  }
  *value = g_str_equal(tag, "comment") ? g_strdup(preset->help) : nullptr;
  return TRUE;
}

void init_interface(gpointer interface, gpointer /*data*/) {
  auto& functions = *static_cast<GstPresetInterface*>(interface);
  functions.get_preset_names = get_preset_names;
  functions.get_property_names = get_property_names;
  functions.load_preset = load_preset;
  functions.save_preset = save_preset;
  functions.get_meta = get_meta;
}

}  // namespace

void implement_presets(GType element_type) {
  const GInterfaceInfo info{.interface_init = init_interface};
  g_type_add_interface_static(element_type, GST_TYPE_PRESET, &info);
}

}  // namespace dualmic::gst
