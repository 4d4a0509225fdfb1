#pragma once

#include <memory>

#include "engine/processor.h"
#include "engine/treatment.h"
#include "profile/profile.h"
#include "stft/stft.h"

namespace dualmic {

// For meters and offline tools. Called for each frame that is not all zero, once its filters are known.
class FrameObserver {
public:
  virtual ~FrameObserver() = default;
  // The filters' inputs are channels 0 and 1, whichever is the primary.
  virtual void observe(const Frame& frame, const OutputFilters& filters, Processor& processor) = 0;
};

// The whole chain: samples, STFT, health monitor, processor, post-filter, samples. For one thread at a time.
// Only the constructor and reset() allocate.
class Enhancer : private FrameHandler {
public:
  // Throws Error for a rate out of range.
  Enhancer(const Settings& settings, Profile profile, int rate);

  const Framing& framing() const { return stft_->framing(); }
  // For frames_until_hop(), held(), output_frames() and rejected_samples().
  const Stft& stream() const { return *stft_; }
  Processor& processor() { return *processor_; }
  // What has been wrong with the microphones for a second or more, if anything. Not kept up in bypass.
  faults::Fault fault() const { return monitor_->fault(); }
  // What is being done about it; this starts sooner.
  const faults::Remedy& remedy() const { return monitor_->remedy(); }

  // Takes effect at the next hop. Parameters that are not live keep their first values.
  void update(const Settings& settings);
  void set_observer(FrameObserver* observer) { observer_ = observer; }

  // As in Stft. Draining keeps what has been learned.
  std::size_t process(const float* input, std::size_t frames, float* output, int channels);
  std::size_t drain(float* output, int channels);
  // Discards held audio and learned state.
  void reset();

private:
  const OutputFilters& filters_for(const Frame& frame) override;
  void take_settings(const Settings& settings);
  void start(Framing framing);

  Profile profile_;
  Settings settings_;
  std::unique_ptr<Stft> stft_;
  std::unique_ptr<faults::Monitor> monitor_;
  std::unique_ptr<faults::Treatment> treatment_;
  std::unique_ptr<Processor> processor_;
  std::unique_ptr<OutputFilters> filters_;      // held through frames that are not complete
  std::unique_ptr<OutputFilters> passthrough_;  // of the primary channel
  bool has_filters_ = false;
  FrameObserver* observer_ = nullptr;
};

}  // namespace dualmic
