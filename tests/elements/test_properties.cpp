// Properties, presets, and life inside an application.
#include <gst/controller/controller.h>

#include <filesystem>
#include <numbers>
#include <thread>

#include "driver.h"
#include "profile/profile_file.h"
#include "settings/presets.h"

namespace dualmic::test {
namespace {

double value_of(GstElement* element, const char* property) {
  GValue value = G_VALUE_INIT;
  g_object_get_property(G_OBJECT(element), property, &value);
  if (G_VALUE_HOLDS_ENUM(&value)) {
    return g_value_get_enum(&value);
  }
  if (G_VALUE_HOLDS_STRING(&value)) {  // two channels, such as "0,1"
    const std::string text = g_value_get_string(&value);
    g_value_unset(&value);
    return static_cast<double>(ChannelPair(text.at(0) - '0', text.at(2) - '0'));
  }
  if (G_VALUE_HOLDS_BOOLEAN(&value)) {
    return g_value_get_boolean(&value);
  }
  return G_VALUE_HOLDS_INT(&value) ? g_value_get_int(&value) : g_value_get_double(&value);
}

void set_number(GstElement* element, const Parameter& parameter, double value) {
  gst_util_set_object_arg(G_OBJECT(element), parameter.name, parameter_text(parameter, value).c_str());
}

bool holds(GstElement* element, const Settings& settings) {
  return std::ranges::all_of(parameters(settings.method), [&](const Parameter& parameter) {
    return value_of(element, parameter.name) == parameter.field.get(settings);
  });
}

bool denormals_work() {
  const volatile float smallest = 1e-38F;
  return smallest / 16 > 0;
}

long thread_count() { return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {}); }

}  // namespace

TEST_ON_BOTH(properties_match_the_parameter_table) {
  const Owned<GstElement> element = make_element(method);
  fail_unless(holds(element.get(), Settings::defaults(method)));
  for (const Parameter& parameter : parameters(method)) {
    GParamSpec* spec = g_object_class_find_property(G_OBJECT_GET_CLASS(element.get()), parameter.name);
    const std::string_view blurb = g_param_spec_get_blurb(spec);
    fail_unless(blurb.starts_with(parameter.help) && blurb.contains(parameter.unit));
    fail_if(parameter.field.type == ParameterType::real && *parameter.unit == '\0', "%s has no unit",
            parameter.name);
    const int live = GST_PARAM_MUTABLE_PLAYING | GST_PARAM_CONTROLLABLE;
    fail_unless_equals_int(spec->flags & (live | GST_PARAM_MUTABLE_READY),
                           parameter.live ? live : GST_PARAM_MUTABLE_READY);
    for (const double value : extremes(parameter)) {
      set_number(element.get(), parameter, value);
      fail_unless(value_of(element.get(), parameter.name) == value, "%s", parameter.name);
    }
  }
  GSList* categories = gst_debug_get_all_categories();
  fail_unless(
      g_slist_find_custom(categories, method_name(method), [](gconstpointer category, gconstpointer name) {
        return g_strcmp0(static_cast<const GstDebugCategory*>(category)->name,
                         static_cast<const char*>(name));
      }));
  g_slist_free(categories);
}

TEST_ON_BOTH(setting_a_default_equals_not_setting_it) {
  const Samples input = voice_in_noise(8000);
  Driver driver(method, "profile=\"\"");
  for (const Parameter& parameter : parameters(method)) {
    set_number(driver.element(), parameter, parameter.default_value);
  }
  fail_unless(driver.run(input) == Driver(method).run(input));
  fail_unless(driver.messages(GST_MESSAGE_WARNING).empty());
}

TEST_ON_BOTH(a_change_takes_effect_at_the_next_hop) {
  const Samples input = voice_in_noise(8000);
  for (const auto& [name, text] :
       {std::pair{"max-attenuation", "1"}, {"bypass", "true"}, {"post-filter", "none"}}) {
    Settings settings = Settings::defaults(method);
    Enhancer enhancer(settings, {}, 16000);
    Samples expected(8000);
    expected.resize(enhancer.process(input.data(), 8000, expected.data(), 1));
    set_parameter(settings, name, text);
    enhancer.update(settings);
    Samples rest(8000 + enhancer.held());
    enhancer.drain(rest.data() + enhancer.process(input.data(), 8000, rest.data(), 1), 1);

    Driver driver(method);
    driver.feed(input);
    driver.set(name, text);
    fail_unless(driver.run(input) == joined({expected, rest}), "%s", name);
    fail_if(driver.samples == Driver(method).run(joined({input, input})), "%s", name);
  }
}

