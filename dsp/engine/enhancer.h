#pragma once

#include <memory>

#include "engine/fault_watch.h"
#include "engine/processor.h"
#include "engine/stereo_image.h"
#include "faults/channel_repair.h"
#include "stft/synthesiser.h"

namespace dualmic {

// The method's presence, beam and gain.
std::unique_ptr<Processor> make_processor(Method method, const Framing& framing, const Profile& profile);

// For meters. Called for each frame that is not all zero, once its filters are known.
class FrameObserver {
public:
  virtual ~FrameObserver() = default;
  // The filters' inputs are channels 0 and 1, whichever is the primary.
  virtual void observe(const Frame& frame, const OutputFilters& filters, const Bins& talker_presence) = 0;
};

// The whole chain, from samples to samples. Output frame i corresponds to input frame i, and comes out
// framing().delay() frames later. For one thread at a time; only the constructor and reset() allocate.
class Enhancer {
public:
  // Throws Error for a rate out of range, or a value in the profile's tuning that is.
  Enhancer(const Settings& settings, Profile profile, int rate);

  // Takes effect at the next hop. Parameters that are not live keep their first values.
  void update(const Settings& settings);
  void set_observer(FrameObserver* observer) { observer_ = observer; }

  // It is 2 at first, and may change at any time. Throws Error if the input-channels are not among them.
  void set_input_channels(int count);

  // Takes interleaved input, writes 1 or 2 interleaved `channels`, and returns the frames written.
  std::size_t process(const float* input, std::size_t frames, float* output, int channels);
  // Writes the held() frames and ends the run. What has been learned stays.
  std::size_t drain(float* output, int channels);
  // Discards held audio and learned state.
  void reset();

  // With the profile's tuning.
  const Settings& settings() const { return settings_; }
  const Profile& profile() const { return profile_; }
  const Framing& framing() const { return framing_; }
  std::size_t frames_until_hop() const { return stages_->analyser.frames_until_hop(); }
  // Frames taken and not yet returned.
  std::size_t held() const { return held_; }
  // What process() will return for this many frames.
  std::size_t output_frames(std::size_t input_frames) const;
  // Those of the latest frame. Their inputs are channels 0 and 1.
  const OutputFilters& filters() const;

  // Whether NaN, Inf or an absurd magnitude has been seen.
  bool rejected_samples() const { return stages_->rejected_samples; }
  // What is wrong with the microphones, if anything. Not kept up in bypass.
  faults::Fault fault() const { return watches_pair() ? stages_->watch.monitor.fault() : faults::Fault{}; }
  // What is being done about it; this starts sooner.
  faults::Remedy remedy() const;

private:
  struct Stages {
    Stages(const Settings& settings, const Framing& framing, const Profile& profile);

    Analyser analyser;
    FaultWatch watch;
    faults::ChannelRepair repair;
    std::unique_ptr<Processor> processor;
    std::optional<StereoImage> image;
    Synthesiser synthesiser;
    OutputFilters filters;          // held through frames that are not complete
    OutputFilters passthrough;      // of the primary channel, or of both for a stereo image
    bool settings_changed = false;  // the processor takes them once a hop, however often they change
    bool has_filters = false;
    bool rejected_samples = false;
  };

  bool watches_pair() const { return input_channels_ > 1 && settings_.fault_handling != FaultHandling::off; }
  void run_hop(int channels);
  void set_passthrough(bool both);
  void design_filters(const Frame& frame, bool with_image);
  void add_image(const faults::Microphones& microphones);

  Profile profile_;
  Settings settings_;
  Framing framing_;
  std::unique_ptr<Stages> stages_;
  int input_channels_ = 2;
  int settling_hops_ = 0;  // until a frame holds no samples from when the input was mono
  std::size_t held_ = 0;
  FrameObserver* observer_ = nullptr;
};

}  // namespace dualmic
