// Impulse responses and directivity, from recordings and from tables.
#include <glib.h>

#include <algorithm>

#include "core/fast_math.h"
#include "support/errors.h"
#include "tools/analysis/directivity.h"
#include "tools/analysis/directivity_table.h"
#include "tools/analysis/resample.h"
#include "tools/analysis/sparse_response.h"
#include "tools/analysis/synchronise.h"
#include "tools/simulation/setups.h"

namespace dualmic::offline {
namespace {

using Vector = std::vector<double>;

double correlation(const Mono& early, const Mono& late, std::size_t lag) {
  double sum = 0;
  for (std::size_t n = 0; n < early.size() && n + lag < late.size(); ++n) {
    sum += static_cast<double>(early[n]) * late[n + lag];
  }
  return sum;
}

// Eq. 22 is convex, so its minimum is where no tap's subgradient can help; lambda = 0 gives a*.
void fit_is_the_minimum_of_equation_22() {
  constexpr std::size_t taps = 40;
  Random random(1);
  const Mono source = steady_noise(500, 16000, 6000, random);
  Stereo response{16000, Mono(2 * taps)};
  for (int i = 0; i < 6; ++i) {
    response.at(random.index(taps), 0) = random.normal();
  }
  Mono heard = convolve(source, response, source.size() + taps).channel(0);
  const float noise = std::ranges::max(heard) / 30;
  for (float& sample : heard) {
    sample += noise * random.normal();
  }
  Vector own(taps);
  Vector cross(taps);
  for (std::size_t lag = 0; lag < taps; ++lag) {
    own[lag] = correlation(source, source, lag);
    cross[lag] = correlation(source, heard, lag);
  }
  const auto gradient = [&](const Vector& a, std::size_t i) {
    double sum = -2 * cross[i];
    for (std::size_t j = 0; j < taps; ++j) {
      sum += 2 * own[std::max(i, j) - std::min(i, j)] * a[j];
    }
    return sum;
  };

  const Vector best = fit_sparse_response(source, heard, taps, 0).taps;
  double least_cost = 0;
  double size = 0;
  for (std::size_t i = 0; i < taps; ++i) {
    g_assert_cmpfloat_with_epsilon(gradient(best, i), 0, 1e-5 * own[0]);
    least_cost += best[i] * cross[i];
    size += std::abs(best[i]);
  }
  for (const double lambda : {0.02, 0.15, 0.5}) {
    const Vector sparse = fit_sparse_response(source, heard, taps, lambda).taps;
    g_assert_cmpint(std::ranges::count(sparse, 0.0), >, taps / 2);
    for (std::size_t i = 0; i < taps; ++i) {
      const double pull = (1 - lambda) * gradient(sparse, i) / least_cost / (lambda / size);
      const double allowed = sparse[i] == 0 ? std::clamp(pull, -1.0, 1.0) : -std::copysign(1.0, sparse[i]);
      g_assert_cmpfloat_with_epsilon(pull, allowed, 0.02);
    }
  }
}

void delay_and_drift_are_found() {
  Random random(2);
  const Mono source = steady_noise(500, 16000, 64000, random);
  for (const std::ptrdiff_t delay : {-20000, 0, 1, 30011}) {
    Mono heard = slice(source, -delay, source.size());
    const Mono echo = slice(source, -delay - 90, source.size());
    std::ranges::transform(heard, echo, heard.begin(),
                           [](float direct, float late) { return 0.8F * direct - late; });
    const Delay found = find_delay(source, heard, 16000);
    g_assert_cmpint(found.first, ==, delay);
    g_assert_cmpint(found.strongest, ==, delay + 90);
    g_assert_cmpfloat(find_clock_drift(source, heard, 16000), ==, 0);
  }
  for (const double drift : {-180e-6, 25e-6}) {
    g_assert_cmpfloat_with_epsilon(find_clock_drift(source, with_clock_drift(source, drift), 16000), drift,
                                   1e-6);
  }
}

// The capsules lose their directivity in the bass, which turns the phase there, and differ in delay.
void spacing_is_read_from_the_phases() {
  for (const double spacing : {0.0096, 0.06}) {
    DirectivityBuilder builder;
    for (int hz = 100; hz <= 8000; hz += 100) {
      const std::complex<double> far_side = 0.35 + 0.4 / std::complex(1.0, hz / 400.0);
      const auto late = std::polar(1.0, radians(-360 * hz * spacing / speed_of_sound));
      const auto mismatch = std::polar(1.2, hz * 1e-4);
      builder.add(0, hz, {1, far_side * late * mismatch});
      builder.add(180, hz, {far_side * late, mismatch});
    }
    g_assert_cmpfloat_with_epsilon(acoustic_spacing(builder.finish()), spacing, 0.0015);
  }
}

constexpr std::string_view table =
    "frequency_hz,angle_deg,front_db,rear_db,front_phase_deg,rear_phase_deg\n"
    "500,0,94,88.5,10,5\n"
    "500,90,91.25,91,0,0\n"
    "500,180,88.5,94,-5,0\n"
    "2000,0,90,81,0,-20\n"
    "2000,90,86,86.5,0,0\n"
    "2000,180,81,90,-20,0\n";

std::string edited(const char* pattern, const char* replacement, std::string_view text = table) {
  g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_DEFAULT, G_REGEX_MATCH_DEFAULT, nullptr);
  g_autofree char* result = g_regex_replace(regex, text.data(), static_cast<gssize>(text.size()), 0,
                                            replacement, G_REGEX_MATCH_DEFAULT, nullptr);
  return result;
}

std::string reading_of(std::string_view text) {
  return directivity_table_text(parse_directivity_table(text, "t.csv"));
}

void table_gives_its_values() {
  const Directivity directivity = parse_directivity_table(table, "t.csv");
  g_assert_true(directivity.hz == Vector({500, 2000}));
  g_assert_true(directivity.degrees == Vector({0, 90, 180}));
  const auto expect = [](std::complex<double> response, double db, double degrees) {
    g_assert_cmpfloat(std::abs(response - std::polar(amplitude_from_db(db), radians(degrees))), <, 1e-5);
  };
  expect(directivity.front_microphone[0], 0, 0);
  expect(directivity.rear_microphone[0], -5.5, -5);
  expect(directivity.front_microphone[5], -9, -20);
  // With no phases, the spacing gives them: this one is a quarter of a wavelength at 2 kHz.
  const Directivity levels = parse_directivity_table(edited(",[^,]*,[^,]*\n", "\n"), "t.csv", 343.0 / 8000);
  expect(levels.rear_microphone[3], -9, -90);
  expect(levels.rear_microphone[4], -3.5, 0);
}

void table_reads_the_same_however_saved() {
  const std::string continental = edited("\\.", ",", edited(",", ";"));
  for (const std::string& text : {
           "\xEF\xBB\xBF" + edited("\n", "\r\n"),
           edited("\n", "\r"),
           "Capsule 3, \"left\n\n" + edited("\n", ",,\n,,,\n") + "Measured twice\n",
           edited("frequency_hz,angle_deg", " Frequency (Hz) ,ANGLE", table) + std::string(table),
           edited(",", "\t"),
           edited("([^,\n]+)", "\"\\1\""),
           "note," + edited("\n([0-9])", "\n\"a, \"\"b\"\"\nc\",\\1"),
           continental,
           edited("2000", "2.000", continental),
           edited("2000", "\"2,000\""),
           edited("-", "\u2212", edited(",180,", ",-180,")),
           std::string(table) + "500,360,94.1,88.4,10,5\n",
           reading_of(table),
       }) {
    const std::string expected = reading_of(table);
    const std::string reading = reading_of(text);
    g_assert_cmpstr(reading.c_str(), ==, expected.c_str());
  }
}

void bad_tables_are_refused_with_the_cause() {
  const std::string whole(table);
  const std::vector<std::pair<std::string, const char*>> cases{
      {"", "t.csv: found no row with the headings"},
      {edited("frequency_hz", "frequency_khz"), "found no row with the headings"},
      {edited("phase_deg", "phase_rad"), "'rear_phase_rad'"},
      {edited(",rear_phase_deg", ",note"), "or neither"},
      {edited("\n[0-9].*", ""), "no measurements"},
      {edited("91.25", "loud"), "line 3: front_db 'loud' is not a number"},
      {edited("91.25", "nan"), "line 3: front_db 'nan' is not a number"},
      {edited("91.25", "1e9"), "out of range"},
      {edited("91.25", "91,25"), "line 3: more numbers than headings"},
      {edited("91.25", "\"91,25\""), "both decimal points and decimal commas"},
      {edited("2000", "2.000", edited("\\.[0-9]+", "")), "decimals or thousands"},
      {edited("2000,90.*\n", ""), "no value for 90 degrees at 2000 Hz"},
      {edited(".*,180,.*\n", ""), "within 30 degrees of 180"},
      {edited("500,0,94", "500,0,-inf"), "front microphone hears next to nothing"},
      {whole + "500,90,80,91,0,0\n", "line 8: there are two different values"},
      {std::string("f\0r\0", 4), "UTF-8"},
      {whole + std::string(max_table_rows + 1, '\n'), "limit of 100000 rows"},
      {std::string(max_table_megabytes * 1'000'000 + 1, ' '), "limit of 16 MB"},
  };
  for (const auto& bad : cases) {
    test::expect_error([&] { parse_directivity_table(bad.first, "t.csv"); }, bad.second);
  }
}

}  // namespace
}  // namespace dualmic::offline

int main(int argc, char** argv) {
  using namespace dualmic::offline;
  g_test_init(&argc, &argv, nullptr);
  g_test_add_func("/response/minimum-of-equation-22", fit_is_the_minimum_of_equation_22);
  g_test_add_func("/response/delay-and-drift", delay_and_drift_are_found);
  g_test_add_func("/directivity/spacing", spacing_is_read_from_the_phases);
  g_test_add_func("/table/values", table_gives_its_values);
  g_test_add_func("/table/however-saved", table_reads_the_same_however_saved);
  g_test_add_func("/table/refusals", bad_tables_are_refused_with_the_cause);
  return g_test_run();
}
