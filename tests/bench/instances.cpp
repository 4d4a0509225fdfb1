#include "instances.h"

#include <gst/check/gstharness.h>
#include <malloc.h>

#include <algorithm>
#include <cstdio>
#include <memory>
#include <span>

namespace dualmic::bench {
namespace {

using Buffers = std::vector<gst::Owned<GstBuffer>>;
using Harness = std::unique_ptr<GstHarness, decltype(&gst_harness_teardown)>;

constexpr int crowd = 100;

Harness started(const Workload& load) {
  Harness harness(gst_harness_new(load.element.c_str()), gst_harness_teardown);
  gst_harness_set_drop_buffers(harness.get(), TRUE);
  return harness;
}

void push(const Harness& harness, const gst::Owned<GstBuffer>& buffer) {
  if (gst_harness_push(harness.get(), gst_buffer_ref(buffer.get())) != GST_FLOW_OK) {
    g_error("the element refused a buffer");
  }
}

double seconds_to_first_output(const Workload& load, const Buffers& buffers) {
  const Harness harness = started(load);
  const double start = seconds_on(CLOCK_THREAD_CPUTIME_ID);
  gst_harness_set_src_caps_str(harness.get(), load.caps().c_str());
  for (std::size_t i = 0; gst_harness_buffers_received(harness.get()) == 0; ++i) {
    push(harness, buffers.at(i));
  }
  return seconds_on(CLOCK_THREAD_CPUTIME_ID) - start;
}

double slowest_in_a_thousand(const Workload& load, const Buffers& buffers, int runs) {
  std::vector<double> times;
  for (int run = 0; run < runs; ++run) {
    const Harness harness = started(load);
    gst_harness_set_src_caps_str(harness.get(), load.caps().c_str());
    for (const auto& buffer : buffers) {
      const double start = seconds_on(CLOCK_THREAD_CPUTIME_ID);
      push(harness, buffer);
      times.push_back(seconds_on(CLOCK_THREAD_CPUTIME_ID) - start);
    }
  }
  std::ranges::sort(times);
  return times[times.size() * 999 / 1000];
}

double heap_bytes() {
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<double>(heap.uordblks + heap.hblkhd);
}

struct EachInstance {
  double seconds_a_buffer;
  double bytes;
};

// They take turns, a buffer at a time, as they would in a server.
EachInstance run_together(const Workload& load, std::span<const gst::Owned<GstBuffer>> buffers, int count) {
  const double heap_before = heap_bytes();
  std::vector<Harness> harnesses;
  for (int i = 0; i < count; ++i) {
    gst_harness_set_src_caps_str(harnesses.emplace_back(started(load)).get(), load.caps().c_str());
  }
  const double start = seconds_on(CLOCK_THREAD_CPUTIME_ID);
  for (const auto& buffer : buffers) {
    for (const Harness& harness : harnesses) {
      push(harness, buffer);
    }
  }
  const double taken = seconds_on(CLOCK_THREAD_CPUTIME_ID) - start;
  return {taken / static_cast<double>(buffers.size()) / count, (heap_bytes() - heap_before) / count};
}

}  // namespace

void print_instance_costs(const std::vector<Workload>& loads, int runs) {
  std::printf(
      "\n| instances | Hz | start-up, ms | kB | 99.9th percentile, µs | alone, µs | one of %d, µs |\n",
      crowd);
  std::printf("|---|--:|--:|--:|--:|--:|--:|\n");
  for (const Workload& load : loads) {
    const Buffers buffers = load.buffers();
    const double start_up = seconds_to_first_output(load, buffers);
    const auto opening = std::span(buffers).first(200);
    double alone = G_MAXDOUBLE;
    for (int run = 0; run < runs; ++run) {
      alone = std::min(alone, run_together(load, opening, 1).seconds_a_buffer);
    }
    const EachInstance together = run_together(load, opening, crowd);
    std::printf("| %s | %d | %.1f | %.0f | %.0f | %.1f | %.1f |\n", load.element.c_str(), load.rate,
                1e3 * start_up, together.bytes / 1e3, 1e6 * slowest_in_a_thousand(load, buffers, runs),
                1e6 * alone, 1e6 * together.seconds_a_buffer);
  }
}

}  // namespace dualmic::bench
