// Reading these takes most of the time of compiling a file, so the larger targets and the linter read them
// once. No file includes this one: each names what it uses.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <numeric>
#include <optional>
#include <random>
#include <set>
#include <span>
#include <string>
#include <vector>

#ifdef __x86_64__
#include <immintrin.h>
#endif
