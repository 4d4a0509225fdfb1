#include "tools/training/sources.h"

#include <algorithm>
#include <complex>
#include <numeric>

#include "core/fast_math.h"

namespace dualmic::training {
namespace {

using std::numbers::pi;

Mono normalised(Mono sound) {
  const float energy = std::transform_reduce(sound.begin(), sound.end(), sound.begin(), tiny_power);
  const float gain = std::sqrt(static_cast<float>(sound.size()) / energy);
  for (float& sample : sound) {
    sample *= gain;
  }
  return sound;
}

Mono looped(std::span<const std::int16_t> clip, std::size_t from, std::size_t frames) {
  Mono sound(frames);
  for (std::size_t done = 0; done < frames; from = 0) {
    const std::size_t count = std::min(frames - done, clip.size() - from);
#pragma omp simd
    for (std::size_t i = 0; i < count; ++i) {
      sound[done + i] = clip[from + i];
    }
    done += count;
  }
  return sound;
}

float pole_at(double hz) { return smoothing(1.0 / rate, 1 / (2 * pi * hz)); }

Mono hiss(std::size_t frames, double corner_hz, double white_share, Random& random) {
  Mono sound(frames);
  const float pole = pole_at(corner_hz);
  float low = 0;
  float lower = 0;
  for (float& sample : sound) {
    const float white = random.normal();
    low = mix(low, white, pole);
    lower = mix(lower, low, pole);
    sample = lower + static_cast<float>(white_share) * (low + 0.1F * white);
  }
  return normalised(std::move(sound));
}

// Wanders in level by about `depth_db`.
void modulate(Mono& sound, double seconds, double depth_db, Random& random) {
  const float pole = smoothing(1.0 / rate, seconds / 2);
  float gain = 1;
  for (std::size_t i = 0; i < sound.size();) {
    const auto target = static_cast<float>(amplitude_from_db(depth_db * random.uniform(-1, 1)));
    const std::size_t end = std::min(sound.size(), i + samples_in(seconds * random.uniform(0.5, 1.5)));
    for (; i < end; ++i) {
      gain = mix(gain, target, pole);
      sound[i] *= gain;
    }
  }
}

// A steady pitch with harmonics: mains buzz, a motor or an alarm.
Mono hum(std::size_t frames, Random& random) {
  const double hz = random.chance(0.4) ? (random.chance(0.5) ? 50 : 60) : random.log_uniform(70, 2500);
  const double fall = random.uniform(0.2, 2);
  Mono period(4096);
  for (int harmonic = 1; harmonic * hz < rate / 2.0 && harmonic < 60; ++harmonic) {
    std::complex<double> phasor =
        std::polar(random.uniform() * std::pow(harmonic, -fall), random.uniform(0, 7));
    const std::complex<double> turn = std::polar(1.0, 2 * pi * harmonic / static_cast<double>(period.size()));
    for (float& sample : period) {
      sample += static_cast<float>((phasor *= turn).real());
    }
  }
  Mono sound(frames);
  const double step = hz / rate * static_cast<double>(period.size());
  for (std::size_t i = 0; i < frames; ++i) {
    sound[i] = period[static_cast<std::size_t>(static_cast<double>(i) * step) % period.size()];
  }
  return normalised(std::move(sound));
}

// Knocks, drips, keys and dishes: at random times, a burst of noise and a few damped resonances.
Mono clatter(std::size_t frames, Random& random) {
  Mono sound(frames);
  const double gap = random.log_uniform(0.06, 0.9);
  const double ring = random.log_uniform(0.002, 0.09);
  const double lowest_hz = random.log_uniform(100, 2500);
  const double burst = random.log_uniform(0.05, 2);
  for (std::size_t start = 0; start < frames; start += samples_in(gap * random.log_uniform(0.1, 3))) {
    const double level = random.log_uniform(0.07, 1);
    for (std::size_t modes = 1 + random.index(4); modes > 0; --modes) {
      const double seconds = ring * random.uniform(0.3, 1.3);
      const auto turn = static_cast<std::complex<float>>(
          std::polar(std::exp(-1 / (seconds * rate)), 2 * pi * random.log_uniform(lowest_hz, 7800) / rate));
      Complex phasor{static_cast<float>(level * random.uniform(0.2, 1)), 0};
      for (std::size_t i = start; i < std::min(frames, start + samples_in(5 * seconds)); ++i) {
        phasor = phasor * Complex{turn.real(), turn.imag()};
        sound[i] += phasor.im;
      }
    }
    const double seconds = random.log_uniform(0.001, 0.02);
    const float decay = 1 - smoothing(1.0 / rate, seconds);
    auto envelope = static_cast<float>(level * burst);
    for (std::size_t i = start; i < std::min(frames, start + samples_in(5 * seconds)); ++i) {
      sound[i] += (envelope *= decay) * random.normal();
    }
  }
  return normalised(std::move(sound));
}

void filter(Stereo& sound, double hz, double damping, double low_gain, double band_gain) {
  // A state-variable filter, whose outputs are added to the sound.
  const double g = std::tan(pi * hz / rate);
  for (const int channel : {0, 1}) {
    double band_state = 0;
    double low_state = 0;
    for (std::size_t i = 0; i < sound.frames(); ++i) {
      float& sample = sound.at(i, channel);
      const double band = (band_state + g * (sample - low_state)) * (1 / (1 + g * (g + damping)));
      const double low = low_state + g * band;
      band_state = 2 * band - band_state;
      low_state = 2 * low - low_state;
      sample += static_cast<float>(low_gain * low + band_gain * damping * band);
    }
  }
}

}  // namespace

void Clips::add(std::span<const std::int16_t> samples, double weight) {
  clips_.push_back(samples);
  weight_so_far_.push_back(weight + (weight_so_far_.empty() ? 0 : weight_so_far_.back()));
}

std::span<const std::int16_t> Clips::draw(Random& random) const {
  return clips_.at(std::ranges::lower_bound(weight_so_far_, random.uniform(0, weight_so_far_.back())) -
                   weight_so_far_.begin());
}

Mono Sources::utterance(std::span<const std::int16_t> speaker, std::size_t frames, Random& random) {
  constexpr std::size_t window = samples_in(0.02);
  const auto energy_at = [&](std::size_t at) {
    const auto part = speaker.subspan(at, window);
    return std::inner_product(part.begin(), part.end(), part.begin(), 0.0);
  };
  std::size_t start = random.index(speaker.size() - window);
  for (int attempt = random.chance(0.5) ? 8 : 0; attempt > 0; --attempt) {
    const std::size_t other = random.index(speaker.size() - window);
    start = energy_at(other) < energy_at(start) ? other : start;
  }
  // The level is taken over a longer stretch, so that a breath is not made as loud as a word.
  Mono sound = normalised(looped(speaker, start, std::max(frames, samples_in(3))));
  sound.resize(frames);
  if (random.chance(0.2)) {
    modulate(sound, 1, 5, random);
  }
  const std::size_t fade = std::min(samples_in(0.01), frames / 2);
  for (std::size_t i = 0; i < fade; ++i) {
    sound[i] *= static_cast<float>(i) / static_cast<float>(fade);
    sound[frames - 1 - i] *= static_cast<float>(i) / static_cast<float>(fade);
  }
  return sound;
}

Stereo Sources::measured_response(Random& random) const {
  const auto clip = responses.draw(random);
  Stereo response{rate, {clip.begin(), clip.end()}};
  for (std::size_t i = random.chance(0.5) ? response.frames() : 0; i > 0; --i) {
    std::swap(response.at(i - 1, 0), response.at(i - 1, 1));
  }
  return response;
}

Mono Sources::noise(std::size_t frames, Random& random) const {
  const double kind = random.uniform();
  Mono sound;
  if (kind < 0.11) {
    sound = hiss(frames, random.log_uniform(50, 8000), random.uniform(), random);
  } else if (kind < 0.14) {
    sound = hum(frames, random);
  } else if (kind < 0.22) {
    sound = clatter(frames, random);
  } else {
    const auto clip = noises.draw(random);
    sound = normalised(looped(clip, random.index(clip.size()), frames));
  }
  if (random.chance(kind < 0.14 ? 0.5 : 0.1)) {
    modulate(sound, random.log_uniform(0.05, 2), random.uniform(2, 12), random);
  }
  if (random.chance(0.25)) {
    const Mono other = noise(frames, random);
    const auto gain = static_cast<float>(random.log_uniform(0.2, 1));
    std::ranges::transform(sound, other, sound.begin(), [gain](float a, float b) { return a + gain * b; });
  }
  return sound;
}

Mono wind(std::size_t frames, Random& random) {
  Mono sound = hiss(frames, random.log_uniform(40, 300), random.uniform(0, 0.1), random);
  modulate(sound, random.log_uniform(0.1, 1), 15, random);
  return sound;
}

void colour(Stereo& sound, double db, Random& random) {
  const auto change = [&] { return amplitude_from_db(random.uniform(-db, db)) - 1; };
  const double shelf = change();
  filter(sound, random.log_uniform(100, 4000), 2, shelf, shelf / 2);
  for (int peak = 0; peak < 2; ++peak) {
    filter(sound, random.log_uniform(150, 7000), random.uniform(0.5, 2), 0, change());
  }
}

}  // namespace dualmic::training
