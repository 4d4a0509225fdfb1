// What the network is trained on: the examples' targets, and the loss's gradient.
#include <glib.h>

#include <numeric>

#include "support/speech.h"
#include "tools/analysis/metrics.h"
#include "tools/training/loss.h"
#include "tools/training/training_example.h"

namespace {

using namespace dualmic;
using namespace dualmic::training;

std::vector<std::int16_t> as_clip(const Mono& sound) {
  std::vector<std::int16_t> clip(sound.size());
  std::ranges::transform(sound, clip.begin(), [](float x) { return std::lround(clamp(x, -1, 1) * 32767); });
  return clip;
}

const Sources& sources() {
  static const std::array clips = [] {
    Random random(1);
    return std::array{as_clip(test::sentence(0)), as_clip(wind(samples_in(3), random)),
                      as_clip({1, 0.5F, 0, 0.5F, 0.2F, 0.1F})};
  }();
  static const Sources all = [] {
    Sources made;
    made.speakers.add(clips[0], 1);
    made.performers.add(clips[0], 1);
    made.noises.add(clips[1], 1);
    made.responses.add(clips[2], 1);
    return made;
  }();
  return all;
}

// The target's share of the mixture is about 1 if the two are in step, and about 0 if they are not. Returns
// whether the target was loud enough to tell.
bool expect_target_in_step(const TrainingExample& example) {
  const Mono mixture = example.mixture.channel(0);
  const Mono target = example.output.channel(0);
  const double energy = offline::energy(target);
  if (energy <= 0.1 * offline::energy(mixture)) {
    return false;
  }
  g_assert_cmpfloat(std::inner_product(target.begin(), target.end(), mixture.begin(), 0.0) / energy, >, 0.7);
  return true;
}

void examples_are_whole_and_hold_their_targets() {
  Random random(1);
  int checked = 0;
  for (int scenes = 0; scenes < 12; ++scenes) {
    const TrainingScene scene(sources(), random);
    for (int examples = 0; examples < 8; ++examples) {
      const TrainingExample example(scene, random);
      const auto needed = static_cast<std::size_t>(example.chunks) * chunk_frames * example.framing.hop;
      for (const Stereo* sound : {&example.mixture, &example.masks, &example.output}) {
        g_assert_cmpuint(sound->frames(), >=, needed + example.framing.size);
        g_assert_true(std::ranges::all_of(sound->samples, [](float x) { return std::isfinite(x); }));
      }
      checked += expect_target_in_step(example) ? 1 : 0;
    }
  }
  g_assert_cmpint(checked, >, 12 * 8 / 2);
}

// Two voices, of which one is chosen, in noise that the beam partly cancels.
std::vector<FrameTruth> random_truth(int bins, float noise_level, Random& random) {
  std::vector truth(32, FrameTruth(bins));
  const auto draw = [&](float level) { return level * Complex{random.normal(), random.normal()}; };
  for (FrameTruth& frame : truth) {
    for (int k = 0; k < bins; ++k) {
      const Complex chosen = draw(1);
      const Complex voices = chosen + draw(0.5F);
      const Complex cancelled = draw(noise_level);
      frame.wanted.set(k, chosen);
      frame.chosen.set(k, chosen);
      frame.voices.set(k, voices);
      frame.cancelled.set(k, cancelled);
      frame.input.set(k, voices + cancelled + draw(noise_level));
    }
  }
  return truth;
}

void the_loss_s_gradient_matches_finite_differences() {
  Random random(2);
  const Framing framing = Framing::nearest(rate, 0.032, 0.5);
  Loss loss(framing);
  for (const float noise_level : {0.1F, 2.0F}) {
    const std::vector<FrameTruth> truth = random_truth(framing.speech_bins(), noise_level, random);
    for (const auto part : {&Loss::of_masks, &Loss::of_gains}) {
      const auto loss_at = [&](std::span<const OutputRows> outputs, std::span<OutputRows> slopes) {
        LossTerms terms;
        (loss.*part)(truth, outputs, slopes, terms);
        return terms.spectral + terms.energy + terms.lost + terms.masks;
      };
      std::vector<OutputRows> outputs(truth.size());
      for (OutputRows& frame : outputs) {
        std::ranges::generate(frame.values, [&] { return static_cast<float>(random.uniform(0.2, 0.8)); });
      }
      std::vector<OutputRows> slopes(truth.size());
      loss_at(outputs, slopes);

      // Steps that follow the signs of the slopes find any slope that is in the wrong band or frame.
      constexpr float step = 0.002F;
      std::vector<OutputRows> unused(truth.size());
      for (const int row : {0, 1}) {
        std::vector above = outputs;
        std::vector below = outputs;
        double slope = 0;
        for (std::size_t t = 0; t < truth.size(); ++t) {
          for (int b = 0; b < neural::band_count; ++b) {
            above[t][row][b] += std::copysign(step, slopes[t][row][b]);
            below[t][row][b] -= std::copysign(step, slopes[t][row][b]);
            slope += std::abs(slopes[t][row][b]);
          }
        }
        const double expected = (loss_at(above, unused) - loss_at(below, unused)) / (2 * step);
        g_assert_cmpfloat_with_epsilon(slope / expected, 1, 0.02);
      }
    }
  }
}

}  // namespace

int main(int argc, char** argv) {
  g_test_init(&argc, &argv, nullptr);
  g_test_add_func("/training/examples", examples_are_whole_and_hold_their_targets);
  g_test_add_func("/training/loss-gradient", the_loss_s_gradient_matches_finite_differences);
  return g_test_run();
}
