// Many pipelines at once, each started, stopped and seeked by one thread while others change its properties.
#include <atomic>
#include <string>
#include <thread>

#include "driver.h"
#include "tools/simulation/random.h"

namespace dualmic::test {
namespace {

constexpr int pipeline_count = 16;
constexpr int rounds = 6;

void set_at_random(GstElement* element, GParamSpec* property, offline::Random& random) {
  GValue value = G_VALUE_INIT;
  g_value_init(&value, property->value_type);
  g_object_get_property(G_OBJECT(element), property->name, &value);
  if (G_IS_PARAM_SPEC_DOUBLE(property)) {
    const GParamSpecDouble* range = G_PARAM_SPEC_DOUBLE(property);
    g_value_set_double(&value, random.uniform(range->minimum, range->maximum));
  } else if (G_IS_PARAM_SPEC_ENUM(property)) {
    g_value_set_enum(&value,
                     static_cast<int>(random.index(G_PARAM_SPEC_ENUM(property)->enum_class->n_values)));
  } else if (G_IS_PARAM_SPEC_BOOLEAN(property)) {
    g_value_set_boolean(&value, static_cast<gboolean>(random.chance(0.5)));
  } else if (G_IS_PARAM_SPEC_UINT64(property)) {
    g_value_set_uint64(&value, 1 + random.index(100 * GST_MSECOND));
  } else if (G_IS_PARAM_SPEC_STRING(property)) {
    g_value_set_string(&value, random.chance(0.5)
                                   ? (g_str_equal(property->name, "profile") ? PROFILE_FILE : "1,0")
                                   : nullptr);
  } else {
    g_value_set_int(&value, static_cast<int>(random.index(2)));
  }
  g_object_set_property(G_OBJECT(element), property->name, &value);
  g_value_unset(&value);
}

void change_every_property(GstElement* element, offline::Random& random) {
  guint count = 0;
  g_autofree GParamSpec** properties = g_object_class_list_properties(G_OBJECT_GET_CLASS(element), &count);
  for (GParamSpec* property : std::span(properties, count)) {
    if (property->owner_type == G_OBJECT_TYPE(element)) {
      set_at_random(element, property, random);
    }
  }
}

class Player {
public:
  explicit Player(int index) : random_(index) {
    constexpr std::array rates{8000, 16000, 44100, 48000};
    const std::string line = "audiotestsrc wave=pink-noise ! audio/x-raw,channels=2,rate=" +
                             std::to_string(rates.at(index / 2 % rates.size())) + " ! " +
                             method_name(static_cast<Method>(index % 2)) +
                             " name=tested ! fakesink sync=false";
    pipeline_.reset(GST_ELEMENT(gst_object_ref_sink(gst_parse_launch(line.c_str(), nullptr))));
    element_.reset(gst_bin_get_by_name(GST_BIN(pipeline_.get()), "tested"));
  }

  void play() {
    const std::jthread meddler([this, seed = random_.index(1000)](const std::stop_token& stop) {
      for (offline::Random random(seed); !stop.stop_requested(); g_usleep(5000)) {
        change_every_property(element_.get(), random);
      }
    });
    const Owned<GstBus> bus(gst_element_get_bus(pipeline_.get()));
    for (int round = 0; round < rounds; ++round) {
      change_state(GST_STATE_PAUSED);
      const GstClockTime start = random_.index(100) * GST_SECOND;
      fail_unless(gst_element_seek(pipeline_.get(), 1, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH,
                                   GST_SEEK_TYPE_SET, start, GST_SEEK_TYPE_SET, start + GST_SECOND / 2));
      change_state(GST_STATE_PLAYING);
      // Some rounds are cut short while audio flows.
      const bool to_the_end = round % 2 == 0;
      const Owned<GstMessage> message(
          gst_bus_timed_pop_filtered(bus.get(), to_the_end ? GST_CLOCK_TIME_NONE : 0,
                                     static_cast<GstMessageType>(GST_MESSAGE_EOS | GST_MESSAGE_ERROR)));
      fail_if(message && GST_MESSAGE_TYPE(message.get()) == GST_MESSAGE_ERROR, "%s",
              message ? text_of(message.get()).c_str() : "");
      constexpr std::array stops{GST_STATE_NULL, GST_STATE_READY, GST_STATE_PLAYING};
      change_state(stops.at(random_.index(stops.size())));
    }
    change_state(GST_STATE_NULL);
  }

private:
  void change_state(GstState state) {
    gst_element_set_state(pipeline_.get(), state);
    fail_unless_equals_int(gst_element_get_state(pipeline_.get(), nullptr, nullptr, GST_CLOCK_TIME_NONE),
                           GST_STATE_CHANGE_SUCCESS);
  }

  offline::Random random_;
  Owned<GstElement> pipeline_;
  Owned<GstElement> element_;
};

void run_pipelines(int count) {
  std::vector<std::jthread> threads;
  threads.reserve(count);
  for (int index = 0; index < count; ++index) {
    threads.emplace_back([index] { Player(index).play(); });
  }
}

guint live_objects() {
  // A stopped task frees itself on its own thread, and the tracer would take a reference to it meanwhile.
  gst_task_cleanup_all();
  GList* tracers = gst_tracing_get_active_tracers();
  fail_unless(tracers != nullptr, "GST_TRACERS=leaks must be set");
  GstStructure* report = nullptr;
  g_signal_emit_by_name(tracers->data, "get-live-objects", &report);
  const guint count = gst_value_list_get_size(gst_structure_get_value(report, "live-objects-list"));
  gst_structure_free(report);
  g_list_free_full(tracers, gst_object_unref);
  return count;
}

}  // namespace

TEST_ONCE(sixteen_pipelines_under_fire) { run_pipelines(pipeline_count); }

TEST_ONCE(nothing_leaks) {
  // The first run makes the few objects that GStreamer keeps for good, such as its clock.
  run_pipelines(2);
  const guint before = live_objects();
  run_pipelines(4);
  fail_unless_equals_int(live_objects(), before);
}

}  // namespace dualmic::test
