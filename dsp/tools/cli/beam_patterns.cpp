#include "tools/cli/beam_patterns.h"

#include <algorithm>

#include "beam/backtoback/beam_design.h"
#include "tools/cli/frame/text.h"

namespace dualmic::tool {
namespace {

struct Output {
  const char* key;
  const char* title;
  double facing;  // degrees
};

constexpr std::array outputs{Output{"front_microphone_db", "Front microphone", 0},
                             Output{"rear_microphone_db", "Rear microphone", 180},
                             Output{"front_beam_db", "Front beam", 0},
                             Output{"rear_beam_db", "Rear beam", 180}};

// Over the measured angles within `reach` of `centre`, or at the nearest one.
double mean_power(const std::vector<double>& angles, const std::vector<double>& powers, double centre,
                  double reach) {
  const auto distance = [centre](double degrees) { return std::abs(std::remainder(degrees - centre, 360)); };
  reach = std::max(reach, distance(std::ranges::min(angles, {}, distance)));
  double sum = 0;
  int count = 0;
  for (std::size_t i = 0; i < angles.size(); ++i) {
    if (distance(angles[i]) <= reach) {
      sum += powers[i];
      ++count;
    }
  }
  return sum / count;
}

BeamPatterns patterns_at(const Profile& profile, const backtoback::DesignSettings& design, std::size_t row) {
  const Directivity& directivity = profile.directivity;
  const std::vector<double>& angles = directivity.degrees;
  BeamPatterns result{directivity.hz[row]};
  const auto beams = backtoback::design_beams(profile, design, result.hz);
  std::array<std::vector<double>, outputs.size()> powers;
  for (std::size_t index = row * angles.size(); index < (row + 1) * angles.size(); ++index) {
    const auto narrowed = [](std::complex<double> z) {
      return Complex{static_cast<float>(z.real()), static_cast<float>(z.imag())};
    };
    const Complex front = narrowed(directivity.front_microphone[index]);
    const Complex rear = narrowed(directivity.rear_microphone[index]);
    const std::array responses{front, rear, beams.front.response(front, rear),
                               beams.rear.response(rear, front)};
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      powers[i].push_back(norm(responses[i]) + tiny_power);
    }
  }
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const auto mean = [&](double turn, double reach) {
      return mean_power(angles, powers[i], outputs[i].facing + turn, reach);
    };
    result.rejection_db[i] = db_from_power(mean(0, design.beam_width / 2) / mean(180, design.beam_width / 2));
    result.patterns[i] = {formatted("%g", result.hz), angles};
    const double ahead = mean(0, 0);
    for (const double power : powers[i]) {
      result.patterns[i].y.push_back(db_from_power(power / ahead));
    }
  }
  return result;
}

}  // namespace

std::vector<BeamPatterns> octave_patterns(const Profile& profile, const Settings& settings) {
  const std::vector<double>& measured = profile.directivity.hz;
  std::vector<BeamPatterns> all;
  for (const double octave : {250, 500, 1000, 2000, 4000, 8000}) {
    const auto nearest =
        std::ranges::min_element(measured, {}, [octave](double hz) { return std::abs(hz - octave); });
    if (all.empty() || all.back().hz != *nearest) {
      all.push_back(
          patterns_at(profile, backtoback::DesignSettings::from(settings), nearest - measured.begin()));
    }
  }
  return all;
}

// The margin lets omnidirectional microphones through.
void require_facing_front(const std::vector<BeamPatterns>& all) {
  constexpr double margin_db = 2;
  double sum = 0;
  for (const BeamPatterns& patterns : all) {
    sum += (patterns.rejection_db[0] + patterns.rejection_db[1]) / 2;
  }
  if (sum < -margin_db * static_cast<double>(all.size())) {
    throw Error(
        "each microphone hears more from behind than from the way it should face; swap them, or give "
        "--primary-channel 1 for recordings");
  }
}

std::vector<PolarChart> polar_charts(const std::vector<BeamPatterns>& all) {
  std::vector<PolarChart> charts;
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    charts.push_back({formatted("%s, by frequency in Hz", outputs[i].title)});
    for (const BeamPatterns& patterns : all) {
      charts.back().series.push_back(patterns.patterns[i]);
    }
  }
  return charts;
}

Table rejection_table(const std::vector<BeamPatterns>& all) {
  Table table{"rejection", {{"hz", "Rejection of the far side (dB) at Hz"}}};
  for (const Output& output : outputs) {
    table.columns.push_back({output.key, output.title, 1});
  }
  for (const BeamPatterns& patterns : all) {
    table.rows.push_back({patterns.hz});
    table.rows.back().insert(table.rows.back().end(), patterns.rejection_db.begin(),
                             patterns.rejection_db.end());
  }
  return table;
}

}  // namespace dualmic::tool
