// The streaming engine and the approximations that the kernels rest on.
#include <glib.h>

#include <complex>

#include "support/faulty_device.h"
#include "support/whole_scene.h"
#include "tools/analysis/frames.h"
#include "tools/simulation/scene.h"

namespace {

using namespace dualmic;
using offline::Mono;
using offline::Random;
using offline::Stereo;

Settings framed(double duration, double overlap) {
  Settings settings = Settings::defaults(Method::mvdr);
  settings.frame_duration = duration;
  settings.overlap = overlap;
  return settings;
}

Mono run(Enhancer& enhancer, const Stereo& input, int channels, Random& random) {
  Mono output(input.frames() * channels);
  std::size_t written = 0;
  for (std::size_t read = 0; read < input.frames();) {
    const std::size_t count = std::min(random.index(700), input.frames() - read);
    const std::size_t promised = enhancer.output_frames(count);
    g_assert_cmpuint(enhancer.process(&input.samples[2 * read], count, &output[written * channels], channels),
                     ==, promised);
    read += count;
    written += promised;
    g_assert_cmpuint(enhancer.held(), ==, std::min<std::size_t>(read, enhancer.framing().delay()));
  }
  g_assert_cmpuint(written + enhancer.drain(output.data() + written * channels, channels), ==,
                   input.frames());
  return output;
}

void unit_gain_returns_the_input() {
  Random random(1);
  for (int trial = 0; trial < 150; ++trial) {
    const int rate = static_cast<int>(random.log_uniform(lowest_rate, highest_rate));
    Settings settings = framed(random.uniform(0.016, 0.064), random.uniform(0.5, 0.875));
    settings.bypass = true;
    settings.primary_channel = trial / 2 % 2;
    Enhancer enhancer(settings, {}, rate);
    const Framing framing = enhancer.framing();
    const int channels = 1 + trial % 2;
    for (const double longest : {3.0, 3.0 * framing.size}) {  // two runs through one engine
      const Stereo input =
          offline::sensor_noise(rate, static_cast<std::size_t>(random.uniform(1, longest)), random);
      const Mono output = run(enhancer, input, channels, random);
      for (std::size_t i = 0; i < output.size(); ++i) {
        g_assert_cmpfloat_with_epsilon(output[i], input.at(i / channels, settings.primary_channel), 1e-5);
      }
    }
  }
}

void split_filters_give_two_channels() {
  Random random(7);
  for (const auto& [rate, duration] :
       {std::pair{8000, 0.032}, {22050, 0.016}, {22050, 0.032}, {48000, 0.016}, {48000, 0.032}}) {
    const Framing framing = Framing::nearest(rate, duration, 0.5);
    const Stereo input = offline::sensor_noise(rate, framing.span, random);
    OutputFilters filters(framing.bins());
    filters.right.swap_inputs();
    filters.layout = OutputLayout::sides;
    Analyser analyser(framing);
    analyser.set_remove_offset(false);
    Synthesiser synthesiser(framing);
    for (const int first : {0, framing.hop}) {
      analyser.add(&input.samples[2L * first], framing.hop);
      synthesiser.add(analyser.analyse(), filters, 2);
    }
    Mono output(2L * framing.hop);
    synthesiser.read(0, framing.hop, output.data(), 2);
    for (std::size_t i = 0; i < output.size(); ++i) {
      g_assert_cmpfloat_with_epsilon(output[i], input.samples[i], 1e-5);
    }
  }
}

void spectra_are_the_windowed_dft() {
  Random random(2);
  for (const int rate : {8000, 11025, 16000, 44100}) {
    const Framing framing = Framing::nearest(rate, 0.025, 2.0 / 3);
    const Stereo input = offline::sensor_noise(rate, framing.size, random);
    Analyser analyser(framing);
    analyser.set_remove_offset(false);
    const Spectra* spectra = nullptr;
    for (int first = 0; first < framing.size; first += framing.hop) {
      analyser.add(&input.samples[2L * first], framing.hop);
      spectra = &analyser.analyse().spectra;
    }
    for (int i = 0; i < 2 * framing.bins(); ++i) {
      std::complex<double> sum;
      for (int n = 0; n < framing.size; ++n) {
        const int k = i / 2;
        sum += input.at(n, i % 2) * std::sin(G_PI * (n + 0.5) / framing.size) * 512 / framing.size *
               std::polar(1.0, -2 * G_PI * k * n / framing.size);
      }
      const Complex actual = spectra->at(i % 2)[i / 2];
      g_assert_cmpfloat(std::abs(sum - std::complex<double>(actual.re, actual.im)), <, 1e-4);
    }
  }
}

// A plain frame of 16 ms smears the harmonics of a 125 Hz voice into one another.
void short_frames_resolve_harmonics() {
  for (const int rate : {16000, 48000}) {
    const Framing framing = Framing::nearest(rate, 0.016, 0.5);
    g_assert_cmpint(framing.delay(), ==, rate * 16 / 1000 - 1);
    Stereo input{rate, Mono(2UL * rate)};
    for (std::size_t i = 0; i < input.frames(); ++i) {
      const double phase = 2 * G_PI * 125 * static_cast<double>(i) / rate;
      input.at(i, 0) = static_cast<float>(0.1 * (std::sin(4 * phase) + std::sin(5 * phase)));
    }
    double between = 0;
    double on = 0;
    offline::for_each_frame(input, framing, [&](const Frame& frame) {
      const auto power_at = [&](double hz) {
        return frame.complete ? norm(frame.spectra[0][static_cast<int>(hz / framing.bin_hz())]) : 0;
      };
      on += power_at(500);
      between += power_at(562.5);
    });
    g_assert_cmpfloat(db_from_power(between / on), <, -10);
  }
}

void sizes_are_fast() {
  g_assert_cmpint(Framing::nearest(16000, 0.025, 0.75).size, ==, 400);
  g_assert_cmpint(Framing::nearest(44100, 0.025, 0.75).size, ==, 1120);
  g_assert_cmpint(Framing::nearest(44100, 0.032, 0.5).size, ==, 1400);
  g_assert_cmpint(Framing::nearest(48000, 0.032, 0.5).hop, ==, 768);
  // LADSPA gives the duration as a float.
  for (int ms = 16; ms <= 64; ++ms) {
    const Framing framing = Framing::nearest(16000, static_cast<float>(ms / 1000.0), 0.5);
    g_assert_cmpint(framing.size / framing.span, ==, ms <= 20 ? 2 : 1);
  }
}

void silence_and_bad_samples_are_not_learned_from() {
  Random random(3);
  // A bad sample stays in the transform for this many hops.
  for (const auto& [duration, spoiled_frames] : {std::pair{0.032, 2}, {0.016, 4}}) {
    const Framing framing = Framing::nearest(16000, duration, 0.5);
    Stereo input = offline::sensor_noise(16000, 40UL * framing.hop, random);
    std::fill_n(&input.at(10UL * framing.hop, 0), 2 * 10 * framing.hop, 0.0F);
    input.at(25 * framing.hop + 7, 0) = NAN;
    input.at(30 * framing.hop + 9, 1) = -1e30F;
    Enhancer enhancer(framed(duration, 0.5), {}, 16000);
    const Mono output = run(enhancer, input, 1, random);
    g_assert_true(enhancer.rejected_samples());
    g_assert_true(std::ranges::all_of(output, [](float sample) { return std::abs(sample) < 10; }));
    int frames = 0;
    int complete_frames = 0;
    offline::for_each_frame(input, framing, [&](const Frame& frame) {
      ++frames;
      complete_frames += frame.complete ? 1 : 0;
    });
    g_assert_cmpint(frames, ==, 40 - 9);
    g_assert_cmpint(complete_frames, ==, 39 - 11 - 2 * spoiled_frames);
  }
}

void offset_is_removed_and_low_tones_stay() {
  for (const float offset : {0.0F, 0.3F}) {
    Stereo input{16000, Mono(2UL * 16000)};
    const auto tone = [](std::size_t i) {
      return 0.01 * std::sin(2 * G_PI * 80 * static_cast<double>(i) / 16000);
    };
    for (std::size_t i = 0; i < input.frames(); ++i) {
      input.at(i, 0) = offset + static_cast<float>(tone(i));
    }
    for (const double duration : {0.016, 0.032, 0.064}) {
      for (const double overlap : {0.5, 0.75, 0.875}) {
        const Mono output = test::enhance_whole(input, input, framed(duration, overlap)).before.speech;
        // An offset is known once a period of the deepest voice has passed.
        const std::size_t first = offset > 0 && duration * (1 - overlap) < 0.015 ? 480 : 0;
        for (std::size_t i = first; i < output.size(); ++i) {
          g_assert_cmpfloat_with_epsilon(output[i], tone(i), offset > 0 ? 2e-3 : 1e-4);
        }
      }
    }
  }
}

// Slowed to three quarters, the reader's pitch is near 75 Hz, so a short hop holds only part of a period.
void a_deep_voice_is_not_taken_for_an_offset() {
  for (const int rate : {8000, 16000, 48000}) {
    Mono voice = offline::resample(test::sentence(3), 12000, rate);
    // The recording has an offset and some rumble of its own.
    for (int pass = 0; pass < 3; ++pass) {
      const Mono low = test::low_passed(voice, 15, rate);
      std::ranges::transform(voice, low, voice.begin(), std::minus{});
    }
    const Stereo twice = offline::convolve(voice, {rate, {1, 1}}, voice.size());
    for (const double duration : {0.016, 0.025, 0.064}) {
      for (const double overlap : {0.5, 0.75, 0.875}) {
        Settings settings = framed(duration, overlap);
        settings.max_attenuation = 0;
        g_assert_cmpfloat(offline::si_sdr(voice, test::enhance(twice, settings)), >, 40);
      }
    }
  }
}

void approximations_keep_their_bounds() {
  for (int step = -9000; step <= 9000; ++step) {
    const float x = static_cast<float>(step) * 0.00997F;
    const float power = std::exp2(x);
    g_assert_cmpfloat_with_epsilon(fast_log2(power), std::log2(double{power}), 2e-5);
    g_assert_cmpfloat_with_epsilon(fast_exp2(x) / std::exp2(double{x}), 1, 1e-5);
    g_assert_cmpfloat_with_epsilon(fast_phasor(x).re, std::cos(double{x}), 1e-6 + 2e-7 * std::abs(x));
    g_assert_cmpfloat_with_epsilon(fast_phasor(x).im, std::sin(double{x}), 1e-6 + 2e-7 * std::abs(x));
    g_assert_cmpfloat_with_epsilon(fast_tanh(x / 8), std::tanh(x / 8.0), 1e-4);
  }
}

void convolution_is_the_direct_sum() {
  Random random(5);
  const Mono signal = offline::sensor_noise(16000, 3000, random).channel(0);
  const Stereo response = offline::sensor_noise(16000, 300, random);
  const Stereo heard = offline::convolve(signal, response, 3200);
  for (std::size_t i = 0; i < 2 * heard.frames(); ++i) {
    double sum = 0;
    for (std::size_t tap = 0; tap < response.frames() && tap <= i / 2; ++tap) {
      sum += i / 2 - tap < signal.size() ? signal[i / 2 - tap] * response.samples[2 * tap + i % 2] : 0;
    }
    g_assert_cmpfloat_with_epsilon(heard.samples[i], sum, 1e-3);
  }
}

void simulated_rooms_have_their_delay_and_decay() {
  Random random(6);
  const auto device = offline::Device::omnis(0.343);  // 16 samples
  const Stereo free = point_response(device, offline::Room::free_field(), {0, 100}, 16000, random);
  const auto peak = [&](int channel) {
    const Mono taps = free.channel(channel);
    return std::ranges::max_element(taps) - taps.begin();
  };
  g_assert_cmpint(peak(1) - peak(0), ==, 16);

  const Stereo room = point_response(device, offline::Room::random(0.6, random), {90, 1}, 16000, random);
  const auto energy_from = [&](std::ptrdiff_t frame) {
    return Stereo{16000, {room.samples.begin() + 2 * frame, room.samples.begin() + 2 * (frame + 1600)}}.power(
        0);
  };
  g_assert_cmpfloat_with_epsilon(db_from_power(energy_from(1600) / energy_from(4800)), 20, 1.5);
}

}  // namespace

int main(int argc, char** argv) {
  g_test_init(&argc, &argv, nullptr);
  g_test_add_func("/stft/unit-gain", unit_gain_returns_the_input);
  g_test_add_func("/stft/split", split_filters_give_two_channels);
  g_test_add_func("/stft/deep-voice", a_deep_voice_is_not_taken_for_an_offset);
  g_test_add_func("/stft/spectra", spectra_are_the_windowed_dft);
  g_test_add_func("/stft/sizes", sizes_are_fast);
  g_test_add_func("/stft/silence-and-bad-samples", silence_and_bad_samples_are_not_learned_from);
  g_test_add_func("/stft/offset", offset_is_removed_and_low_tones_stay);
  g_test_add_func("/fast-math/bounds", approximations_keep_their_bounds);
  g_test_add_func("/simulation/convolution", convolution_is_the_direct_sum);
  g_test_add_func("/stft/short-frames", short_frames_resolve_harmonics);
  g_test_add_func("/simulation/rooms", simulated_rooms_have_their_delay_and_decay);
  return g_test_run();
}
