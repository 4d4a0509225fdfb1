// What the network is trained on: the examples' targets, and the loss's gradient.
#include <glib.h>

#include <numeric>

#include "support/speech.h"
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

// The target's share of the mixture is about 1 if the two are in step, and about 0 if they are not.
void expect_target_in_step(const TrainingExample& example) {
  const Mono mixture = example.mixture.channel(0);
  const Mono target = example.output.channel(0);
  const double energy = std::inner_product(target.begin(), target.end(), target.begin(), 0.0);
  if (energy > 0.1 * std::inner_product(mixture.begin(), mixture.end(), mixture.begin(), 0.0)) {
    g_assert_cmpfloat(std::inner_product(target.begin(), target.end(), mixture.begin(), 0.0) / energy, >,
                      0.7);
  }
}

void examples_are_whole_and_hold_their_targets() {
  Random random(1);
  for (int scenes = 0; scenes < 12; ++scenes) {
    const TrainingScene scene(sources(), random);
    for (int examples = 0; examples < 8; ++examples) {
      const TrainingExample example(scene, random);
      const auto needed = static_cast<std::size_t>(example.chunks) * chunk_frames * example.framing.hop;
      for (const Stereo* sound : {&example.mixture, &example.masks, &example.output}) {
        g_assert_cmpuint(sound->frames(), >=, needed + example.framing.size);
        g_assert_true(std::ranges::all_of(sound->samples, [](float x) { return std::isfinite(x); }));
      }
      expect_target_in_step(example);
    }
  }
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
      for (const int row : {0, 1}) {
        std::vector<OutputRows> slopes(truth.size());
        const auto loss_at = [&](float step) {
          OutputRows outputs;
          std::ranges::fill(outputs.values, 0.4F);
          std::fill_n(outputs[row], neural::band_count, 0.4F + step);
          LossTerms terms;
          (loss.*part)(truth, std::vector(truth.size(), outputs), slopes, terms);
          return terms.spectral + terms.energy + terms.lost + terms.masks;
        };
        const double expected = (loss_at(0.002F) - loss_at(-0.002F)) / 0.004;
        loss_at(0);
        double slope = 0;
        for (const OutputRows& frame : slopes) {
          slope = std::accumulate(frame[row], frame[row] + neural::band_count, slope);
        }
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
