#include "tools/analysis/diagnosis.h"

#include <glib.h>

#include <algorithm>

#include "faults/monitor.h"
#include "faults/sound_field.h"

namespace dualmic::faults {
namespace {

constexpr double frame_seconds = 0.032;
constexpr std::size_t piece_frames = 4096;
// Capsules back to back are this close, and the front one gains this much on the other from bass to treble.
constexpr double back_to_back_spacing = 0.016;
constexpr double back_to_back_tilt_db = 1.8;
// Directivity lowers the coherence, as a wider spacing would.
constexpr double widest_apparent_spacing = 0.055;
constexpr double nearer_db = 4;

struct Moments {
  double sum = 0;
  double energy = 0;
  double peak = 0;
};

std::string spacing_property(double metres) {
  std::array<char, G_ASCII_DTOSTR_BUF_SIZE> text{};
  return std::string("mic-spacing=") + g_ascii_formatd(text.data(), text.size(), "%.2g", metres);
}

void recommend_settings(Diagnosis& diagnosis, double tilt_db) {
  const auto leaves_one_microphone = [](const Finding& finding) {
    return finding.fault.kind == FaultKind::dead || finding.fault.kind == FaultKind::duplicated ||
           finding.fault.kind == FaultKind::hissing;
  };
  if (!diagnosis.delay || std::ranges::any_of(diagnosis.findings, leaves_one_microphone)) {
    return;
  }
  // A mismatch of gain is the same at every frequency, while directivity grows with it.
  const bool back_to_back = std::abs(*diagnosis.delay) * speed_of_sound < back_to_back_spacing &&
                            diagnosis.spacing.value_or(0) < widest_apparent_spacing &&

                            tilt_db * *diagnosis.delay < 0 && std::abs(tilt_db) > back_to_back_tilt_db;
  if (back_to_back ? tilt_db > 0 : diagnosis.level_difference_db > nearer_db) {
    diagnosis.properties.emplace_back("primary-channel=1");
  }
  if (back_to_back) {
    diagnosis.method = Method::back_to_back;
    diagnosis.spacing.reset();  // the estimate assumes omnidirectional microphones
  } else if (diagnosis.spacing) {
    diagnosis.properties.push_back(spacing_property(*diagnosis.spacing));
  }
}

}  // namespace

class Examination::State final : public FrameHandler {
public:
  explicit State(const Framing& framing)
      : stft_(framing),
        monitor_(framing),
        field_(framing),
        filters_(framing.bins()),
        discarded_(piece_frames) {
    stft_.set_remove_offset(true);
    monitor_.expect(Expectation::from(Settings::defaults(Method::mvdr), {}));
  }

  void add(std::span<const float> interleaved) {
    for (std::size_t i = 0; i < interleaved.size(); ++i) {
      const double sample =
          std::abs(interleaved[i]) <= InputConditioner::absurd_magnitude ? interleaved[i] : 0;
      Moments& moments = moments_[i % 2];
      moments = {moments.sum + sample, moments.energy + sample * sample,
                 std::max(moments.peak, std::abs(sample))};
    }
    while (interleaved.size() >= 2) {
      const std::size_t frames = std::min({interleaved.size() / 2, stft_.frames_until_hop(), piece_frames});
      frames_ += frames;
      stft_.process(interleaved.data(), frames, discarded_.data(), 1, *this);
      interleaved = interleaved.subspan(2 * frames);
    }
  }

  Diagnosis diagnosis() const {
    Diagnosis result{
        .seconds = seconds(), .rejected_samples = stft_.rejected_samples(), .findings = findings_};
    const auto count = static_cast<double>(std::max<std::size_t>(frames_, 1));
    for (const int channel : {0, 1}) {
      const Moments& moments = moments_[channel];
      const double offset = moments.sum / count;
      result.channels[channel] = {db_from_power(std::max(moments.energy / count - offset * offset, 0.0)),
                                  moments.peak, offset};
      result.silent &= moments.peak == 0;
    }
    std::ranges::stable_sort(result.findings, std::greater{}, &Finding::seconds);
    if (!result.silent) {
      const FieldEstimate field = field_.estimate();
      result.level_difference_db = field.level_difference_db;
      result.delay = field.delay;
      result.inverted = field.inverted;
      result.spacing = field.spacing;
      recommend_settings(result, field.tilt_db);
    }
    return result;
  }

private:
  double seconds() const { return static_cast<double>(frames_) / stft_.framing().rate; }

  const OutputFilters& filters_for(const Frame& frame) override {
    monitor_.observe(frame);
    if (frame.complete) {
      field_.add(frame.spectra);
    }
    if (const Fault fault = monitor_.fault()) {
      auto finding = std::ranges::find(findings_, fault, &Finding::fault);
      if (finding == findings_.end()) {
        const double start = std::max(seconds() - Monitor::warning_seconds, 0.0);
        finding = findings_.insert(finding, {fault, start, seconds() - start});
      }
      finding->seconds += stft_.framing().hop_seconds();
    }
    return filters_;
  }

  Stft stft_;
  Monitor monitor_;
  SoundField field_;
  OutputFilters filters_;
  std::vector<float> discarded_;
  std::size_t frames_ = 0;
  std::array<Moments, 2> moments_;
  std::vector<Finding> findings_;
};

Examination::Examination(int rate)
    : state_(std::make_unique<State>(Framing::nearest(rate, frame_seconds, 0.5))) {}
Examination::~Examination() = default;

void Examination::add(std::span<const float> interleaved) { state_->add(interleaved); }
Diagnosis Examination::diagnosis() const { return state_->diagnosis(); }

}  // namespace dualmic::faults
