#include "driver.h"

#include <algorithm>
#include <numbers>
#include <numeric>

#include "tools/simulation/random.h"

namespace dualmic::test {
namespace {

// GstAudio's conversion, which the element does not use for this.
void convert(const void* from, GstAudioFormat from_format, void* to, GstAudioFormat to_format,
             std::size_t count) {
  GstAudioInfo from_info;
  GstAudioInfo to_info;
  gst_audio_info_set_format(&from_info, from_format, 16000, 1, nullptr);
  gst_audio_info_set_format(&to_info, to_format, 16000, 1, nullptr);
  GstAudioConverter* converter =
      gst_audio_converter_new(GST_AUDIO_CONVERTER_FLAG_NONE, &from_info, &to_info, nullptr);
  void* input = const_cast<void*>(from);
  fail_unless(
      gst_audio_converter_samples(converter, GST_AUDIO_CONVERTER_FLAG_NONE, &input, count, &to, count));
  gst_audio_converter_free(converter);
}

}  // namespace

std::string Format::caps() const {
  return "audio/x-raw, channels=" + std::to_string(channels) + ", format=" + samples +
         ", rate=" + std::to_string(rate) + (planar ? ", layout=non-interleaved" : ", layout=interleaved") +
         extra_fields;
}

Owned<GstElement> make_element(Method method, const std::string& properties) {
  GError* error = nullptr;
  GstElement* element = gst_parse_launch((method_name(method) + (" " + properties)).c_str(), &error);
  fail_if(error != nullptr, "%s", error != nullptr ? error->message : "");
  return Owned<GstElement>(GST_ELEMENT(gst_object_ref_sink(element)));
}

Driver::Driver(Method method, const std::string& properties, const Format& format, const char* downstream)
    : format_(format), bus_(gst_bus_new()) {
  const Owned<GstElement> made = make_element(method, properties);
  gst_element_set_bus(made.get(), bus_.get());
  harness_ = gst_harness_new_with_element(made.get(), "sink", "src");
  gst_harness_set_sink_caps_str(harness_, downstream);
  gst_pad_add_probe(harness_->sinkpad, GST_PAD_PROBE_TYPE_DATA_DOWNSTREAM, record, this, nullptr);
  gst_harness_set_src_caps_str(harness_, format.caps().c_str());
}

Driver::~Driver() {
  gst_bus_set_flushing(bus_.get(), TRUE);
  gst_harness_teardown(harness_);
}

GstPadProbeReturn Driver::record(GstPad* /*pad*/, GstPadProbeInfo* info, gpointer driver) {
  Driver& self = *static_cast<Driver*>(driver);
  if (GST_IS_EVENT(info->data)) {
    GstEvent* event = GST_PAD_PROBE_INFO_EVENT(info);
    self.last_event = GST_EVENT_TYPE(event);
    self.frames_before_last_event = self.frames_out();
    if (self.last_event == GST_EVENT_CAPS) {
      GstCaps* caps = nullptr;
      gst_event_parse_caps(event, &caps);
      fail_unless(gst_audio_info_from_caps(&self.output_format, caps));
    }
    return GST_PAD_PROBE_OK;
  }
  GstBuffer* buffer = GST_PAD_PROBE_INFO_BUFFER(info);
  const GstAudioInfo& format = self.output_format;
  GstMapInfo map;
  fail_unless(gst_buffer_map(buffer, &map, GST_MAP_READ));
  fail_unless(map.size > 0 && map.size % format.bpf == 0);
  const std::size_t frames = map.size / format.bpf;
  const std::size_t count = frames * format.channels;
  self.samples.resize(self.samples.size() + count);
  convert(map.data, format.finfo->format, &self.samples[self.samples.size() - count], GST_AUDIO_FORMAT_F32,
          count);
  gst_buffer_unmap(buffer, &map);
  self.outputs.push_back({Owned<GstBuffer>(buffer), self.frames_out(), frames});
  GST_PAD_PROBE_INFO_FLOW_RETURN(info) = self.on_output();
  return GST_PAD_PROBE_HANDLED;
}

void Driver::set(const char* property, const char* value) const {
  gst_util_set_object_arg(G_OBJECT(element()), property, value);
}

void Driver::set_format(const Format& format) {
  format_ = format;
  const Owned<GstCaps> caps(gst_caps_from_string(format.caps().c_str()));
  send(gst_event_new_caps(caps.get()));
}

GstBuffer* Driver::buffer(std::span<const float> interleaved) {
  const int channels = format_.channels;
  GstAudioInfo info;
  gst_audio_info_set_format(&info, gst_audio_format_from_string(format_.samples), format_.rate, channels,
                            nullptr);
  const std::size_t frames = interleaved.size() / channels;
  const std::size_t plane = frames * info.bpf / channels;
  // The planes lie in reverse order with holes between them, so that only the meta can find them.
  std::vector<gsize> offsets(channels);
  for (int channel = 0; channel < channels; ++channel) {
    offsets[channel] = (channels - 1 - channel) * (plane + 8);
  }
  const std::size_t size = format_.planar ? offsets[0] + plane : channels * plane;
  auto* bytes = static_cast<guint8*>(g_malloc0(size + 1));
  GstBuffer* made = gst_buffer_new_wrapped_full(GstMemoryFlags{}, bytes, size + 1, 0, size, bytes, g_free);
  if (format_.planar) {
    for (int channel = 0; channel < channels; ++channel) {
      convert(channel_of(interleaved, channel, channels).data(), GST_AUDIO_FORMAT_F32,
              bytes + offsets[channel], info.finfo->format, frames);
    }
    info.layout = GST_AUDIO_LAYOUT_NON_INTERLEAVED;
    gst_buffer_add_audio_meta(made, &info, frames, offsets.data());
  } else if (frames > 0) {
    convert(interleaved.data(), GST_AUDIO_FORMAT_F32, bytes, info.finfo->format, interleaved.size());
  }
  GST_BUFFER_PTS(made) = clock;
  if (GST_CLOCK_TIME_IS_VALID(clock)) {
    clock += GST_FRAMES_TO_CLOCK_TIME(frames, format_.rate);
  }
  return made;
}

void Driver::feed(std::span<const float> stereo, std::size_t frames_per_buffer) {
  while (!stereo.empty()) {
    const std::size_t count = std::min(stereo.size(), format_.channels * frames_per_buffer);
    fail_unless_equals_int(push(buffer(stereo.first(count))), GST_FLOW_OK);
    stereo = stereo.subspan(count);
  }
}

void Driver::send(GstEvent* event) const { fail_unless(gst_harness_push_event(harness_, event)); }

void Driver::send_segment(GstClockTime start, double rate) const {
  GstSegment segment;
  gst_segment_init(&segment, GST_FORMAT_TIME);
  segment.start = start;
  segment.rate = rate;
  send(gst_event_new_segment(&segment));
}

void Driver::flush() const {
  send(gst_event_new_flush_start());
  send(gst_event_new_flush_stop(TRUE));
  send_segment();
}

const Samples& Driver::run(std::span<const float> stereo, std::size_t frames_per_buffer) {
  feed(stereo, frames_per_buffer);
  send(gst_event_new_segment_done(GST_FORMAT_TIME, -1));
  return samples;
}

std::vector<Owned<GstMessage>> Driver::messages(GstMessageType type) const {
  std::vector<Owned<GstMessage>> found;
  while (GstMessage* message = gst_bus_pop_filtered(bus_.get(), type)) {
    found.emplace_back(message);
  }
  return found;
}

std::vector<double> extremes(const Parameter& parameter) {
  if (parameter.field.type == ParameterType::channel_pair) {
    return {static_cast<double>(ChannelPair(0, 1)), static_cast<double>(ChannelPair(1, 0))};
  }
  if (parameter.choices.empty()) {
    return {parameter.minimum, parameter.field.type == ParameterType::boolean ? 1 : parameter.maximum};
  }
  std::vector<double> all(parameter.choices.size());
  std::iota(all.begin(), all.end(), 0);
  return all;
}

std::string as_text(double value) {
  std::array<char, G_ASCII_DTOSTR_BUF_SIZE> text{};
  return g_ascii_dtostr(text.data(), text.size(), value);
}

std::string text_of(GstMessage* message) {
  g_autoptr(GError) error = nullptr;
  gst_structure_get(gst_message_get_structure(message), "gerror", G_TYPE_ERROR, &error, nullptr);
  return error->message;
}

double number_in(const Owned<GstMessage>& message, const char* field) {
  double number = 0;
  fail_unless(gst_structure_get_double(gst_message_get_structure(message.get()), field, &number), "%s",
              field);
  return number;
}

Samples voice_in_noise(std::size_t frames, int rate, int seed) {
  offline::Random random(seed);
  const auto voice = [seed](double time) {
    const double envelope = std::max(0.0, std::sin(2 * std::numbers::pi * 3 * time - 1));
    const double phase = 2 * std::numbers::pi * (130 + seed % 50) * time + 9 * std::sin(11 * time);
    // The first 24 harmonics, all equally strong.
    return 0.006 * envelope * std::sin(24.5 * phase + 1e-9) / std::sin(0.5 * phase + 1e-9 / 49);
  };
  Samples stereo(2 * frames);
  float shared_noise = 0;
  for (std::size_t i = 0; i < frames; ++i) {
    const double time = static_cast<double>(i) / rate;
    shared_noise = 0.8F * shared_noise + 0.003F * random.normal();
    stereo[2 * i] = static_cast<float>(voice(time)) + shared_noise + 0.001F * random.normal();
    stereo[2 * i + 1] =
        0.5F * static_cast<float>(voice(time - 28e-6)) + shared_noise + 0.001F * random.normal();
  }
  return stereo;
}

Samples channel_of(std::span<const float> interleaved, int channel, int channels) {
  Samples one(interleaved.size() / channels);
  for (std::size_t i = 0; i < one.size(); ++i) {
    one[i] = interleaved[channels * i + channel];
  }
  return one;
}

Samples joined(std::initializer_list<Samples> parts) {
  Samples all;
  for (const Samples& part : parts) {
    all.insert(all.end(), part.begin(), part.end());
  }
  return all;
}

float largest_difference(std::span<const float> first, std::span<const float> second) {
  fail_unless(first.size() == second.size(), "%zu samples against %zu", first.size(), second.size());
  float largest = 0;
  for (std::size_t i = 0; i < first.size(); ++i) {
    const float difference = std::abs(first[i] - second[i]);
    largest = std::isnan(difference) ? INFINITY : std::max(largest, difference);
  }
  return largest;
}

Samples enhanced(Enhancer& enhancer, std::span<const float> stereo) {
  Samples mono(stereo.size() / 2);
  const std::size_t made = enhancer.process(stereo.data(), mono.size(), mono.data(), 1);
  enhancer.drain(mono.data() + made, 1);
  return mono;
}

}  // namespace dualmic::test
