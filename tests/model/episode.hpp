#pragma once

#include "model/source.hpp"
#include "model/subject.hpp"

namespace zipper::model {

/// How often each operation ran, by outcome.
using Tally = std::map<std::string, int>;

/// One table's life: random operations on the product and the model. Throws `Mismatch` where they differ.
class Episode {
 public:
  Episode(Subject& subject, uint64_t seed, Tally& tally);
  void play(int operations);

 private:
  // changes.cpp
  void create();
  void merge();
  void rewrite();
  void alter();
  void erase();
  void rollback();
  void restore();
  void tidy();
  /// True if the command succeeded, as the verdict says it must.
  bool judge(const std::string& operation, const Reply& reply, const Verdict& verdict, bool counted);
  /// Takes `next` for the versions that the command made.
  void record(const Reply& reply, const NaiveTable& next);

  // questions.cpp
  void compare_version(int64_t number);
  void compare_all_versions();
  void ask_slice();
  void ask_history();
  void ask_changes();
  int64_t kept_version();

  const NaiveTable& newest() const { return versions_.rbegin()->second; }
  int64_t newest_number() const { return versions_.empty() ? 0 : versions_.rbegin()->first; }

  Subject& subject_;
  Source source_;
  Tally& tally_;
  std::string table_;
  std::map<int64_t, NaiveTable> versions_;
  Keys erased_;
};

}  // namespace zipper::model
