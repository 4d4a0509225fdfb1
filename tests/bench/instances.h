#pragma once

#include "workload.h"

namespace dualmic::bench {

// Prints a table of start-up time, memory, the slowest buffers and the cost of many instances at once.
void print_instance_costs(const std::vector<Workload>& loads, int runs);

}  // namespace dualmic::bench
