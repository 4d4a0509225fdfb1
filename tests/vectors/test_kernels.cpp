// Reads the library's disassembly, and fails for each kernel that the compiler has not vectorised.
#include <glib.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <map>
#include <sstream>
#include <string>
#include <vector>

namespace {

// Patterns for one instruction.
#ifdef __x86_64__
#define ARITHMETIC R"(^v?(add|sub|mul|div|sqrt|min|max|fn?m(add|sub)\d+))"
constexpr const char* scalar_arithmetic = ARITHMETIC "ss ";
constexpr const char* vector_arithmetic = ARITHMETIC "ps ";
#else
#define ARITHMETIC R"(^f(add|sub|mul|div|sqrt|min|max|ml[as]|n?m(add|sub))\w*\s+)"
constexpr const char* scalar_arithmetic = ARITHMETIC "s";
constexpr const char* vector_arithmetic = ARITHMETIC "v";
#endif
constexpr const char* branch = R"(^(j|b\.|[ct]bn?z))";

struct Path {
  const char* kernel;
  const char* full_vector;
};

#ifdef __x86_64__
constexpr Path paths[] = {{"kernel_avx2", "%ymm"}, {"kernel_avx512", "%zmm"}};
#else
constexpr Path paths[] = {{"kernel_baseline", R"(\.(4s|2d|16b)|\sq\d)"}};
#endif

struct Kernel {
  std::string name;
  std::map<unsigned long, std::string> code;  // by address
};

std::vector<Kernel> kernels_in(std::istream& disassembly, const Path& path) {
  std::vector<Kernel> kernels;
  bool inside = false;
  for (std::string line; std::getline(disassembly, line);) {
    if (line.ends_with(">:")) {
      inside = line.contains(std::string("<void dualmic::") + path.kernel + "<") && !line.contains(".cold") &&
               !line.ends_with("@plt>:");
      if (inside) {
        kernels.push_back({line});
      }
    } else if (const auto tab = line.find(":\t"); inside && tab != std::string::npos) {
      kernels.back().code.emplace(std::stoul(line, nullptr, 16),
                                  line.substr(tab + 2, line.find('<') - tab - 2));
    }
  }
  return kernels;
}

// The addresses of the instructions that match.
std::vector<unsigned long> find(const Kernel& kernel, const char* pattern) {
  g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_DEFAULT, G_REGEX_MATCH_DEFAULT, nullptr);
  std::vector<unsigned long> found;
  for (const auto& [address, text] : kernel.code) {
    if (g_regex_match(regex, text.c_str(), G_REGEX_MATCH_DEFAULT, nullptr)) {
      found.push_back(address);
    }
  }
  return found;
}

// Why the kernel is slow, or null.
const char* fault_of(const Kernel& kernel, const Path& path) {
  const auto scalar = find(kernel, scalar_arithmetic);
  const auto vector = find(kernel, vector_arithmetic);
  bool scalar_loop = false;
  bool vector_loop = false;
  for (const unsigned long end : find(kernel, branch)) {
    const std::string& text = kernel.code.at(end);
    const auto start = std::strtoul(&text[text.find_last_of(" \t", text.find_last_not_of(' '))], nullptr, 16);
    const auto inside = [=](unsigned long address) { return address >= start && address <= end; };
    const bool has_vector = std::ranges::any_of(vector, inside);
    vector_loop |= has_vector;
    scalar_loop |= !has_vector && std::ranges::any_of(scalar, inside);
  }
  // Other kernels may end by adding up their lanes, or use narrower vectors on purpose.
  const bool per_bin = kernel.name.contains("for_each_bin");
  if (scalar_loop && (per_bin || !vector_loop)) {
    return "has a scalar loop";
  }
  return per_bin && find(kernel, path.full_vector).empty() ? "uses no full vector" : nullptr;
}

const char* disassembly_file = nullptr;

void every_kernel_is_vectorised() {
  for (const Path& path : paths) {
    std::ifstream disassembly(disassembly_file);
    const std::vector<Kernel> kernels = kernels_in(disassembly, path);
    g_assert_cmpuint(kernels.size(), >=, 20);
    for (const Kernel& kernel : kernels) {
      if (const char* fault = fault_of(kernel, path)) {
        g_test_message("%s: %s", fault, kernel.name.c_str());
        g_test_fail();
      }
    }
  }
}

void a_scalar_loop_is_noticed() {
#ifdef __x86_64__
  const std::string vector = "vmulps %ymm0,%ymm0,%ymm0";
  const std::string scalar = "vmulss %xmm0,%xmm0,%xmm0";
  const std::string jump = "jne    ";
#else
  const std::string vector = "fmul\tv0.4s, v0.4s, v0.4s";
  const std::string scalar = "fmul\ts0, s0, s0";
  const std::string jump = "b.ne\t";
#endif
  const auto fault_with = [&](const std::string& before, const std::string& body) {
    std::istringstream text(std::string("10 <void dualmic::") + paths[0].kernel +
                            "<for_each_bin>(f)>:\n 10:\t" + before + "\n 14:\t" + body + "\n 18:\t" + body +
                            "\n 1c:\t" + body + "\n 20:\t" + jump + "14 <f+0x4>\n");
    return fault_of(kernels_in(text, paths[0]).at(0), paths[0]);
  };
  g_assert_null(fault_with(scalar, vector));
  g_assert_cmpstr(fault_with(vector, scalar), ==, "has a scalar loop");
  g_assert_cmpstr(fault_with("nop", "nop"), ==, "uses no full vector");
}

}  // namespace

int main(int argc, char** argv) {
  g_test_init(&argc, &argv, nullptr);
  g_assert_cmpint(argc, ==, 2);
  disassembly_file = argv[1];
  g_test_add_func("/kernels/a-scalar-loop-is-noticed", a_scalar_loop_is_noticed);
  g_test_add_func("/kernels/every-kernel-is-vectorised", every_kernel_is_vectorised);
  return g_test_run();
}
