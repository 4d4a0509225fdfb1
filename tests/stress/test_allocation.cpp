// Once it is constructed, the signal processing allocates nothing, whatever it is fed or told.
#include <glib.h>

#include <cerrno>

#include "engine/blocks.h"
#include "engine/meter.h"
#include "profile/profile_file.h"
#include "settings/parameters.h"
#include "support/faulty_device.h"

namespace {
long allocations = 0;
}

// These take the place of glibc's, for operator new and the FFT library as well.
extern "C" {
void* __libc_malloc(std::size_t size);
void* __libc_calloc(std::size_t count, std::size_t size);
void* __libc_realloc(void* memory, std::size_t size);
void* __libc_memalign(std::size_t alignment, std::size_t size);

void* malloc(std::size_t size) { return ++allocations, __libc_malloc(size); }
void* calloc(std::size_t nmemb, std::size_t size) { return ++allocations, __libc_calloc(nmemb, size); }
void* realloc(void* ptr, std::size_t size) { return ++allocations, __libc_realloc(ptr, size); }
void* memalign(std::size_t alignment, std::size_t size) {
  return ++allocations, __libc_memalign(alignment, size);
}
void* aligned_alloc(std::size_t alignment, std::size_t size) { return memalign(alignment, size); }
int posix_memalign(void** memptr, std::size_t alignment, std::size_t size) {
  *memptr = memalign(alignment, size);
  return *memptr == nullptr ? ENOMEM : 0;
}
}

using namespace dualmic;

namespace {

constexpr std::size_t piece_frames = 1000;

// Every fault in turn, then silence. At other rates it is merely played faster or slower.
std::vector<float> ordeal() {
  const offline::Stereo healthy = test::spoken_scene({.seconds = 1.5}).mixture();
  std::vector<float> samples = healthy.samples;
  int channel = 0;
  for (const test::Damage& damage : test::damages) {
    const offline::Stereo spoiled = test::damaged(healthy, damage, channel ^= 1);
    samples.insert(samples.end(), spoiled.samples.begin(), spoiled.samples.end());
  }
  samples.resize(samples.size() + 8 * piece_frames);
  return samples;
}

void change_one(Settings& settings, offline::Random& random) {
  const auto& table = parameters(settings.method);
  const Parameter& parameter = table[random.index(table.size())];
  const double extreme = random.chance(0.5) ? parameter.minimum : parameter.maximum;
  const auto choice = static_cast<double>(random.index(std::max<std::size_t>(parameter.choices.size(), 2)));
  if (parameter.live) {
    parameter.field.set(settings, parameter.field.type == ParameterType::real ? extreme : choice);
  }
}

void expect_no_allocation(Settings settings, const Profile& profile, int rate, bool change_settings) {
  static const std::vector<float> input = ordeal();
  offline::Random random(rate);
  const long at_first = allocations;
  Enhancer enhancer(settings, profile, rate);
  meter::Meter meter(enhancer.framing());
  meter.update(settings);
  enhancer.set_observer(&meter);
  std::vector<float> output(2 * std::max<std::size_t>(piece_frames, enhancer.framing().size));
  const long when_constructed = allocations;
  g_assert_cmpint(when_constructed, >, at_first);

  bool finite = true;
  for (std::size_t done = 0; done + 2 * piece_frames <= input.size(); done += 2 * piece_frames) {
    if (change_settings) {
      change_one(settings, random);
      enhancer.update(settings);
      meter.update(settings);
    }
    process_block(enhancer, ChannelPointers<const float>::interleaved(&input[done], 2), piece_frames,
                  ChannelPointers<float>::interleaved(output.data(), change_settings ? 2 : 1));
    if (random.chance(0.02)) {
      enhancer.drain(output.data(), change_settings ? 2 : 1);
      meter.take();
    }
    finite &= std::ranges::all_of(output, [](float sample) { return std::isfinite(sample); });
  }
  g_assert_cmpint(allocations, ==, when_constructed);
  g_assert_true(finite);
}

void test_every_choice(gconstpointer data) {
  const Settings defaults = Settings::defaults(*static_cast<const Method*>(data));
  for (const Parameter& parameter : parameters(defaults.method)) {
    for (const Choice& choice : parameter.choices) {
      g_test_message("%s=%s", parameter.name, choice.name);
      Settings settings = defaults;
      set_parameter(settings, parameter.name, choice.name);
      expect_no_allocation(settings, {}, 16000, false);
    }
  }
}

void test_changing_settings(gconstpointer data) {
  const Settings defaults = Settings::defaults(*static_cast<const Method*>(data));
  const Profile profile =
      load_profile(g_test_get_filename(G_TEST_DIST, "..", "library", "version-1.profile", nullptr));
  for (const int rate : {8000, 11025, 16000, 22050, 32000, 44100, 48000, 88200, 96000, 192000}) {
    for (const double duration : {0.016, 0.025, 0.032, 0.064}) {
      g_test_message("%d Hz, frames of %g s", rate, duration);
      Settings settings = defaults;
      settings.frame_duration = duration;
      if (rate >= 32000 || duration == 0.032 || rate == 8000) {
        expect_no_allocation(settings, rate % 16000 == 0 ? profile : Profile{}, rate, true);
      }
    }
  }
}

}  // namespace

int main(int argc, char** argv) {
  g_test_init(&argc, &argv, nullptr);
  static constexpr std::array methods{Method::mvdr, Method::back_to_back};
  for (const Method& method : methods) {
    const std::string path = std::string("/allocation/") + method_name(method);
    g_test_add_data_func((path + "/every-choice").c_str(), &method, test_every_choice);
    g_test_add_data_func((path + "/changing-settings").c_str(), &method, test_changing_settings);
  }
  return g_test_run();
}
