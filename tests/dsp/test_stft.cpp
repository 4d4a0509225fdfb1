// The streaming engine and the approximations that the kernels rest on.
#include <glib.h>

#include <complex>

#include "stft/analyser.h"
#include "tools/simulation/scene.h"

namespace {

using namespace dualmic;
using offline::Mono;
using offline::Random;
using offline::Stereo;

// Channel 0 goes left and channel 1 right.
class Unchanged : public FrameHandler {
public:
  Unchanged(const Framing& framing, bool split) : filters_(framing.bins()) {
    filters_.right.swap_inputs();
    filters_.split = split;
  }
  const OutputFilters& filters_for(const Frame& frame) override {
    ++frames;
    complete_frames += frame.complete ? 1 : 0;
    return filters_;
  }

  int frames = 0;
  int complete_frames = 0;

private:
  OutputFilters filters_;
};

Mono run(Stft& stft, const Stereo& input, int channels, FrameHandler& handler, Random& random) {
  Mono output(input.frames() * channels);
  std::size_t written = 0;
  for (std::size_t read = 0; read < input.frames();) {
    const std::size_t count = std::min(random.index(700), input.frames() - read);
    const std::size_t promised = stft.output_frames(count);
    g_assert_cmpuint(
        stft.process(&input.samples[2 * read], count, &output[written * channels], channels, handler), ==,
        promised);
    read += count;
    written += promised;
    g_assert_cmpuint(stft.held(), ==, std::min<std::size_t>(read, stft.framing().delay()));
  }
  g_assert_cmpuint(written + stft.drain(&output[written * channels], channels, handler), ==, input.frames());
  return output;
}

void unit_gain_returns_the_input() {
  Random random(1);
  for (int trial = 0; trial < 150; ++trial) {
    const int rate = static_cast<int>(random.log_uniform(lowest_rate, highest_rate));
    const Framing framing = Framing::nearest(rate, random.uniform(0.008, 0.064), random.uniform(0.5, 0.875));
    Stft stft(framing);
    const int channels = 1 + trial % 2;
    Unchanged handler(framing, channels == 2);
    for (const double longest : {3.0, 3.0 * framing.size}) {  // two runs through one engine
      const Stereo input =
          offline::sensor_noise(rate, static_cast<std::size_t>(random.uniform(1, longest)), random);
      const Mono output = run(stft, input, channels, handler, random);
      for (std::size_t i = 0; i < output.size(); ++i) {
        g_assert_cmpfloat_with_epsilon(output[i], input.at(i / channels, static_cast<int>(i % channels)),
                                       1e-5);
      }
    }
  }
}

void spectra_are_the_windowed_dft() {
  Random random(2);
  for (const int rate : {8000, 11025, 16000, 44100}) {
    const Framing framing = Framing::nearest(rate, 0.025, 2.0 / 3);
    const Stereo input = offline::sensor_noise(rate, framing.size, random);
    struct Keep : Unchanged {
      using Unchanged::Unchanged;
      const OutputFilters& filters_for(const Frame& frame) override {
        spectra.assign(frame.spectra.begin(), frame.spectra.end());
        return Unchanged::filters_for(frame);
      }
      std::vector<Spectrum> spectra;
    } handler(framing, false);
    Mono output(framing.size);
    Stft(framing).process(input.samples.data(), input.frames(), output.data(), 1, handler);
    for (int i = 0; i < 2 * framing.bins(); ++i) {
      std::complex<double> sum;
      for (int n = 0; n < framing.size; ++n) {
        const int k = i / 2;
        sum += input.at(n, i % 2) * std::sin(G_PI * (n + 0.5) / framing.size) * 512 / framing.size *
               std::polar(1.0, -2 * G_PI * k * n / framing.size);
      }
      const Complex actual = handler.spectra[i % 2][i / 2];
      g_assert_cmpfloat(std::abs(sum - std::complex<double>(actual.re, actual.im)), <, 1e-4);
    }
  }
}

void sizes_are_fast() {
  g_assert_cmpint(Framing::nearest(16000, 0.025, 0.75).size, ==, 400);
  g_assert_cmpint(Framing::nearest(44100, 0.025, 0.75).size, ==, 1120);
  g_assert_cmpint(Framing::nearest(44100, 0.032, 0.5).size, ==, 1400);
  g_assert_cmpint(Framing::nearest(48000, 0.032, 0.5).hop, ==, 768);
}

void silence_and_bad_samples_are_not_learned_from() {
  Random random(3);
  const Framing framing = Framing::nearest(16000, 0.032, 0.5);
  Stereo input = offline::sensor_noise(16000, 40UL * framing.hop, random);
  std::fill_n(&input.at(10UL * framing.hop, 0), 2 * 10 * framing.hop, 0.0F);
  input.at(25 * framing.hop + 7, 0) = NAN;
  input.at(30 * framing.hop + 9, 1) = -1e30F;
  Stft stft(framing);
  Unchanged handler(framing, false);
  const Mono output = run(stft, input, 1, handler, random);
  g_assert_true(stft.rejected_samples());
  g_assert_true(std::ranges::all_of(output, [](float sample) { return std::abs(sample) < 10; }));
  g_assert_cmpint(handler.frames, ==, 41 - 9);
  g_assert_cmpint(handler.complete_frames, ==, 39 - 11 - 2 * 2);
}

void offset_is_removed_and_low_tones_stay() {
  Random random(4);
  const Framing framing = Framing::nearest(16000, 0.032, 0.5);
  for (const float offset : {0.0F, 0.3F}) {
    Stereo input{16000, Mono(2UL * 16000)};
    const auto tone = [](std::size_t i) {
      return 0.01 * std::sin(2 * G_PI * 80 * static_cast<double>(i) / 16000);
    };
    for (std::size_t i = 0; i < input.frames(); ++i) {
      input.at(i, 0) = offset + static_cast<float>(tone(i));
    }
    Stft stft(framing);
    stft.set_remove_offset(true);
    Unchanged handler(framing, false);
    const Mono output = run(stft, input, 1, handler, random);
    for (std::size_t i = 0; i < output.size(); ++i) {
      g_assert_cmpfloat_with_epsilon(output[i], tone(i), offset > 0 ? 2e-3 : 1e-4);
    }
  }
}

void approximations_keep_their_bounds() {
  for (int step = -9000; step <= 9000; ++step) {
    const float x = static_cast<float>(step) * 0.00997F;
    const float power = std::exp2(x);
    g_assert_cmpfloat_with_epsilon(fast_log2(power), std::log2(double{power}), 2e-5);
    g_assert_cmpfloat_with_epsilon(fast_exp2(x) / std::exp2(double{x}), 1, 1e-5);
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
  g_test_add_func("/stft/spectra", spectra_are_the_windowed_dft);
  g_test_add_func("/stft/sizes", sizes_are_fast);
  g_test_add_func("/stft/silence-and-bad-samples", silence_and_bad_samples_are_not_learned_from);
  g_test_add_func("/stft/offset", offset_is_removed_and_low_tones_stay);
  g_test_add_func("/fast-math/bounds", approximations_keep_their_bounds);
  g_test_add_func("/simulation/convolution", convolution_is_the_direct_sum);
  g_test_add_func("/simulation/rooms", simulated_rooms_have_their_delay_and_decay);
  return g_test_run();
}
