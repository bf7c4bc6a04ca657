#pragma once

// Small steps that several writers share.

#include <functional>

#include "cluster/cluster.hpp"
#include "column/column.hpp"

namespace zipper {

/// Calls `visit` with consecutive slices of about `bytes` each, none empty.
template <class Visit>
void for_each_slice(const Chunk& rows, size_t bytes, Visit visit) {
  if (rows.empty()) return;
  const size_t slices = rows.byte_size() / bytes + 1;
  const size_t step = (rows.size() + slices - 1) / slices;
  for (size_t begin = 0; begin < rows.size(); begin += step) {
    visit(rows.slice(begin, std::min(step, rows.size() - begin)));
  }
}

/// Collective. Calls `receive` on rank 0 with each rank's `bytes` that are not empty, in rank order. Rank 0
/// holds only a few at once.
void funnel(Cluster& cluster, std::string_view bytes, const std::function<void(const Buffer&)>& receive);

/// Writes to a descriptor that may be a pipe. Throws `Exit::ok` once its reader has gone.
void write_to_stream(int descriptor, std::string_view name, std::string_view bytes);

}  // namespace zipper
