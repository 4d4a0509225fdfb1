#include "tools/analysis/diagnosis.h"

#include <glib.h>

#include <algorithm>

#include "engine/fault_watch.h"
#include "faults/thresholds.h"
#include "tools/analysis/sound_field.h"

namespace dualmic::offline {
namespace {

using faults::FaultKind;

constexpr double frame_seconds = 0.032;
// Capsules back to back are this close, and the front one gains this much on the other from bass to treble.
constexpr double back_to_back_spacing = 0.016;
constexpr double back_to_back_tilt_db = 1.8;
// Directivity lowers the coherence, as a wider spacing would.
constexpr double widest_apparent_spacing = 0.055;
constexpr double nearer_db = 4;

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

class Examination::State {
public:
  explicit State(const Framing& framing)
      : framing_(framing), analyser_(framing), watch_(framing), field_(framing) {
    watch_.monitor.update(Settings::defaults(Method::mvdr), {});
  }

  void add(std::span<const float> interleaved) {
    while (interleaved.size() >= 2) {
      const std::size_t frames = std::min<std::size_t>(interleaved.size() / 2, analyser_.frames_until_hop());
      frames_ += frames;
      analyser_.add(interleaved.data(), static_cast<int>(frames));
      if (analyser_.frames_until_hop() == 0) {
        const FlushDenormals flush;
        observe(analyser_.analyse());
      }
      interleaved = interleaved.subspan(2 * frames);
    }
  }

  Diagnosis diagnosis() const {
    Diagnosis result{.seconds = seconds(),
                     .silent = silent_,
                     .rejected_samples = rejected_samples_,
                     .findings = findings_};
    std::ranges::stable_sort(result.findings, std::greater{}, &Finding::seconds);
    if (!result.silent) {
      const FieldEstimate field = field_.estimate();
      result.level_difference_db = field.level_difference_db;
      result.delay = field.delay;
      result.inverted = field.inverted;
      result.spacing = field.spacing;
      // An element that is not aimed has no need to notice this.
      if (field.inverted && result.findings.empty()) {
        result.findings.push_back({{FaultKind::inverted}, 0, seconds()});
      }
      recommend_settings(result, field.tilt_db);
    }
    return result;
  }

private:
  double seconds() const { return static_cast<double>(frames_) / framing_.rate; }

  void observe(const Frame& frame) {
    rejected_samples_ |= frame.levels.rejected;
    if (frame.silent) {
      return;
    }
    silent_ = false;
    watch_.observe(frame);
    if (frame.complete) {
      field_.add(frame.spectra);
    }
    if (const faults::Fault fault = watch_.monitor.fault()) {
      auto finding = std::ranges::find(findings_, fault, &Finding::fault);
      if (finding == findings_.end()) {
        const double start = std::max(seconds() - faults::thresholds.warning_seconds, 0.0);
        finding = findings_.insert(finding, {fault, start, seconds() - start});
      }
      finding->seconds += framing_.hop_seconds();
    }
  }

  Framing framing_;
  Analyser analyser_;
  bool rejected_samples_ = false;
  FaultWatch watch_;
  SoundField field_;
  std::size_t frames_ = 0;
  bool silent_ = true;
  std::vector<Finding> findings_;
};

Examination::Examination(int rate)
    : state_(std::make_unique<State>(Framing::nearest(rate, frame_seconds, 0.5))) {}
Examination::~Examination() = default;

void Examination::add(std::span<const float> interleaved) { state_->add(interleaved); }
Diagnosis Examination::diagnosis() const { return state_->diagnosis(); }

}  // namespace dualmic::offline
