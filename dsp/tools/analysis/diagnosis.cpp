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

bool leaves_one_microphone(const Finding& finding) {
  return finding.fault.kind == FaultKind::dead || finding.fault.kind == FaultKind::duplicated ||
         finding.fault.kind == FaultKind::hissing;
}

// What one element would warn of.
class FaultLog {
public:
  FaultLog(const Framing& framing, Method method) : hop_seconds_(framing.hop_seconds()), watch_(framing) {
    watch_.monitor.update(Settings::defaults(method), {});
  }

  void observe(const Frame& frame, double now) {
    watch_.observe(frame);
    if (const faults::Fault fault = watch_.monitor.fault()) {
      auto finding = std::ranges::find(findings, fault, &Finding::fault);
      if (finding == findings.end()) {
        const double start = std::max(now - faults::thresholds.warning_seconds, 0.0);
        finding = findings.insert(finding, {fault, start, now - start});
      }
      finding->seconds += hop_seconds_;
    }
  }

  std::vector<Finding> findings;

private:
  double hop_seconds_;
  FaultWatch watch_;
};

void recommend_settings(Diagnosis& diagnosis, double tilt_db) {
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
      : framing_(framing),
        analyser_(framing),
        as_mvdr_(framing, Method::mvdr),
        as_back_to_back_(framing, Method::back_to_back),
        field_(framing) {}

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
                     .findings = as_mvdr_.findings};
    if (!result.silent) {
      const FieldEstimate field = field_.estimate();
      result.level_difference_db = field.level_difference_db;
      result.delay = field.delay;
      result.inverted = field.inverted;
      result.spacing = field.spacing;
      recommend_settings(result, field.tilt_db);
      if (result.method == Method::back_to_back) {
        result.findings = as_back_to_back_.findings;
      } else if (field.inverted && std::ranges::none_of(result.findings, leaves_one_microphone)) {
        result.findings.push_back({{FaultKind::inverted}, 0, seconds()});  // it would matter to an aim
      }
    }
    std::ranges::stable_sort(result.findings, std::greater{}, &Finding::seconds);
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
    as_mvdr_.observe(frame, seconds());
    as_back_to_back_.observe(frame, seconds());
    if (frame.complete) {
      field_.add(frame.spectra);
    }
  }

  Framing framing_;
  Analyser analyser_;
  bool rejected_samples_ = false;
  FaultLog as_mvdr_, as_back_to_back_;
  SoundField field_;
  std::size_t frames_ = 0;
  bool silent_ = true;
};

Examination::Examination(int rate)
    : state_(std::make_unique<State>(Framing::nearest(rate, frame_seconds, 0.5))) {}
Examination::~Examination() = default;

void Examination::add(std::span<const float> interleaved) { state_->add(interleaved); }
Diagnosis Examination::diagnosis() const { return state_->diagnosis(); }

}  // namespace dualmic::offline
