// What `dualmic check` finds in a recording.
#include <glib.h>

#include "settings/parameters.h"
#include "support/faulty_device.h"
#include "tools/analysis/channel_survey.h"
#include "tools/analysis/diagnosis.h"

using namespace dualmic;
using namespace dualmic::offline;
using namespace dualmic::test;
using faults::Fault;
using faults::FaultKind;

namespace {

constexpr int rate = 16000;

Diagnosis examine(const Stereo& recording) {
  Examination examination(recording.rate);
  const std::span<const float> samples(recording.samples);
  examination.add(samples.first(2 * 101));
  examination.add(samples.subspan(2 * 101));
  return examination.diagnosis();
}

void test_diagnosis_of_geometry() {
  for (const auto& [spacing, degrees] : {std::pair{0.04, 90.0}, {0.08, 30.0}, {0.2, 120.0}}) {
    const Stereo recording = spoken_scene({Device::omnis(spacing), {degrees, 1}, 10}).mixture();
    const Diagnosis diagnosis = examine(recording);
    g_assert_true(diagnosis.findings.empty() && !diagnosis.inverted && diagnosis.method == Method::mvdr);
    g_assert_cmpfloat_with_epsilon(diagnosis.delay.value_or(1),
                                   spacing * std::cos(radians(degrees)) / speed_of_sound, 3e-5);
    g_assert_cmpfloat_with_epsilon(diagnosis.spacing.value_or(0), spacing, spacing / 3);
  }
  const auto advice = [](const Stereo& recording) {
    const Diagnosis diagnosis = examine(recording);
    return method_name(diagnosis.method) +
           (diagnosis.properties.empty() ? "" : " " + diagnosis.properties[0]);
  };
  const Stereo front = spoken_scene(back_to_back()).mixture();
  g_assert_true(advice(front) == "backtoback-spatialfilter");
  g_assert_true(advice(swapped(front)) == "backtoback-spatialfilter primary-channel=1");
  g_assert_true(advice(swapped(spoken_scene(close_talk()).mixture())) == "dualmic-mvdr primary-channel=1");
}

void test_diagnosis_of_faults() {
  const Stereo healthy = spoken_scene({}).mixture();
  const Diagnosis dying = examine(damaged(healthy, damages.front(), 1, 2, 6));
  g_assert_cmpuint(dying.findings.size(), ==, 1);
  g_assert_true((dying.findings[0].fault == Fault{FaultKind::dead, 1, true}));
  g_assert_cmpfloat_with_epsilon(dying.findings[0].start, 2, 0.2);
  g_assert_cmpfloat_with_epsilon(dying.findings[0].seconds, 4, 0.3);

  const Damage miswired{"", FaultKind::inverted, [](const Sample& s) { return 0.01F - 0.7F * s.earlier; }};
  const Diagnosis diagnosis = examine(damaged(healthy, miswired, 1));
  g_assert_true(diagnosis.inverted);
  g_assert_cmpfloat_with_epsilon(diagnosis.delay.value_or(0), 2.5e-4, 2e-5);
  g_assert_cmpfloat_with_epsilon(diagnosis.level_difference_db, examine(healthy).level_difference_db - 3.1,
                                 0.3);

  const Diagnosis silence = examine({rate, std::vector<float>(2 * rate)});
  g_assert_true(silence.silent && !silence.delay && silence.findings.empty());
}

void test_survey_of_channels() {
  const Stereo healthy = spoken_scene({}).mixture();
  ChannelSurvey survey(5);
  for (std::size_t i = 0; i < healthy.frames(); ++i) {
    survey.add(std::array{0.25F, healthy.at(i, 0), -0.5F * healthy.at(i, 0), 0.0F, healthy.at(i, 1) + 0.01F});
  }
  using enum ChannelSummary::Kind;
  const std::vector<ChannelSummary> channels = survey.summaries();
  g_assert_true(std::ranges::equal(channels, std::array{silent, microphone, copy, silent, microphone}, {},
                                   &ChannelSummary::kind));
  g_assert_cmpint(channels[2].original, ==, 1);
  g_assert_cmpfloat_with_epsilon(channels[4].level_db, db_from_power(healthy.power(1)), 0.05);
  g_assert_cmpfloat_with_epsilon(channels[4].offset, 0.01, 1e-3);
  g_assert_true((recommended_pair(channels) == std::array{1, 4}));
}

}  // namespace

int main(int argc, char** argv) {
  g_test_init(&argc, &argv, nullptr);
  g_test_add_func("/diagnosis/geometry", test_diagnosis_of_geometry);
  g_test_add_func("/diagnosis/faults", test_diagnosis_of_faults);
  g_test_add_func("/diagnosis/channels", test_survey_of_channels);
  return g_test_run();
}
