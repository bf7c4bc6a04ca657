#pragma once

// Any HDF5 file, read by one rank alone through the serial driver. A call that finds the file damaged, or not
// as it expects, throws `Exit::refused`, naming it.

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "hdf5/element.hpp"

namespace zipper::hdf5 {

/// An open dataset.
class Array {
 public:
  /// The element that holds its values exactly; nothing for any other type, or unless it has one dimension.
  std::optional<Element> element() const;
  /// True for a list of single bytes, with or without a sign.
  bool holds_bytes() const;
  int64_t length() const;

  /// Reads values converted to `as`.
  void read(int64_t first, int64_t count, Element as, void* out) const;
  /// Where it `holds_bytes`: reads them as they are.
  void read_bytes(int64_t first, int64_t count, void* out) const;

 private:
  friend class Reader;
  struct State;
  std::shared_ptr<State> state_;
};

class Reader {
 public:
  explicit Reader(const std::string& path);
  ~Reader();

  enum class Object : uint8_t { none, group, dataset };
  /// What lies at an absolute path. A link to another file is refused.
  Object find(const std::string& path) const;
  /// Refuses a dataset that was never wholly written, or whose values lie in other files.
  Array open(const std::string& path) const;

  /// Nothing where the object has no such attribute.
  std::optional<int64_t> integer_attribute(const std::string& object, const std::string& name) const;
  /// One or more strings, of fixed or variable length.
  std::optional<std::vector<std::string>> text_attribute(const std::string& object,
                                                         const std::string& name) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace zipper::hdf5
