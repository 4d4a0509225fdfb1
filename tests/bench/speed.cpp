// The benchmark. Each argument is the name of a table, or an element with its properties; with none, it
// prints all the tables. docs/speed.md describes the method.
#include <algorithm>
#include <array>
#include <cstdio>
#include <map>
#include <optional>

#include "core/error.h"
#include "core/simd.h"
#include "instances.h"
#include "settings/parameters.h"
#include "settings/presets.h"

namespace dualmic::bench {
namespace {

constexpr int runs = 9;
constexpr std::array methods{Method::mvdr, Method::back_to_back};

struct Row {
  std::string note;
  Workload load;
};
using Rows = std::vector<Row>;

Workload peer_at(int rate) {
  return {
      "webrtcdsp echo-cancel=false gain-control=false high-pass-filter=false noise-suppression-level=high",
      rate, 1};
}

// The same pipeline without the element, if there is a pipeline.
std::optional<Workload> empty_pipeline(Workload load) {
  load.element = "identity";
  load.signal = Signal::speech;
  load.changing.clear();
  return load.subject == Subject::pipeline ? std::optional(load) : std::nullopt;
}

void print_times(const char* title, const Rows& rows) {
  const auto has_peer = [](int rate) { return rate == 8000 || rate == 16000 || rate == 48000; };
  std::map<Workload, double> best;
  const auto add = [&](const Workload& load) {
    best[load] = best[empty_pipeline(load).value_or(load)] = G_MAXDOUBLE;
  };
  for (const Row& row : rows) {
    add(row.load);
    if (has_peer(row.load.rate)) {
      add(peer_at(row.load.rate));
    }
  }
  // In turns, so that a busy moment does not fall on all the runs of one row.
  for (int run = 0; run < runs; ++run) {
    for (auto& [load, seconds] : best) {
      seconds = std::min(seconds, load.cpu_seconds());
    }
  }
  const auto net = [&](const Workload& load) {
    const auto empty = empty_pipeline(load);
    return best.at(load) - (empty ? best.at(*empty) : 0);
  };

  std::printf("\n| %s | Hz | µs for 10 ms | times faster than webrtcdsp |\n|---|--:|--:|--:|\n", title);
  for (const auto& [note, load] : rows) {
    std::printf("| %s%s | %d | %.2f | ", load.element.c_str(), note.c_str(), load.rate, 1e4 * net(load));
    if (has_peer(load.rate)) {
      std::printf("%.2f", net(peer_at(load.rate)) / net(load));
    }
    std::printf(" |\n");
  }
}

Rows at_both_rates(const std::vector<std::string>& elements) {
  Rows rows;
  for (const int rate : {16000, 48000}) {
    for (const std::string& element : elements) {
      rows.push_back({"", {element, rate}});
    }
  }
  return rows;
}

Rows headline() {
  Rows rows = at_both_rates({"dualmic-mvdr", "dualmic-mvdr post-filter=omlsa", "backtoback-spatialfilter",
                             "backtoback-spatialfilter post-filter=none"});
  for (const int rate : {16000, 48000}) {
    rows.push_back({"", {.element = "the FFTs alone", .rate = rate, .subject = Subject::transforms}});
    rows.push_back({"", peer_at(rate)});
  }
  return rows;
}

// The defaults, then each preset, choice and switch on its own.
Rows settings() {
  Rows rows;
  for (const Method method : methods) {
    const auto add = [&](const std::string& setting) {
      rows.push_back({"", {method_name(method) + setting}});
    };
    add("");
    for (const Preset& preset : presets(method)) {
      add(std::string(" @preset=") + preset.name);
    }
    for (const Parameter& parameter : parameters(method)) {
      const std::string assignment = std::string(" ") + parameter.name + "=";
      if (parameter.field.type == ParameterType::boolean) {
        add(assignment + (parameter.default_value == 0 ? "true" : "false"));
      }
      for (std::size_t i = 0; i < parameter.choices.size(); ++i) {
        if (static_cast<double>(i) != parameter.default_value) {
          add(assignment + parameter.choices[i].name);
        }
      }
    }
    add(" post-messages=true");
  }
  rows.push_back({"", {"dualmic-mvdr profile=laptop"}});
  rows.push_back({"", {"dualmic-mvdr mic-spacing=0.07 direction=90"}});
  return rows;
}

Rows inputs() {
  Rows rows;
  for (const Method method : methods) {
    const char* name = method_name(method);
    for (const int rate : {8000, 16000, 44100, 48000, 96000, 192000}) {
      rows.push_back({"", {name, rate}});
    }
    for (const std::string format : {"S24LE", "S24_32LE", "S32LE", "F32LE", "F64LE"}) {
      rows.push_back({", " + format, {.element = name, .format = format}});
    }
    rows.push_back({", buffers of 32 frames", {.element = name, .buffer_frames = 32}});
    rows.push_back({", buffers of a second", {.element = name, .buffer_frames = 16000}});
    rows.push_back({", silence", {.element = name, .signal = Signal::silence}});
    rows.push_back(
        {", near-silence in F32LE", {.element = name, .format = "F32LE", .signal = Signal::near_silence}});
    rows.push_back({", mono", {.element = name, .channels = 1}});
    rows.push_back({", eight channels", {.element = name, .channels = 8}});
    rows.push_back({", the library alone", {.element = name, .subject = Subject::library}});
    rows.push_back({", the LADSPA plugin", {.element = name, .subject = Subject::ladspa}});
  }
  return rows;
}

// Each real property that can change while playing, between two values on every buffer.
Rows changes() {
  Rows rows;
  for (const Method method : methods) {
    const std::string element =
        method_name(method) + std::string(method == Method::mvdr ? " mic-spacing=0.07 direction=90" : "");
    rows.push_back({"", {element, 48000}});
    for (const Parameter& parameter : parameters(method)) {
      if (parameter.live && parameter.field.type == ParameterType::real) {
        rows.push_back({std::string(", changing ") + parameter.name,
                        {.element = element, .rate = 48000, .changing = parameter.name}});
      }
    }
  }
  return rows;
}

struct Table {
  const char* name;
  void (*print)();
};

// Instances come first, so that their start-up includes what a process does only once.
constexpr std::array tables{
    Table{"instances",
          [] {
            print_instance_costs(
                {{method_name(Method::mvdr), 48000}, {method_name(Method::back_to_back), 48000}}, runs);
          }},
    Table{"headline", [] { print_times("headline", headline()); }},
    Table{"settings", [] { print_times("settings", settings()); }},
    Table{"changes", [] { print_times("changes", changes()); }},
    Table{"inputs", [] { print_times("inputs", inputs()); }},
};

void run(std::span<char*> arguments) {
  constexpr std::array names{"baseline", "AVX2", "AVX-512"};
  std::printf("Instruction set: %s\n", names.at(static_cast<std::size_t>(instruction_set)));
  std::vector<std::string> elements;
  for (const char* argument : arguments) {
    if (!std::ranges::contains(tables, std::string_view(argument), &Table::name)) {
      elements.emplace_back(argument);
    }
  }
  for (const Table& table : tables) {
    if (arguments.empty() || std::ranges::contains(arguments, std::string_view(table.name))) {
      table.print();
    }
  }
  if (!elements.empty()) {
    print_times("element", at_both_rates(elements));
  }
}

}  // namespace
}  // namespace dualmic::bench

int main(int argc, char** argv) {
  gst_init(&argc, &argv);
  try {
    dualmic::bench::run(std::span(argv, argc).subspan(1));
  } catch (const dualmic::Error& error) {
    g_printerr("%s\n", error.what());
    return EXIT_FAILURE;
  }
  return EXIT_SUCCESS;
}