TEST_ON_BOTH(no_change_clicks) {
  // A tone obeys y[n] = 2 cos(w) y[n - 1] - y[n - 2], and a click does not.
  constexpr double step = 2 * std::numbers::pi * 210 / 16000;
  Samples tone(2UL * 1600);
  for (std::size_t i = 0; i < 1600; ++i) {
    tone[2 * i] = static_cast<float>(0.5 * std::sin(step * static_cast<double>(i)));
    tone[2 * i + 1] = static_cast<float>(0.3 * std::sin(step * static_cast<double>(i) - 0.03));
  }
  for (const Parameter& parameter : parameters(method)) {
    if (!parameter.live) {
      continue;
    }
    Driver driver(method);
    driver.feed(joined({tone, tone}), 1600);
    const std::size_t start = driver.samples.size();
    for (const double value : extremes(parameter)) {
      set_number(driver.element(), parameter, value);
      driver.feed(tone, 1600);
    }
    const Samples& y = driver.samples;
    double click = 0;
    for (std::size_t n = start; n < y.size(); ++n) {
      click = std::max(click, std::abs(y[n] - 2 * std::cos(step) * y[n - 1] + y[n - 2]));
    }
    fail_unless(click < 0.005, "%s clicks by %g", parameter.name, click);
  }
}

TEST_ON_BOTH(controllers_are_sampled_at_each_hops_stream_time) {
  const Samples input = voice_in_noise(16000);
  const std::size_t hop = Enhancer(Settings::defaults(method), {}, 16000).framing().hop;
  Driver by_hand(method);
  for (std::size_t first = 0; first + hop <= 16000; first += hop) {
    g_object_set(by_hand.element(), "max-attenuation", 16.0 * static_cast<double>(first + hop) / 16000,
                 nullptr);
    by_hand.feed(std::span(input).subspan(2 * first, 2 * hop), hop);
  }
  for (const std::size_t frames : {100, 16000}) {
    Driver driver(method);
    driver.send_segment(driver.clock = 5 * GST_SECOND);
    GstControlSource* ramp = gst_interpolation_control_source_new();
    g_object_set(ramp, "mode", GST_INTERPOLATION_MODE_LINEAR, nullptr);
    gst_timed_value_control_source_set(GST_TIMED_VALUE_CONTROL_SOURCE(ramp), 0, 0);
    gst_timed_value_control_source_set(GST_TIMED_VALUE_CONTROL_SOURCE(ramp), GST_SECOND, 16);
    GstObject* object = GST_OBJECT(driver.element());
    gst_object_add_control_binding(object,
                                   gst_direct_control_binding_new_absolute(object, "max-attenuation", ramp));
    gst_object_unref(ramp);
    driver.feed(input, frames);
    driver.samples.resize(by_hand.samples.size());
    fail_unless(largest_difference(driver.samples, by_hand.samples) < 1e-6F);
  }
}

TEST_ON_BOTH(framing_and_profile_change_only_up_to_ready) {
  const Driver driver(method);
  for (const auto& [name, text] :
       {std::pair{"frame-duration", "0.02"}, {"overlap", "0.8"}, {"profile", "laptop"}}) {
    driver.set(name, text);
    const auto warnings = driver.messages(GST_MESSAGE_WARNING);
    fail_unless(warnings.size() == 1 && text_of(warnings[0].get()).starts_with(name));
  }
  fail_unless(holds(driver.element(), Settings::defaults(method)));
  gst_element_set_state(driver.element(), GST_STATE_READY);
  driver.set("overlap", "0.8");
  fail_unless(value_of(driver.element(), "overlap") == 0.8);
}

