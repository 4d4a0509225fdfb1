// The back-to-back kernels against the paper's equations, as corrected, written out in double precision.
#include <glib.h>

#include <algorithm>
#include <complex>

#include "beam/backtoback/spatial_filter.h"
#include "settings/parameters.h"
#include "settings/presets.h"
#include "tools/simulation/random.h"

namespace dualmic::backtoback {
namespace {

using offline::Random;
using std::numbers::pi;
using Number = std::complex<double>;

Number wide(Complex z) { return {z.re, z.im}; }
Complex narrow(Number z) { return {static_cast<float>(z.real()), static_cast<float>(z.imag())}; }

// Eq. 4 for a far source and capsules that keep their pattern.
Sides<Number> heard(const DesignSettings& device, double hz, double degrees) {
  const double cosine = std::cos(radians(degrees));
  const auto capsule = [&](double facing) {
    return (device.pattern + (1 - device.pattern) * facing * cosine) *
           std::polar(1.0, 2 * pi * hz * facing * device.spacing / 2 * cosine / speed_of_sound);
  };
  return {capsule(1), capsule(-1)};
}

// Eq. 1's weights for the front beam.
Sides<Number> weights(Number canceller, Number rtf) { return {1.0 + canceller * rtf, -canceller}; }
double noise_gain(Sides<Number> w) { return std::norm(w.front) + std::norm(w.rear); }

// Eq. 2, with the loading in its denominator.
double front_to_back(const DesignSettings& device, double hz, Sides<Number> w) {
  Sides<double> power{};
  double at_microphone = 0;
  for (int step = -20; step < 20; ++step) {
    const double degrees = device.beam_width * (step + 0.5) / 40;
    const auto ahead = heard(device, hz, degrees);
    const auto behind = heard(device, hz, 180 + degrees);
    power.front += std::norm(w.front * ahead.front + w.rear * ahead.rear);
    power.rear += std::norm(w.front * behind.front + w.rear * behind.rear);
    at_microphone += std::norm(ahead.front);
  }
  return power.front / (power.rear + 0.003 * at_microphone * noise_gain(w));
}

DesignSettings random_device(Random& random, double max_noise_gain) {
  return {random.uniform(0.005, 0.02), random.uniform(0.5, 1), 0, random.uniform(20, 120), max_noise_gain};
}

void beams_maximise_equation_2() {
  Random random(1);
  for (int trial = 0; trial < 100; ++trial) {
    const DesignSettings device = random_device(random, 30);
    const double hz = random.log_uniform(300, 4000);
    const BeamDesign beam = design_beams({}, device, hz).front;
    const auto ahead = heard(device, hz, 0);
    g_assert_cmpfloat(std::abs(wide(beam.response(narrow(ahead.front), narrow(ahead.rear))) - ahead.front), <,
                      1e-5);
    const double best = front_to_back(device, hz, weights(wide(beam.canceller), wide(beam.rtf)));
    for (int rival = 0; rival < 30; ++rival) {
      const Number other =
          wide(beam.canceller) + std::polar(random.log_uniform(0.01, 3), random.uniform(0, 7));
      g_assert_cmpfloat(front_to_back(device, hz, weights(other, wide(beam.rtf))), <, 1.005 * best);
    }
  }
}

void white_noise_gain_is_limited() {
  Random random(2);
  for (int trial = 0; trial < 1000; ++trial) {
    DesignSettings device = random_device(random, random.uniform(0, 12));
    device.pattern = random.chance(0.3) ? 1 : device.pattern;
    device.spacing = random.log_uniform(0.002, 0.2);
    const BeamDesign beam =
        design_beams({}, device, trial % 20 == 0 ? 0 : random.log_uniform(10, 96000)).front;
    g_assert_cmpfloat(db_from_power(noise_gain(weights(wide(beam.canceller), wide(beam.rtf)))), <,
                      device.max_noise_gain + 0.01);
  }
}

// The rear capsule is twice as sensitive, and the loudspeaker is far enough for its phase to race.
void measured_directivity_gives_the_devices_beams() {
  const DesignSettings device{0.015, 0.6, 0, 60, 30};
  Profile profile;
  Directivity& table = profile.directivity;
  for (int degrees = 0; degrees < 360; degrees += 5) {
    table.degrees.push_back(degrees);
  }
  for (int hz = 250; hz <= 4000; hz += 250) {
    table.hz.push_back(hz);
    for (const double degrees : table.degrees) {
      const Number loudspeaker = std::polar(0.1, 0.0123 * hz);
      table.front_microphone.push_back(loudspeaker * heard(device, hz, degrees).front);
      table.rear_microphone.push_back(2.0 * loudspeaker * heard(device, hz, degrees).rear);
    }
  }
  const DesignSettings other_model{0.005, 1, 400, 60, 30};
  for (const double hz : {375.0, 1000.0, 3900.0}) {
    const auto measured = design_beams(profile, other_model, hz);
    const auto modelled = design_beams({}, device, hz);
    for (int degrees = 0; degrees < 360; degrees += 30) {
      const Complex front = narrow(heard(device, hz, degrees).front);
      const Complex rear = narrow(heard(device, hz, degrees).rear);
      g_assert_cmpfloat(
          std::sqrt(norm(measured.front.response(front, 2 * rear) - modelled.front.response(front, rear))), <,
          0.02);
      g_assert_cmpfloat(std::sqrt(norm(0.5F * measured.rear.response(2 * rear, front) -
                                       modelled.rear.response(rear, front))),
                        <, 0.02);
    }
  }
}

double gaussian(double x, double variance) {
  return std::exp(-x * x / (2 * variance)) / std::sqrt(2 * pi * variance);
}

Sides<double> equation_11(double front, double rear, double noise, double weight) {
  return {weight * front / (weight * front + rear + noise), weight * rear / (front + weight * rear + noise)};
}

// Eqs. 5 to 8.
class LiteralLevel {
public:
  LiteralLevel(const LevelModel& start, const LevelBounds& bounds)
      : bounds_(bounds),
        mean_(start.mean),
        sigma_(std::sqrt(start.variance)),
        theta_{start.front_scale, start.rear_scale} {}

