#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "core/framing.h"

namespace dualmic {

// One constant Table(framing) for all the instances that have that framing, so that they share its place in
// the cache too. It locks and allocates, so it is for constructors.
template <class Table>
std::shared_ptr<const Table> shared_table(const Framing& framing) {
  static std::mutex mutex;
  static std::map<Framing, std::weak_ptr<const Table>> tables;
  const std::lock_guard lock(mutex);
  std::erase_if(tables, [](const auto& entry) { return entry.second.expired(); });
  std::shared_ptr<const Table> table = tables[framing].lock();
  if (table == nullptr) {
    tables[framing] = table = std::make_shared<const Table>(framing);
  }
  return table;
}

}  // namespace dualmic