TEST_ON_BOTH(a_profile_is_used_and_a_bad_one_stops_the_start) {
  const std::string path = g_get_user_data_dir() + std::string("/my %s ") + method_name(method);
  const Owned<GstElement> element = make_element(method, "profile=\"" + path + "\"");
  const Owned<GstBus> bus(gst_bus_new());
  gst_element_set_bus(element.get(), bus.get());
  for (const bool exists : {false, true}) {
    fail_unless(!exists || g_file_set_contents(path.c_str(), "RIFF", -1, nullptr));
    fail_unless_equals_int(gst_element_set_state(element.get(), GST_STATE_PAUSED), GST_STATE_CHANGE_FAILURE);
    const Owned<GstMessage> error(gst_bus_pop_filtered(bus.get(), GST_MESSAGE_ERROR));
    fail_unless(text_of(error.get()).contains(path));
  }
  // The failure has not locked the property.
  g_object_set(element.get(), "profile", nullptr, nullptr);
  fail_unless_equals_int(gst_element_set_state(element.get(), GST_STATE_PAUSED), GST_STATE_CHANGE_SUCCESS);
  gst_element_set_state(element.get(), GST_STATE_NULL);
  gst_bus_set_flushing(bus.get(), TRUE);

  const Profile gentle{.tuning = {{"max-attenuation", 2.5}}};
  fail_unless(g_file_set_contents(path.c_str(), profile_text(gentle).c_str(), -1, nullptr));
  const Samples input = voice_in_noise(8000);
  fail_unless(Driver(method, "profile=\"" + path + "\"").run(input) ==
              Driver(method, "max-attenuation=2.5").run(input));
}

TEST_ON_BOTH(built_in_presets_load_from_a_launch_line) {
  const Owned<GstElement> lister = make_element(method);
  g_auto(GStrv) names = gst_preset_get_preset_names(GST_PRESET(lister.get()));
  for (const char* name : {"paper", "recognition", "music"}) {
    fail_unless(g_strv_contains(names, name));
    // gst-launch loads a preset last, wherever it stands.
    const Owned<GstElement> element =
        make_element(method, std::string("name=kept @preset=") + name + " frame-duration=0.016");
    const bool denoises = g_str_equal(name, "recognition");
    fail_unless(value_of(element.get(), "frame-duration") == 0.016);
    fail_unless(value_of(element.get(), "post-filter") == (denoises ? 2 : 0));
    fail_unless(value_of(element.get(), "max-attenuation") == (denoises ? 12 : 35));
    fail_unless_equals_string(GST_OBJECT_NAME(element.get()), "kept");
    g_autofree gchar* comment = nullptr;
    fail_unless(gst_preset_get_meta(GST_PRESET(element.get()), name, "comment", &comment) &&
                comment != nullptr);
  }
  fail_if(gst_preset_load_preset(GST_PRESET(lister.get()), "no such preset"));
}

TEST_ON_BOTH(saved_presets_hold_the_sound_and_load_whole_or_not_at_all) {
  const Owned<GstElement> saver = make_element(method, "name=saver post-messages=true max-attenuation=7.5");
  fail_unless(gst_preset_save_preset(GST_PRESET(saver.get()), "gentle"));
  g_object_set(saver.get(), "overlap", 0.8, "max-attenuation", 9.0, nullptr);
  fail_unless(gst_preset_save_preset(GST_PRESET(saver.get()), "music"));

  const Driver driver(method, "name=loader");
  GstPreset* presets = GST_PRESET(driver.element());
  fail_unless(gst_preset_load_preset(presets, "gentle"));
  fail_if(gst_preset_load_preset(presets, "music"));
  fail_unless(value_of(driver.element(), "max-attenuation") == 7.5);
  fail_unless(value_of(driver.element(), "post-messages") == 0);
  fail_unless_equals_string(GST_OBJECT_NAME(driver.element()), "loader");

  gst_element_set_state(driver.element(), GST_STATE_READY);
  fail_unless(gst_preset_load_preset(presets, "music"));
  fail_unless(value_of(driver.element(), "overlap") == 0.8);
  fail_unless(gst_preset_delete_preset(presets, "gentle") && gst_preset_delete_preset(presets, "music"));
  fail_unless(gst_preset_load_preset(presets, "music"));
}

TEST_ON_BOTH(a_saved_preset_overrides_a_profile_only_with_what_was_set) {
  const std::string path = std::string(g_get_user_data_dir()) + "/tuned.profile";
  g_mkdir_with_parents(g_get_user_data_dir(), 0700);
  fail_unless(g_file_set_contents(
      path.c_str(), profile_text({.tuning = {{"bypass", 1}, {"primary-channel", 1}}}).c_str(), -1, nullptr));
  const Owned<GstElement> saver = make_element(method, "primary-channel=0 profile=" + path);
  fail_unless(gst_preset_save_preset(GST_PRESET(saver.get()), "mine"));
  const Samples input = voice_in_noise(4000);
  fail_unless(largest_difference(Driver(method, "@preset=mine").run(input), channel_of(input, 0)) < 1e-5F);
  fail_unless(gst_preset_delete_preset(GST_PRESET(saver.get()), "mine"));
}

