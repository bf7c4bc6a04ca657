#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "cluster/cluster.hpp"

namespace zipper::hdf5 {

/// A new HDF5 file that all ranks write through MPI-IO, with independent writes: collective ones can lose
/// data on a full disk and report success. A writer that is not closed leaves a file that the caller removes.
class Writer {
 public:
  /// Collective.
  Writer(Cluster& cluster, const std::string& path);
  ~Writer();

  /// Collective, with the same arguments on every rank. Sets an attribute of the root group.
  void set_attribute(const std::string& name, int64_t value);
  void set_attribute(const std::string& name, const std::string& value);

  /// Collective. Makes a contiguous byte dataset of every rank's `bytes`, in rank order, and returns the
  /// position in the file at which this rank's bytes lie. Some rank must have bytes.
  int64_t write_bytes(const std::string& name, std::string_view bytes);

  /// Collective. On return, every rank's writes are on stable storage.
  void close();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace zipper::hdf5
