#include "workload.h"

#include <gst/app/gstappsrc.h>
#include <gst/audio/audio.h>

#include <map>

#include "core/error.h"
#include "engine/enhancer.h"
#include "settings/parameters.h"
#include "support/ladspa_host.h"
#include "support/spoken_scene.h"

namespace dualmic::bench {
namespace {

using gst::Owned;

constexpr int audio_seconds = 10;

// The other elements get the same scene as dualmic-mvdr.
Method method_of(const Workload& load) {
  return load.element.starts_with(method_name(Method::back_to_back)) ? Method::back_to_back : Method::mvdr;
}

std::vector<float> samples_of(const Workload& load) {
  static std::map<std::pair<Method, int>, offline::Stereo> scenes;
  const std::pair key(method_of(load), load.rate);
  if (!scenes.contains(key)) {
    scenes[key] = test::spoken_scene(key.first, load.rate, audio_seconds).mixture();
  }
  offline::Stereo audio = scenes[key];
  if (load.signal != Signal::speech) {
    // The squares of samples this small are denormal.
    audio.scale(load.signal == Signal::silence ? 0 : 1e-19);
  }
  std::vector<float> samples(audio.frames() * load.channels);
  for (std::size_t i = 0; i < samples.size(); ++i) {
    samples[i] = audio.at(i / load.channels, static_cast<int>(i % load.channels % 2));
  }
  return samples;
}

// Moves the property up and down by a thousandth of its range.
void change_on_every_buffer(GstElement* source, const Parameter& parameter) {
  const auto change = [](GstPad* pad, GstPadProbeInfo* info, gpointer data) {
    const auto& changing = *static_cast<const Parameter*>(data);
    const bool odd = GST_BUFFER_PTS(GST_PAD_PROBE_INFO_BUFFER(info)) / (10 * GST_MSECOND) % 2 == 1;
    g_object_set(GST_OBJECT_PARENT(GST_PAD_PEER(pad)), changing.name,
                 std::lerp(changing.minimum, changing.maximum, odd ? 0.3 : 0.301), nullptr);
    return GST_PAD_PROBE_OK;
  };
  const Owned<GstPad> pad(gst_element_get_static_pad(source, "src"));
  gst_pad_add_probe(pad.get(), GST_PAD_PROBE_TYPE_BUFFER, change, const_cast<Parameter*>(&parameter),
                    nullptr);
}

// Counts from the first output, so that starting up is left out.
double time_pipeline(const Workload& load) {
  const std::string description =
      "appsrc name=source format=time max-bytes=0 ! " + load.element + " ! fakesink";
  g_autoptr(GError) error = nullptr;
  const Owned<GstElement> pipeline(gst_parse_launch(description.c_str(), &error));
  if (error != nullptr) {
    throw Error(error->message);
  }
  const Owned<GstElement> source(gst_bin_get_by_name(GST_BIN(pipeline.get()), "source"));
  GstAppSrc* appsrc = GST_APP_SRC(source.get());
  gst_util_set_object_arg(G_OBJECT(appsrc), "caps", load.caps().c_str());
  if (!load.changing.empty()) {
    change_on_every_buffer(source.get(), parameter_named(method_of(load), load.changing));
  }
  gst_element_set_state(pipeline.get(), GST_STATE_PAUSED);
  for (auto& buffer : load.buffers()) {
    gst_app_src_push_buffer(appsrc, buffer.release());
  }
  gst_app_src_end_of_stream(appsrc);
  gst_element_get_state(pipeline.get(), nullptr, nullptr, 10 * GST_SECOND);
  const auto frames_left =
      static_cast<double>(gst_app_src_get_current_level_buffers(appsrc) * load.buffer_frames);

  const double start = seconds_on(CLOCK_PROCESS_CPUTIME_ID);
  gst_element_set_state(pipeline.get(), GST_STATE_PLAYING);
  const Owned<GstMessage> end(
      gst_bus_timed_pop_filtered(GST_ELEMENT_BUS(pipeline.get()), GST_CLOCK_TIME_NONE,
                                 static_cast<GstMessageType>(GST_MESSAGE_EOS | GST_MESSAGE_ERROR)));
  const double taken = seconds_on(CLOCK_PROCESS_CPUTIME_ID) - start;
  gst_element_set_state(pipeline.get(), GST_STATE_NULL);
  if (GST_MESSAGE_TYPE(end.get()) == GST_MESSAGE_ERROR) {
    gst_message_parse_error(end.get(), &error, nullptr);
    throw Error(load.element + ": " + error->message);
  }
  return taken * load.rate / frames_left;
}

double time_library(const Workload& load) {
  const std::vector<float> input = samples_of(load);
  std::vector<float> output(load.buffer_frames);
  Enhancer enhancer(Settings::defaults(method_of(load)), {}, load.rate);
  const double start = seconds_on(CLOCK_THREAD_CPUTIME_ID);
  for (std::size_t i = 0; i + 2 * output.size() <= input.size(); i += 2 * output.size()) {
    enhancer.process(&input[i], output.size(), output.data(), 1);
  }
  return (seconds_on(CLOCK_THREAD_CPUTIME_ID) - start) / audio_seconds;
}

double time_ladspa(const Workload& load) {
  const offline::Stereo audio{load.rate, samples_of(load)};
  std::array planes{audio.channel(0), audio.channel(1)};
  test::LadspaHost host(load.element, load.rate);
  host.activate();
  const double start = seconds_on(CLOCK_THREAD_CPUTIME_ID);
  host.run(std::move(planes), load.buffer_frames);
  return (seconds_on(CLOCK_THREAD_CPUTIME_ID) - start) / audio_seconds;
}

// One transform there and one back for each hop.
double time_transforms(const Workload& load) {
  const Framing framing = Enhancer(Settings::defaults(method_of(load)), {}, load.rate).framing();
  const Fft fft(framing.size);
  InverseRealFft inverse(framing.size);
  Bins samples(2 * framing.size);
  Bins spectrum(2 * framing.size);
  const double start = seconds_on(CLOCK_THREAD_CPUTIME_ID);
  for (int i = 0; i < audio_seconds * load.rate / framing.hop; ++i) {
    fft.transform(samples, spectrum);
    inverse.transform(spectrum, samples);
  }
  return (seconds_on(CLOCK_THREAD_CPUTIME_ID) - start) / audio_seconds;
}

}  // namespace

double seconds_on(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
}

std::string Workload::caps() const {
  return "audio/x-raw, layout=interleaved, format=" + format + ", rate=" + std::to_string(rate) +
         ", channels=" + std::to_string(channels) + ", channel-mask=(bitmask)0";
}

std::vector<Owned<GstBuffer>> Workload::buffers() const {
  GstAudioInfo from;
  GstAudioInfo to;
  gst_audio_info_set_format(&from, GST_AUDIO_FORMAT_F32, rate, channels, nullptr);
  gst_audio_info_set_format(&to, gst_audio_format_from_string(format.c_str()), rate, channels, nullptr);
  GstAudioConverter* converter = gst_audio_converter_new(GST_AUDIO_CONVERTER_FLAG_NONE, &from, &to, nullptr);
  std::vector<float> samples = samples_of(*this);
  std::vector<Owned<GstBuffer>> all;
  for (std::size_t frame = 0; (frame + buffer_frames) * channels <= samples.size(); frame += buffer_frames) {
    gpointer bytes = nullptr;
    gsize size = 0;
    gst_audio_converter_convert(converter, GST_AUDIO_CONVERTER_FLAG_NONE, &samples[frame * channels],
                                buffer_frames * from.bpf, &bytes, &size);
    GstBuffer* buffer = all.emplace_back(gst_buffer_new_wrapped(bytes, size)).get();
    GST_BUFFER_PTS(buffer) = GST_FRAMES_TO_CLOCK_TIME(frame, rate);
    GST_BUFFER_DURATION(buffer) = GST_FRAMES_TO_CLOCK_TIME(buffer_frames, rate);
  }
  gst_audio_converter_free(converter);
  return all;
}

double Workload::cpu_seconds() const {
  if (subject == Subject::pipeline) {
    return time_pipeline(*this);
  }
  if (subject == Subject::ladspa) {
    return time_ladspa(*this);
  }
  return subject == Subject::library ? time_library(*this) : time_transforms(*this);
}

}  // namespace dualmic::bench