TEST_ON_BOTH(what_a_profile_fixes_counts_in_the_caps_and_stays_fixed) {
  const std::string path = std::string(g_get_user_data_dir()) + "/framed.profile";
  g_mkdir_with_parents(g_get_user_data_dir(), 0700);
  fail_unless(g_file_set_contents(
      path.c_str(), profile_text({.tuning = {{"frame-duration", 0.016}, {"stereo-image", 1}}}).c_str(), -1,
      nullptr));
  Driver driver(method, "profile=" + path);
  driver.feed(voice_in_noise(4000));
  fail_unless_equals_int(driver.output_format.channels, 2);
  driver.messages(GST_MESSAGE_WARNING);
  driver.set("frame-duration", "0.032");
  fail_unless_equals_int(driver.messages(GST_MESSAGE_WARNING).size(), 1);
  driver.flush();
  const std::size_t before = driver.frames_out();
  driver.feed(voice_in_noise(4000), 4000);
  fail_unless_equals_int(driver.frames_out() - before, 4000 - 255);
}

TEST_ON_BOTH(a_preset_s_profile_gives_way_to_the_user_s_and_to_the_next_preset) {
  const Owned<GstElement> saver = make_element(method, "profile=far-talk");
  fail_unless(gst_preset_save_preset(GST_PRESET(saver.get()), "phone"));
  const auto profile_of = [](const Owned<GstElement>& element) {
    g_autofree gchar* name = nullptr;
    g_object_get(element.get(), "profile", &name, nullptr);
    return std::string(name != nullptr ? name : "");
  };
  fail_unless(profile_of(make_element(method, "profile=laptop @preset=phone")) == "laptop");
  const Owned<GstElement> element = make_element(method, "@preset=phone");
  fail_unless(profile_of(element) == "far-talk");
  fail_unless(gst_preset_load_preset(GST_PRESET(element.get()), "music") && profile_of(element).empty());
  fail_unless(gst_preset_delete_preset(GST_PRESET(saver.get()), "phone"));
}

TEST_ON_BOTH(nothing_is_locked_or_left_changed_while_pushing_or_posting) {
  const long threads = thread_count();
  Driver driver(method, "post-messages=true");
  fail_unless_equals_int(thread_count(), threads);
  int calls = 0;
  driver.on_output = [&] {
    fail_unless(denormals_work());
    std::thread([&] {
      g_object_set(driver.element(), "max-attenuation", value_of(driver.element(), "max-attenuation") + 1,
                   nullptr);
      fail_unless(driver.latency() > 0);
    }).join();
    ++calls;
    return GST_FLOW_OK;
  };
  const GstBusSyncHandler handler = [](GstBus*, GstMessage* message, gpointer data) {
    if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_ELEMENT) {
      static_cast<Driver*>(data)->on_output();
    }
    return GST_BUS_PASS;
  };
  gst_bus_set_sync_handler(GST_ELEMENT_BUS(driver.element()), handler, &driver, nullptr);
  driver.run(voice_in_noise(4800), 1600);
  fail_unless_equals_int(calls, 3 + 1 + 3);  // buffers, the tail and messages
}

TEST_ON_BOTH(instances_are_independent_across_threads) {
  const Samples input = voice_in_noise(4000);
  constexpr std::array rates{8000, 16000, 22050, 44100};
  std::array<Samples, rates.size()> results;
  {
    std::array<std::jthread, rates.size()> threads;
    for (std::size_t i = 0; i < rates.size(); ++i) {
      threads.at(i) = std::jthread([&, i] {
        for (int repeat = 0; repeat < 5; ++repeat) {
          results.at(i) = Driver(method, "", {.rate = rates.at(i)}).run(input, 1000);
        }
      });
    }
  }
  for (std::size_t i = 0; i < rates.size(); ++i) {
    fail_unless(results.at(i) == Driver(method, "", {.rate = rates.at(i)}).run(input, 1000));
  }
}

}  // namespace dualmic::test
