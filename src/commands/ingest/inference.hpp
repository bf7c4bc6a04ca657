#pragma once

#include <vector>

#include "commands/ingest/binding.hpp"

namespace zipper {

/// Finds the types of a binding's guessed columns, as the input is read: the first candidate that every value
/// so far has, or else `string`.
class Inference {
 public:
  /// Collective. Takes one more round of rows into account, and sets the types in `contents`. `values` may
  /// have no columns. Returns whether a type changed.
  bool update(Cluster& cluster, const Binding& binding, const Chunk& values, const ValueRules& rules,
              Contents& contents);

  /// Sets the types found so far, after the columns were bound again.
  void apply(const Binding& binding, Contents& contents);

 private:
  /// For each guess: whether a value was seen, then whether each of three candidates is ruled out.
  static constexpr size_t kFlags = 4;
  std::vector<int64_t> flags_;
};

}  // namespace zipper
