// What front_end.py calls: fresh scenes, run through the product's own processors with the latest weights.
#include <cstring>

#include "core/error.h"
#include "engine/enhancer.h"
#include "tools/analysis/frames.h"
#include "tools/training/lesson.h"

namespace dualmic::training {
namespace {

constexpr std::size_t rig_count = 200;
constexpr double new_rig_chance = 0.15;
constexpr double level = 1 / 16.0;  // gives the talker a mean power of one in a bin

// Mean products over each band, from which loss.py gets the output's power and error for any gains. y is the
// reference, c what the beam takes from it, x the target and v every voice.
struct Products {
  learned::Row yy, yc, cc, yx, cx, xx, vv;
};

void record_product(const learned::Bands& bands, const Spectrum& a, const Spectrum& b, learned::Row& means) {
  for (int band = 0; band < learned::band_count; ++band) {
    const learned::Bands::Range range = bands.range(band);
    float sum = 0;
    for (int k = range.first; k < range.end; ++k) {
      sum += (a[k] * conj(b[k])).re;
    }
    means[band] = sum * range.weight;
  }
}

}  // namespace

class FrontEnd {
public:
  explicit FrontEnd(std::uint64_t seed) : random_(seed) {}

  Sources& sources() { return sources_; }

  void run(const float* weights, std::size_t frames, learned::FeatureRows* features, Products* products) {
    std::memcpy(&weights_, weights, offsetof(learned::Weights, second) + sizeof weights_.second);
    const Rig& rig = next_rig();
    Enhancer enhancer(rig.settings(), rig.profile(), rate);
    Processor& processor = enhancer.processor();
    LearnedFilter& filter = processor.post_filter().learned();
    filter.network().use_weights(weights_);

    // At a shorter hop the network slows its recurrences, so the trainer sees every `stride`th frame.
    const Framing framing = enhancer.framing();
    const learned::Bands bands(framing);
    const auto stride =
        static_cast<std::size_t>(std::lround(learned::trained_hop_seconds / framing.hop_seconds()));
    Lesson lesson = make_lesson(rig, sources_, (frames * stride - 1) * framing.hop + framing.size, random_);
    lesson.mixture.scale(level);
    lesson.targets.scale(level);
    record_targets(lesson.targets, framing, frames * stride);
    OutputFilters unused(framing.bins());
    Spectrum cancelled(framing.bins());
    std::size_t seen = 0;
    std::size_t done = 0;
    offline::for_each_frame(lesson.mixture, framing, [&](const Frame& frame) {
      if (!frame.complete) {
        return;
      }
      const Spectrum& y1 = frame.spectra[0];
      if (rig.one_microphone()) {
        processor.process_alone(y1, unused);
      } else {
        processor.process(y1, frame.spectra[1], unused);
      }
      if (seen++ % stride != 0) {
        return;
      }
      for_each_bin(framing.bins(), [&](int k) { cancelled.set(k, y1[k] - filter.beam_output()[k]); });
      const auto& [target, voices] = targets_[done * stride];
      features[done] = filter.features();
      Products& out = products[done++];
      record_product(bands, y1, y1, out.yy);
      record_product(bands, y1, cancelled, out.yc);
      record_product(bands, cancelled, cancelled, out.cc);
      record_product(bands, y1, target, out.yx);
      record_product(bands, cancelled, target, out.cx);
      record_product(bands, target, target, out.xx);
      record_product(bands, voices, voices, out.vv);
    });
    if (done != frames) {
      throw Error("a scene held samples that the front end rejects");
    }
  }

private:
  const Rig& next_rig() {
    if (rigs_.size() < rig_count && (rigs_.size() < rig_count / 4 || random_.chance(new_rig_chance))) {
      return rigs_.emplace_back(sources_, random_);
    }
    Rig& rig = rigs_[random_.index(rigs_.size())];
    if (random_.chance(new_rig_chance)) {
      rig = Rig(sources_, random_);
    }
    return rig;
  }

  void record_targets(Stereo& targets, const Framing& framing, std::size_t frames) {
    // Frames of zeros would be skipped, and the targets would slip.
    for (std::size_t i = 0; i < targets.frames(); i += framing.hop) {
      targets.at(i, 0) += 1e-9F;
    }
    targets_.resize(frames, {Spectrum(framing.bins()), Spectrum(framing.bins())});
    auto next = targets_.begin();
    offline::for_each_frame(targets, framing, [&](const Frame& frame) {
      if (frame.complete) {
        *next++ = frame.spectra;
      }
    });
  }

  learned::Weights weights_{};
  Random random_;
  Sources sources_;
  std::vector<Rig> rigs_;

  std::vector<std::array<Spectrum, 2>> targets_;
};

extern "C" {

FrontEnd* front_end_new(std::uint64_t seed) { return new FrontEnd(seed); }

void front_end_add(FrontEnd* front_end, bool speech, const float* samples, std::size_t count) {
  Sources& sources = front_end->sources();
  (speech ? sources.speakers : sources.noises).emplace_back(samples, samples + count);
}

// The outputs must be aligned to 64 bytes.
void front_end_run(FrontEnd* front_end, const float* weights, std::size_t frames, void* features,
                   void* products) {
  front_end->run(weights, frames, static_cast<learned::FeatureRows*>(features),
                 static_cast<Products*>(products));
}

// Two matrices of [band][bin]: each bin's share of a band's gain, and whether it lies in the band.
void front_end_bands(float* shares, float* members) {
  const Framing framing = Framing::nearest(rate, 2 * learned::trained_hop_seconds, 0.5);
  learned::Bands bands(framing);
  Gains gains(framing.bins());
  for (int band = 0; band < learned::band_count; ++band) {
    std::array<learned::BandGains, learned::band_count> one_band{};
    one_band[band].gain = 1;
    bands.spread(one_band, gains);
    for (int k = 0; k < framing.bins(); ++k) {
      *shares++ = gains.gain[k];
      *members++ = k >= bands.range(band).first && k < bands.range(band).end ? 1 : 0;
    }
  }
}
}

}  // namespace dualmic::training