  Sides<double> step(double difference, bool voiced, double share, double weight) {
    if (!voiced) {
      mean_ = std::clamp<double>((1 - share) * mean_ + share * difference, -bounds_.mean, bounds_.mean);
      sigma_ = std::clamp<double>(
          std::sqrt((1 - share) * sigma_ * sigma_ + share * std::pow(difference - mean_, 2)),
          bounds_.least_deviation, bounds_.most_deviation);
    }
    const double x = difference - mean_;
    if (voiced) {
      double& theta = x > 0 ? theta_.front : theta_.rear;
      theta = std::max<double>((1 - share) * theta + share * std::abs(x), bounds_.least_scale);
    }
    return equation_11(density(x, theta_.front), density(-x, theta_.rear), gaussian(x, sigma_ * sigma_),
                       weight);
  }

private:
  double density(double x, double theta) const {
    return std::exp(x > 0 ? -x / theta : -x * x / (2 * sigma_ * sigma_)) /
           (theta + sigma_ * std::sqrt(pi / 2));
  }

  LevelBounds bounds_;
  double mean_, sigma_;
  Sides<double> theta_;
};

// Section 2.4.3.
struct LiteralDelay {
  Sides<double> step(double delay, bool voiced, double share, double weight) {
    const double mean = voiced ? std::copysign(1, delay) : 0;
    variance = std::max<double>((1 - share) * variance + share * std::pow(delay - mean, 2),
                                DelayModel::least_variance);
    return equation_11(gaussian(delay - 1, variance), gaussian(delay + 1, variance),
                       gaussian(delay, variance), weight);
  }

