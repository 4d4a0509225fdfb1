#include "profile/profile_file.h"

#include <glib.h>

#include <algorithm>
#include <array>
#include <span>

#include "core/error.h"
#include "core/number_text.h"
#include "core/text_file.h"
#include "profile/built_in.h"
#include "settings/parameters.h"

namespace dualmic {
namespace {

constexpr int format_version = 1;
constexpr std::size_t max_megabytes = 32;
constexpr std::size_t max_lines = 100'000;

constexpr double max_hz = 1e6;
constexpr double max_rtf = 1e3;
constexpr double max_response = 1e9;
constexpr std::size_t numbers_per_rtf = 8;
constexpr std::size_t numbers_per_angle = 4;

// A damaged file's text can be of any length, and need not be UTF-8.
std::string excerpt(std::string_view text, std::size_t limit = 40) {
  const std::string_view start = text.substr(0, limit);
  g_autofree char* valid = g_utf8_make_valid(start.data(), static_cast<gssize>(start.size()));
  return std::string(valid) + (text.size() > limit ? "..." : "");
}

std::string joined(std::span<const double> numbers) {
  std::string text;
  for (const double number : numbers) {
    text.append(text.empty() ? "" : " ").append(to_text(number));
  }
  return text;
}

double to_number(std::string_view word) {
  const std::optional<double> number = number_in(word);
  if (!number) {
    throw Error("'" + excerpt(word) + "' is not a number such as 1234.5");
  }
  return *number;
}

// Calls visit(piece) for each stretch between separators that is not empty.
template <class Visit>
void for_each_piece(std::string_view text, std::string_view separators, const Visit& visit) {
  for (auto start = text.find_first_not_of(separators); start != std::string_view::npos;) {
    const auto end = text.find_first_of(separators, start);
    visit(text.substr(start, end - start));
    start = text.find_first_not_of(separators, end);
  }
}

std::vector<double> to_numbers(std::string_view text) {
  std::vector<double> numbers;
  for_each_piece(text, " \t", [&](std::string_view word) { numbers.push_back(to_number(word)); });
  return numbers;
}

std::vector<double> to_row(std::string_view text, std::size_t count) {
  std::vector<double> row = to_numbers(text);
  if (row.size() != count) {
    throw Error("has " + std::to_string(row.size()) + " numbers, not " + std::to_string(count));
  }
  return row;
}

void require_within(const char* what, double value, double low, double high) {
  if (std::isnan(value) || value < low || value > high) {
    throw Error(std::string(what) + " must be from " + to_text(low) + " to " + to_text(high) + ", not " +
                to_text(value));
  }
}

double to_frequency(std::string_view key, const double* previous) {
  const double hz = to_number(key);
  require_within("a frequency", hz, 0, max_hz);
  if (previous != nullptr && hz <= *previous) {
    throw Error("frequencies must rise, but this one follows " + to_text(*previous));
  }
  return hz;
}

RtfCovariance to_covariance(std::span<const double> numbers) {
  const RtfCovariance covariance{numbers[0], numbers[1], numbers[2]};
  require_within("a variance", covariance.real, 0, max_rtf * max_rtf);
  require_within("a variance", covariance.imaginary, 0, max_rtf * max_rtf);
  // The margin is for numbers that have been rounded.
  const double bound = 1.05 * std::sqrt(covariance.real * covariance.imaginary) + 1e-9;
  require_within("the covariance of these variances", covariance.cross, -bound, bound);
  return covariance;
}

void read_rtf(RtfPrior& prior, std::string_view key, std::string_view value) {
  const double hz = to_frequency(key, prior.empty() ? nullptr : &prior.back().hz);
  const std::vector<double> row = to_row(value, numbers_per_rtf);
  const std::complex<double> mean(row[0], row[1]);
  require_within("the magnitude of the mean", std::abs(mean), 0, max_rtf);
  prior.push_back({hz, mean, to_covariance({&row[2], 3}), to_covariance({&row[5], 3})});
}

void read_directivity(Directivity& directivity, std::string_view key, std::string_view value) {
  if (key == "degrees" && directivity.degrees.empty()) {
    for (const double angle : to_numbers(value)) {
      if (std::isnan(angle) || angle < 0 || angle >= 360 ||
          (!directivity.degrees.empty() && angle <= directivity.degrees.back())) {
        throw Error("angles must rise from 0 to below 360, which " + to_text(angle) + " does not");
      }
      directivity.degrees.push_back(angle);
    }
    return;
  }
  if (directivity.degrees.empty()) {
    throw Error("the angles must come first, as degrees=");
  }
  directivity.hz.push_back(to_frequency(key, directivity.empty() ? nullptr : &directivity.hz.back()));
  const std::vector<double> row = to_row(value, numbers_per_angle * directivity.degrees.size());
  for (const double number : row) {
    require_within("a response", number, -max_response, max_response);
  }
  for (std::size_t i = 0; i < row.size(); i += numbers_per_angle) {
    directivity.front_microphone.emplace_back(row[i], row[i + 1]);
    directivity.rear_microphone.emplace_back(row[i + 2], row[i + 3]);
  }
}

// A profile does not name its element: a parameter of either will do.
std::pair<Method, const Parameter&> tunable(std::string_view name) {
  for (const Method method : {Method::mvdr, Method::back_to_back}) {
    for (const Parameter& parameter : parameters(method)) {
      if (name == parameter.name) {
        return {method, parameter};
      }
    }
  }
  throw Error("neither element has the property '" + excerpt(name) + "'");
}

double tuning_value(std::string_view name, const char* text) {
  const auto [method, parameter] = tunable(name);
  g_autofree char* lower = g_ascii_strdown(text, -1);
  Settings settings = Settings::defaults(method);
  set_parameter(settings, name, lower);
  return parameter.field.get(settings);
}

void read_entry(Profile& profile, GKeyFile* file, const std::string& section, const char* key) {
  g_autofree char* value = g_key_file_get_value(file, section.c_str(), key, nullptr);
  const std::string_view name = key;
  if (section == "talker") {
    read_rtf(profile.talker, key, value);
  } else if (section == "rear-talker") {
    read_rtf(profile.rear_talker, key, value);
  } else if (section == "directivity") {
    read_directivity(profile.directivity, key, value);
  } else if (section == "tuning") {
    if (std::ranges::any_of(profile.tuning, [&](const auto& entry) { return entry.first == name; })) {
      throw Error("is given twice");
    }
    profile.tuning.emplace_back(key, tuning_value(key, value));
  } else if (section == "profile" && name == "description") {
    g_autofree char* description = g_key_file_get_string(file, "profile", key, nullptr);
    profile.description = description != nullptr ? description : value;
  } else if (section != "profile" || name != "version") {
    throw Error("does not belong in a profile");
  }
}

// Without the padding that editors add, and with its name in lower case.
std::string plain_line(std::string_view raw) {
  std::string line = g_strstrip(std::string(raw).data());
  std::transform(line.begin(), std::ranges::find(line, '='), line.begin(), g_ascii_tolower);
  return line;
}

// The lines from [profile] on, as GKeyFile takes them.
std::string key_file_text(std::string_view text) {
  if (text.contains('\0')) {
    throw Error("not a dualmic profile, which is UTF-8 text");
  }
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  text.remove_prefix(text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
  std::string plain;
  std::size_t lines = 0;
  bool ended = false;
  for_each_piece(text, "\r\n", [&](std::string_view raw) {
    if (++lines > max_lines) {
      throw Error("longer than the limit of " + std::to_string(max_lines) + " lines");
    }
    const std::string line = plain_line(raw);
    if (!plain.empty() || line == "[profile]") {
      plain.append(line).append("\n");
      ended |= line == "[end]";
    }
  });
  if (!ended) {
    throw Error(plain.empty() ? "not a dualmic profile: it has no [profile] line"
                              : "cut short: the last line, [end], is missing");
  }
  g_autofree char* valid = g_utf8_make_valid(plain.data(), static_cast<gssize>(plain.size()));
  return valid;
}

Profile read_profile(std::string_view text) {
  const std::string plain = key_file_text(text);
  g_autoptr(GKeyFile) file = g_key_file_new();
  g_autoptr(GError) error = nullptr;
  if (!g_key_file_load_from_data(file, plain.data(), plain.size(), G_KEY_FILE_NONE, &error)) {
    throw Error(excerpt(error->message, 200));
  }
  const int version = g_key_file_get_integer(file, "profile", "version", nullptr);
  if (version != format_version) {
    throw Error(version > format_version
                    ? "format version " + std::to_string(version) + " needs a newer release of dualmic"
                    : "[profile] has no valid version");
  }

  Profile profile;
  g_auto(GStrv) sections = g_key_file_get_groups(file, nullptr);
  for (char** section = sections; *section != nullptr; ++section) {
    g_auto(GStrv) keys = g_key_file_get_keys(file, *section, nullptr, nullptr);
    for (char** key = keys; *key != nullptr; ++key) {
      try {
        read_entry(profile, file, *section, *key);
      } catch (const Error& cause) {
        throw Error("[" + excerpt(*section) + "] " + excerpt(*key) + ": " + excerpt(cause.what(), 200));
      }
    }
  }
  if (profile.directivity.empty() && !profile.directivity.degrees.empty()) {
    throw Error("[directivity] has angles but no frequencies");
  }
  return profile;
}

void write_prior(GKeyFile* file, const char* section, const RtfPrior& prior) {
  for (const auto& [hz, mean, between, within] : prior) {
    const std::array row{mean.real(),       mean.imag(), between.real, between.cross,
                         between.imaginary, within.real, within.cross, within.imaginary};
    g_key_file_set_value(file, section, to_text(hz).c_str(), joined(row).c_str());
  }
}

void write_directivity(GKeyFile* file, const Directivity& directivity) {
  if (directivity.empty()) {
    return;
  }
  g_key_file_set_value(file, "directivity", "degrees", joined(directivity.degrees).c_str());
  std::size_t index = 0;
  for (const double hz : directivity.hz) {
    std::vector<double> row;
    for (std::size_t angle = 0; angle < directivity.degrees.size(); ++angle, ++index) {
      const std::complex<double> front = directivity.front_microphone.at(index);
      const std::complex<double> rear = directivity.rear_microphone.at(index);
      row.insert(row.end(), {front.real(), front.imag(), rear.real(), rear.imag()});
    }
    g_key_file_set_value(file, "directivity", to_text(hz).c_str(), joined(row).c_str());
  }
}

}  // namespace

Profile load_profile(const std::string& file_or_built_in_name) {
  if (std::optional<Profile> built_in = built_in_profile(file_or_built_in_name)) {
    return *std::move(built_in);
  }
  if (file_or_built_in_name.find_first_of("./") == std::string::npos &&
      !g_file_test(file_or_built_in_name.c_str(), G_FILE_TEST_EXISTS)) {
    std::string message = file_or_built_in_name + ": No such file, and not a built-in profile";
    for (const char* separator = ": "; const char* name : built_in_profiles) {
      message.append(std::exchange(separator, ", ")).append(name);
    }
    throw Error(message);
  }
  return parse_profile(read_text_file(file_or_built_in_name, max_megabytes), file_or_built_in_name);
}

Profile load_profile(const std::string& file_or_built_in_name, Method method) {
  Profile profile = load_profile(file_or_built_in_name);
  with_subject(file_or_built_in_name + ": [tuning] for " + method_name(method),
               [&] { with_tuning(Settings::defaults(method), profile.tuning); });
  return profile;
}

Profile parse_profile(std::string_view text, const std::string& name) {
  return with_subject(name, [text] { return read_profile(text); });
}

std::string profile_text(const Profile& profile) {
  g_autoptr(GKeyFile) file = g_key_file_new();
  g_key_file_set_integer(file, "profile", "version", format_version);
  g_key_file_set_string(file, "profile", "description", profile.description.c_str());
  for (const auto& [name, value] : profile.tuning) {
    g_key_file_set_value(file, "tuning", name.c_str(), parameter_text(tunable(name).second, value).c_str());
  }
  write_prior(file, "talker", profile.talker);
  write_prior(file, "rear-talker", profile.rear_talker);
  write_directivity(file, profile.directivity);
  g_autofree char* data = g_key_file_to_data(file, nullptr, nullptr);
  std::string text = std::string(data) + "\n[end]\n";
  // Nothing is ever saved that cannot be loaded.
  parse_profile(text, "the new profile");
  return text;
}

}  // namespace dualmic
