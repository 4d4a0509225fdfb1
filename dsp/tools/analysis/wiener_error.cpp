#include "tools/analysis/wiener_error.h"

#include <atomic>
#include <future>
#include <thread>
#include <utility>

#include "beam/backtoback/spatial_filter.h"
#include "core/error.h"
#include "stft/analyser.h"

namespace dualmic::offline {
namespace {

constexpr double shortest_seconds = 2;

std::size_t training_count(std::size_t frames) { return frames * 4 / 5; }

bool looks_front(const Settings& settings) { return settings.back_to_back.look != backtoback::Look::rear; }

}  // namespace

WienerError::WienerError(const Settings& settings, Profile profile, int rate)
    : settings_(settings),
      profile_(std::move(profile)),
      framing_(Framing::nearest(rate, settings.frame_duration, settings.overlap)) {}

// The gain is applied after the beam, so eq. 13 takes the speech and the noise there.
void WienerError::add_scene(const SceneReader& read) {
  const int bins = framing_.bins();
  const int front = settings_.primary_channel;
  backtoback::BeamPair beams(framing_, profile_);
  beams.update(settings_);
  const FlushDenormals flush;
  Analyser mixture(framing_);
  Analyser speech(framing_);
  bool has_speech = false;
  const int facing = looks_front(settings_) ? front : 1 - front;
  Examples scene;
  for (SceneAudio hop = read(framing_.hop); std::cmp_equal(hop.mixture.frames(), framing_.hop);
       hop = read(framing_.hop)) {
    mixture.add(hop.mixture.samples.data(), framing_.hop);
    speech.add(hop.speech.samples.data(), framing_.hop);
    const Frame frame = mixture.analyse();
    const Frame clean = speech.analyse();
    has_speech |= !clean.silent;
    if (frame.complete) {
      // The beam adapts to the mixture, and the speech goes through that very beam.
      beams.form(frame.spectra[front], frame.spectra[1 - front]);
      const Beam& beam = looks_front(settings_) ? beams.front() : beams.rear();
      Bins gain(bins);
      for_each_bin(bins, [&, spoken = clean.silent ? 0.0F : 1.0F, &y1 = clean.spectra[facing],
                          &y2 = clean.spectra[1 - facing]](int k) {
        const Complex wanted = spoken * (y1[k] - beam.canceller[k] * (y2[k] - beam.rtf[k] * y1[k]));
        gain[k] = norm(wanted) / (norm(wanted) + norm(beam.output[k] - wanted) + tiny_power);
      });
      scene.push_back({frame.spectra[front], frame.spectra[1 - front], std::move(gain)});
    }
  }
  if (!has_speech) {
    throw Error("the clean speech is silent");
  }
  if (static_cast<double>(scene.size()) * framing_.hop_seconds() < shortest_seconds) {
    throw Error("a scene needs at least 2 s of sound");
  }
  scenes_.push_back(std::move(scene));
}

SplitError WienerError::sum_over(const Examples& scene, const Settings& settings) const {
  const FlushDenormals flush;
  const int bins = framing_.bins();
  backtoback::BeamPair beams(framing_, profile_);
  backtoback::SpatialFilter filter(framing_);
  beams.update(settings_);
  filter.update(settings);
  const Bins& probability = looks_front(settings_) ? filter.probability().front : filter.probability().rear;
  SplitError sum{};
  for (std::size_t n = 0; n < scene.size(); ++n) {
    const Example& example = scene[n];
    beams.form(example.front, example.rear);
    filter.process(example.front, example.rear, beams);
    (n < training_count(scene.size()) ? sum.training : sum.held_out) += sum_over_bins(bins, [&, bins](int k) {
      const float error = square(example.wiener_gain[k] - probability[k]);
      return k < bins ? error : 0;
    });
  }
  return sum;
}

SplitError WienerError::measure(const Settings& settings) const {
  std::vector<SplitError> sums(scenes_.size());
  std::atomic<std::size_t> next = 0;
  std::vector<std::future<void>> workers(
      std::clamp<std::size_t>(std::thread::hardware_concurrency(), 1, sums.size()));
  for (std::future<void>& worker : workers) {
    worker = std::async(std::launch::async, [&] {
      for (std::size_t i = next++; i < sums.size(); i = next++) {
        sums[i] = sum_over(scenes_[i], settings);
      }
    });
  }
  for (std::future<void>& worker : workers) {
    worker.get();
  }

  SplitError total{};
  SplitError count{};
  for (std::size_t i = 0; i < sums.size(); ++i) {
    const std::size_t training = training_count(scenes_[i].size());
    total.training += sums[i].training;
    total.held_out += sums[i].held_out;
    count.training += static_cast<double>(training * framing_.bins());
    count.held_out += static_cast<double>((scenes_[i].size() - training) * framing_.bins());
  }
  return {total.training / count.training, total.held_out / count.held_out};
}

}  // namespace dualmic::offline
