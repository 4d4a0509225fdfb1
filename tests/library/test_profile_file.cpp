#include "profile/profile_file.h"

#include <glib.h>
#include <glib/gstdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include <clocale>
#include <cmath>

#include "core/error.h"
#include "core/text_file.h"

namespace dualmic {
namespace {

const char* fixture_path() { return g_test_get_filename(G_TEST_DIST, "version-1.profile", nullptr); }
std::string fixture() { return read_text_file(fixture_path(), 1); }

std::string replaced(const std::string& text, const char* from, const char* to) {
  g_autoptr(GString) result = g_string_new(text.c_str());
  g_assert_cmpuint(g_string_replace(result, from, to, 0), >, 0);
  return result->str;
}

template <class Action>
void assert_refused(const Action& action, const std::string& file, const char* cause) {
  try {
    action();
  } catch (const Error& error) {
    const std::string_view message = error.what();
    if (!message.starts_with(file + ": ") || !message.contains(cause)) {
      g_error("expected '%s' about %s, got: %s", cause, file.c_str(), error.what());
    }
    g_assert_true(g_utf8_validate(error.what(), -1, nullptr));
    return;
  }
  g_error("accepted in spite of: %s", cause);
}

void assert_text_refused(const std::string& text, const char* cause) {
  assert_refused([&] { parse_profile(text, "bad.profile"); }, "bad.profile", cause);
}

void version_1_opens() {
  const Profile profile = load_profile(fixture_path());
  g_assert_cmpstr(profile.description.c_str(), ==, "Téléphone, 12 cm; held \"upright\"");
  const decltype(profile.tuning) tuning{
      {"post-filter", 1}, {"max-attenuation", 22.5}, {"look", 1}, {"bypass", 0}};
  g_assert_true(profile.tuning == tuning);

  g_assert_cmpuint(profile.talker.size(), ==, 3);
  const auto& [hz, mean, between, within] = profile.talker[1];
  g_assert_true(hz == 1000 && mean.real() == 0.5 && mean.imag() == -0.25);
  g_assert_true(between.real == 0.04 && between.cross == -0.01 && between.imaginary == 0.02);
  g_assert_true(within.real == 0.008 && within.cross == 0.001 && within.imaginary == 0.004);
  g_assert_cmpuint(profile.rear_talker.size(), ==, 1);
  g_assert_cmpfloat(profile.rear_talker[0].mean.imag(), ==, 0.125);

  const Directivity& directivity = profile.directivity;
  g_assert_true(directivity.hz == std::vector({250.0, 4000.5}));
  g_assert_true(directivity.degrees == std::vector({0.0, 90.0, 180.0}));
  g_assert_true(directivity.front_microphone.at(5) == std::complex(0.2, -0.3));
  g_assert_true(directivity.rear_microphone.at(5) == std::complex(0.8, 0.15));
}

void numbers_come_back_exactly() {
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  const auto any = [&] { return std::pow(10.0, g_rand_double_range(random, -30, 2)); };
  Profile profile{.description = " two\nlines\\ [end]", .tuning = {{"max-attenuation", any()}}};
  profile.directivity.degrees = {any()};
  for (int point = 0; point < 200; ++point) {
    const double hz = 101 * point + any();
    profile.talker.push_back({hz, {any(), -any()}, {any(), 0, any()}, {any(), 0, any()}});
    profile.directivity.hz.push_back(hz);
    profile.directivity.front_microphone.emplace_back(any(), any());
    profile.directivity.rear_microphone.emplace_back(-any(), any());
  }

  const Profile read = parse_profile(profile_text(profile), "new");
  g_assert_true(read.description == profile.description && read.tuning == profile.tuning);
  g_assert_cmpmem(read.talker.data(), read.talker.size() * sizeof(RtfStatistics), profile.talker.data(),
                  profile.talker.size() * sizeof(RtfStatistics));
  g_assert_true(read.rear_talker.empty());
  g_assert_true(read.directivity.hz == profile.directivity.hz);
  g_assert_true(read.directivity.degrees == profile.directivity.degrees);
  g_assert_true(read.directivity.front_microphone == profile.directivity.front_microphone);
  g_assert_true(read.directivity.rear_microphone == profile.directivity.rear_microphone);
}

void locale_is_ignored() {
  const std::string expected = profile_text(load_profile(fixture_path()));
  g_assert_nonnull(std::setlocale(LC_NUMERIC, "de_DE"));
  g_assert_cmpstr(std::localeconv()->decimal_point, ==, ",");
  g_assert_true(profile_text(load_profile(fixture_path())) == expected);
  std::setlocale(LC_NUMERIC, "C");
}

void resaved_files_read_the_same() {
  const std::string clean = fixture();
  const std::string expected = profile_text(parse_profile(clean, "clean"));
  for (const std::string& text : {
           replaced(clean, "\n", "\r\n"),
           replaced(clean, "\n", "\r"),
           replaced(clean, "\n", " \t\n\n  "),
           replaced(clean, " 0 ", "\t0  "),
           replaced(clean, "[talker]", "[Talker]"),
           replaced(clean, "post-filter=omlsa", "Post-Filter = OMLSA"),
           "\xEF\xBB\xBF" + clean.substr(clean.find("[profile]")),
           "Bench 3, second try\n" + clean,
           clean.substr(0, clean.size() - 1),
       }) {
    g_assert_true(profile_text(parse_profile(text, "resaved")) == expected);
  }
  g_assert_cmpuint(parse_profile(replaced(clean, "é", "\xE9"), "Latin-1").talker.size(), ==, 3);
}

void every_truncation_is_refused() {
  const std::string text = fixture();
  const std::size_t header = text.find("[profile]") + std::size("[profile]") - 1;
  for (std::size_t length = 0; length + 1 < text.size(); ++length) {
    assert_text_refused(text.substr(0, length), length < header ? "not a dualmic profile" : "cut short");
  }
}

void damage_is_named() {
  const struct {
    const char *from, *to, *cause;
  } cases[] = {
      {"[profile]", "[Desktop Entry]", "not a dualmic profile"},
      {"version=1", "version=2\nnew-key=1", "needs a newer release"},
      {"version=1", "", "no valid version"},
      {"0.5 -0.25", "nan -0.25", "[talker] 1000: the magnitude"},
      {"0.5 -0.25", "1e30 -0.25", "[talker] 1000: the magnitude"},
      {"0.5 -0.25", "0,5 -0.25", "'0,5' is not a number"},
      {"0.5 -0.25", "0.5", "has 7 numbers, not 8"},
      {"0.04 -0.01", "-0.04 -0.01", "a variance must be"},
      {"0.04 -0.01", "inf -0.01", "a variance must be"},
      {"0.04 -0.01", "0.04 -0.5", "the covariance"},
      {"8000=", "900=", "frequencies must rise"},
      {"8000=", "1000=", "frequencies must rise"},
      {"\n500=", "\n-500=", "a frequency must be"},
      {"0 90 180", "0 180 90", "angles must rise"},
      {"0 90 180", "0 90 360", "angles must rise"},
      {"degrees=0 90 180", "", "angles must come first"},
      {"0.8 0.15", "0.8 1e300", "a response must be"},
      {"=22.5", "=1000", "max-attenuation must be"},
      {"=22.5", "=22.5\nmax-attenuation=3", "given twice"},
      {"=omlsa", "=\xFF", "unknown post-filter"},
      {"look=", "lok=", "neither element has"},
      {"[talker]", "[talkr]", "does not belong"},
      {"[end]", "[end]\nlook=front", "does not belong"},
      {"look=rear", "look rear", "look rear"},
  };
  for (const auto& [from, to, cause] : cases) {
    assert_text_refused(replaced(fixture(), from, to), cause);
  }
  assert_text_refused(std::string("RIFF\0\0\0\0WAVE", 12), "not a dualmic profile");
  assert_text_refused("[profile]\nversion=1\n[directivity]\ndegrees=0\n[end]", "no frequencies");
  std::string endless = "[profile]\n";
  while (endless.size() < 500'000) {
    endless += "a=1\n";
  }
  assert_text_refused(endless, "lines");
  assert_refused([] { profile_text({.talker = {{.mean = NAN}}}); }, "the new profile", "the magnitude");
}

void built_ins_load_and_can_be_saved() {
  for (const char* name : {"close-talk", "far-talk", "laptop"}) {
    const Profile profile = load_profile(name);
    g_assert_false(profile.talker.empty());
    g_assert_cmpuint(parse_profile(profile_text(profile), name).talker.size(), ==, profile.talker.size());
    assert_refused([] { load_profile("phone"); }, "phone", name);
  }
}

void only_small_regular_files_are_opened() {
  g_autofree char* folder = g_dir_make_tmp(nullptr, nullptr);
  const std::string path = std::string(folder) + "/device.profile";
  const auto load = [&] { load_profile(path); };
  assert_refused(load, path, "No such file");
  g_assert_no_errno(mkfifo(path.c_str(), 0600));
  assert_refused(load, path, "not a regular file");
  g_assert_no_errno(g_remove(path.c_str()));
  g_assert_true(g_file_set_contents(path.c_str(), "", 0, nullptr));
  g_assert_no_errno(truncate(path.c_str(), 100'000'000'000));
  assert_refused(load, path, "larger than the limit");
  g_assert_no_errno(g_remove(path.c_str()));
  assert_refused([&] { load_profile(folder); }, folder, "directory");
  assert_refused([] { load_profile("/dev/zero"); }, "/dev/zero", "not a regular file");
  g_assert_no_errno(g_rmdir(folder));
}

}  // namespace
}  // namespace dualmic

int main(int argc, char** argv) {
  using namespace dualmic;
  g_test_init(&argc, &argv, nullptr);
  g_test_add_func("/profile-file/version-1-opens", version_1_opens);
  g_test_add_func("/profile-file/numbers-come-back-exactly", numbers_come_back_exactly);
  g_test_add_func("/profile-file/locale-is-ignored", locale_is_ignored);
  g_test_add_func("/profile-file/resaved-files-read-the-same", resaved_files_read_the_same);
  g_test_add_func("/profile-file/every-truncation-is-refused", every_truncation_is_refused);
  g_test_add_func("/profile-file/damage-is-named", damage_is_named);
  g_test_add_func("/profile-file/built-ins-load-and-can-be-saved", built_ins_load_and_can_be_saved);
  g_test_add_func("/profile-file/only-small-regular-files-are-opened", only_small_regular_files_are_opened);
  return g_test_run();
}
