#include "tools/simulation/long_scene.h"

#include <algorithm>

#include "core/fast_math.h"
#include "tools/analysis/synchronise.h"

namespace dualmic::offline {
namespace {

constexpr std::size_t piece_frames = 1 << 20;
constexpr double highest_peak = 0.9;

struct Level {
  void add(const Stereo& piece) {
    energy += piece.power(0) * static_cast<double>(piece.frames());
    const auto [lowest, highest] = std::ranges::minmax(piece.samples);
    peak = std::max({peak, -static_cast<double>(lowest), static_cast<double>(highest)});
  }
  double gain_to(double wanted_energy) const { return energy > 0 ? std::sqrt(wanted_energy / energy) : 0; }

  double energy = 0;
  double peak = 0;
};

}  // namespace

Sound played_once(std::span<const float> signal, std::size_t start, Stereo response) {
  return [signal, start, response = std::move(response)](std::size_t first, std::size_t frames) {
    const auto from = static_cast<std::ptrdiff_t>(first - start - response.frames());
    return after_build_up(slice(signal, from, frames + response.frames()), response);
  };
}

Sound played_in_a_loop(std::span<const float> recording, Stereo response, Random& random) {
  return [recording, response = std::move(response), start = random.index(recording.size())](
             std::size_t first, std::size_t frames) {
    return after_build_up(excerpt_from(recording, start + first, frames + response.frames()), response);
  };
}

Sound looped(const Stereo& recording, Random& random) {
  return [&recording, start = random.index(recording.frames())](std::size_t first, std::size_t frames) {
    return Stereo{recording.rate, excerpt_from(recording.samples, 2 * (start + first), 2 * frames)};
  };
}

Sound sum_of(std::vector<Sound> sounds) {
  return [sounds = std::move(sounds)](std::size_t first, std::size_t frames) {
    Stereo sum = sounds.front()(first, frames);
    for (const Sound& sound : std::span(sounds).subspan(1)) {
      sum.add(sound(first, frames));
    }
    return sum;
  };
}

Sound hiss(int rate, Random& random) {
  return [rate, seed = random.index(SIZE_MAX)](std::size_t first, std::size_t frames) {
    Random own(seed + first);
    return sensor_noise(rate, frames, own);
  };
}

Stereo early_part_of(Stereo response) {
  constexpr float direct_share = 0.3F;  // of the strongest tap, which may be a reflection
  const Mono primary = response.channel(0);
  const auto [lowest, highest] = std::ranges::minmax(primary);
  const auto direct = std::ranges::find_if(
      primary, [least = direct_share * max(-lowest, highest)](float tap) { return std::abs(tap) >= least; });
  for (std::ptrdiff_t i = 0; i < std::ssize(response.samples); ++i) {
    const std::ptrdiff_t late = i / 2 - (direct - primary.begin());
    response.samples[i] *=
        1 - ramp(static_cast<float>(late) / static_cast<float>(response.rate), 0.045F, 0.055F);
  }
  return response;
}

void LongScene::render(std::optional<double> speech_power, const std::function<void(const Piece&)>& visit,
                       const std::function<void(double)>& progress) const {
  const auto for_each_piece = [&](double done, const auto& body) {
    for (std::size_t first = 0; first < frames; first += piece_frames) {
      body(first, std::min(piece_frames, frames - first));
      progress(done + static_cast<double>(first) / static_cast<double>(2 * frames));
    }
  };
  Level spoken;
  std::vector<Level> levels(noises.size());
  for_each_piece(0, [&](std::size_t first, std::size_t count) {
    spoken.add(speech(first, count));
    for (std::size_t i = 0; i < noises.size(); ++i) {
      levels[i].add(noises[i].sound(first, count));
    }
  });

  std::vector<double> over_speech;
  double peak = spoken.peak;
  for (std::size_t i = 0; i < noises.size(); ++i) {
    peak += over_speech.emplace_back(levels[i].gain_to(spoken.energy * power_from_db(-noises[i].snr_db))) *
            levels[i].peak;
  }
  const double gain = std::min(speech_power ? spoken.gain_to(*speech_power * static_cast<double>(frames)) : 1,
                               highest_peak / peak);
  for_each_piece(0.5, [&](std::size_t first, std::size_t count) {
    Piece piece{quiet_scene(speech(first, count)), early(first, count)};
    piece.parts.speech.scale(gain);
    piece.early.scale(gain);
    for (std::size_t i = 0; i < noises.size(); ++i) {
      piece.parts.noise.add(noises[i].sound(first, count), gain * over_speech[i]);
    }
    visit(piece);
  });
}

}  // namespace dualmic::offline
