#pragma once

#include <string>
#include <vector>

#include "formats/input/catalog.hpp"
#include "formats/input/records.hpp"

namespace zipper {

/// "FILE, line N" or "FILE, row N". It reads a text file up to there.
std::string locate_origin(const Catalog& catalog, Origin origin);

/// Decides what becomes of bad rows: an error, or a line in the `--rejects` file.
class Rejects {
 public:
  /// The arguments must outlive it.
  Rejects(const Catalog& catalog, const InputSettings& settings) : catalog_(catalog), settings_(settings) {}

  /// Throws an `InputError`, or sets the row aside.
  void add(const Flaw& flaw);
  /// The same for each row's first flaw, in input order. Returns the rows' origins, rising.
  std::vector<Origin> add_all(std::vector<Flaw> flaws);
  /// Collective. Writes the file, and returns the count over all ranks. Throws if there are too many.
  int64_t finish(Cluster& cluster);

 private:
  int64_t limit() const;
  std::string describe(const Flaw& flaw) const;
  [[noreturn]] void refuse_too_many(const Flaw& first) const;
  void save(Cluster& cluster, const std::vector<Flaw>& flaws) const;
  void write(const std::string& path, std::string_view earlier, const std::vector<Flaw>& flaws) const;

  const Catalog& catalog_;
  const InputSettings& settings_;
  std::map<Origin, Flaw> flaws_;
};

}  // namespace zipper
