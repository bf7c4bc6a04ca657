#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "cluster/cluster.hpp"
#include "hdf5/element.hpp"

namespace zipper::hdf5 {

/// A new HDF5 file that all ranks write through MPI-IO, with independent writes: collective ones can lose
/// data on a full disk and report success. A writer that is not closed leaves a file that the caller removes.
///
/// A full disk, or an error in writing data or syncing, throws `Exit::system`. An error inside a collective
/// HDF5 call removes the file and aborts the job, as the other ranks may never leave that call.
class Writer {
 public:
  using Dataset = size_t;

  /// Collective.
  Writer(Cluster& cluster, const std::string& path);
  ~Writer();

  /// Collective, with the same arguments on every rank. Sets an attribute of the root group, or of `object`.
  void set_attribute(const std::string& name, int64_t value, const std::string& object = "/");
  void set_attribute(const std::string& name, const std::string& value, const std::string& object = "/");
  void set_attribute(const std::string& name, std::span<const std::string> values);

  /// Collective. Makes a contiguous byte dataset of every rank's `bytes`, in rank order, and returns the
  /// position in the file at which this rank's bytes lie. Some rank must have bytes.
  int64_t write_bytes(const std::string& name, std::string_view bytes);

  // The next four are collective, with the same arguments on every rank.

  void create_group(const std::string& path);
  /// Contiguous, unless `chunk_length` is given: then it can grow.
  Dataset create_dataset(const std::string& path, Element element, int64_t length, int64_t chunk_length = 0);
  void grow(Dataset dataset, int64_t length);
  /// Takes the disk space for all that was created or grown. Call it before writing there.
  void reserve();

  /// On this rank alone. Writes whole elements, from the element `first` on.
  void write(Dataset dataset, int64_t first, std::string_view bytes);
  /// On this rank alone. See `File::stream_out`.
  void stream_out() const;

  /// Collective. On return, every rank's writes are on stable storage.
  void close();

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace zipper::hdf5