  double variance = DelayModel{}.variance;
};

constexpr Framing framing{16000, 128, 128, 64};
constexpr int bins = framing.size / 2 + 1;

// A far source of this amplitude, in noise of amplitude `hiss` that is independent in the two microphones.
Sides<Spectrum> random_frame(const DesignSettings& device, double degrees, double amplitude, double hiss,
                             Random& random) {
  const auto draw = [&](double scale) { return scale * Number{random.normal(), random.normal()}; };
  Sides<Spectrum> frame{Spectrum(bins), Spectrum(bins)};
  for (int k = 0; k < bins; ++k) {
    const auto [front, rear] = heard(device, k * framing.bin_hz(), degrees);
    const Number source = draw(amplitude);
    frame.front.set(k, narrow(source * front + draw(hiss)));
    frame.rear.set(k, narrow(source * rear + draw(hiss)));
  }
  return frame;
}

// All four features and their fusion (eq. 12). The frame's delay has its own test.
void spatial_filter_follows_equations_5_to_12() {
  Settings settings = Settings::defaults(Method::back_to_back);
  apply_preset(settings, "paper");
  Tuning& tuning = settings.back_to_back;
  tuning.frame_level_gain = 0.3;
  tuning.frame_delay_gain = 0.4;
  tuning.bin_delay_gain = 0.5;
  tuning.frame_level_time_constant = 0.1;
  tuning.bin_level_time_constant = 0.2;
  tuning.frame_delay_time_constant = 0.3;
  tuning.bin_delay_time_constant = 0.4;
  const double weight = tuning.talker_weight = 2;
  const auto share = [](double tau) { return 1 - std::exp(-framing.hop_seconds() / tau); };

  BeamPair beams(framing, {});
  SpatialFilter filter(framing);
  beams.update(settings);
  filter.update(settings);
  VoiceActivity activity(framing);
  FrameDelayFeature correlator(framing);
  correlator.set_spacing(settings.mic_spacing);
  LiteralLevel frame_level(FrameLevelFeature::initial, FrameLevelFeature::bounds);
  std::vector bin_level(bins, LiteralLevel(BinLevelFeature::initial, BinLevelFeature::bounds));
  LiteralDelay frame_delay;
  std::vector<LiteralDelay> bin_delay(bins);

  Random random(3);
  int voiced_frames = 0;
  for (int n = 0; n < 600; ++n) {
    const auto [front, rear] =
        random_frame(DesignSettings::from(settings), random.uniform(0, 180), n % 100 > 60 ? 5 : 0, 1, random);
    beams.form(front, rear);
    filter.process(front, rear, beams);

    std::vector<Sides<double>> power(bins);
    Sides<double> total{};
    for (int k = 0; k < bins; ++k) {
      const auto output = [k](const Beam& beam, Complex facing, Complex opposite) {
        const auto w = weights(wide(beam.canceller[k]), wide(beam.rtf[k]));
        return std::norm(w.front * wide(facing) + w.rear * wide(opposite));
      };
      power[k] = {output(beams.front(), front[k], rear[k]), output(beams.rear(), rear[k], front[k])};
      total.front += beams.contrast()[k] * power[k].front;
      total.rear += beams.contrast()[k] * power[k].rear;
    }
    activity.observe(static_cast<float>(std::max(total.front, total.rear)));
    const double difference = db_from_power(total.front / total.rear);
    const bool voiced = activity.voiced() || std::abs(difference) > SpatialFilter::one_sided_db;
    voiced_frames += voiced ? 1 : 0;
    const auto p1 = frame_level.step(difference, voiced, share(0.1), weight);
    const auto p3 = frame_delay.step(correlator.delay(front, rear), voiced, share(0.3), weight);
    for (int k = 1; k < bins; ++k) {
      const auto p2 =
          bin_level[k].step(db_from_power(power[k].front / power[k].rear), voiced, share(0.2), weight);
      const double seconds = std::arg(wide(front[k]) / wide(rear[k])) / (2 * pi * k * framing.bin_hz());
      const double delay = std::clamp(seconds * speed_of_sound / settings.mic_spacing, -2.0, 2.0);
      const auto p4 = bin_delay[k].step(delay, voiced, share(0.4), weight);
      const double g2 = 1 - beams.contrast()[k] * (1 - 0.19);
      const auto fused = [g2](double a, double b, double c, double d) {
        return (0.7 * a + 0.3) * ((1 - g2) * b + g2) * (0.6 * c + 0.4) * (0.5 * d + 0.5);
      };
      g_assert_cmpfloat_with_epsilon(filter.probability().front[k],
                                     fused(p1.front, p2.front, p3.front, p4.front), 1e-3);
      g_assert_cmpfloat_with_epsilon(filter.probability().rear[k], fused(p1.rear, p2.rear, p3.rear, p4.rear),
                                     1e-3);
    }
  }
  g_assert_cmpint(voiced_frames, >, 200);
  g_assert_cmpint(voiced_frames, <, 450);
}

void frame_delay_is_the_true_delay() {
  Random random(4);
  for (int trial = 0; trial < 50; ++trial) {
    const DesignSettings device{random.log_uniform(0.004, 0.1), 0.7};
    const double degrees = random.uniform(0, 180);
    const auto [front, rear] = random_frame(device, degrees, 1, 0, random);
    FrameDelayFeature feature(framing);
    feature.set_spacing(device.spacing);
    g_assert_cmpfloat_with_epsilon(feature.delay(front, rear), std::cos(radians(degrees)), 0.02);
  }
}

void voice_activity_follows_bursts_and_a_rise_in_noise() {
  VoiceActivity activity(framing);
  const auto after = [&](double seconds, float power) {
    for (int hop = 0; hop < seconds / framing.hop_seconds(); ++hop) {
      activity.observe(power);
    }
    return activity.voiced();
  };
  g_assert_false(after(0.3, 100));  // a stream that starts in speech
  g_assert_false(after(0.3, 1));
  g_assert_false(after(0.1, 3));  // too weak to start voice
  g_assert_false(after(0.3, 1));
  g_assert_true(after(0.004, 10));
  g_assert_true(after(0.1, 3.2F));  // but enough to keep it
  g_assert_true(after(0.03, 1));    // a short gap
  g_assert_false(after(0.1, 1));
  g_assert_true(after(1, 100));
  g_assert_false(after(4, 100));
}

}  // namespace
}  // namespace dualmic::backtoback

int main(int argc, char** argv) {
  using namespace dualmic::backtoback;
  g_test_init(&argc, &argv, nullptr);
  g_test_add_func("/beams/equation-2", beams_maximise_equation_2);
  g_test_add_func("/beams/white-noise-gain", white_noise_gain_is_limited);
  g_test_add_func("/beams/measured-directivity", measured_directivity_gives_the_devices_beams);
  g_test_add_func("/spatial-filter/equations-5-to-12", spatial_filter_follows_equations_5_to_12);
  g_test_add_func("/spatial-filter/frame-delay", frame_delay_is_the_true_delay);
  g_test_add_func("/spatial-filter/voice-activity", voice_activity_follows_bursts_and_a_rise_in_noise);
  return g_test_run();
}
