#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace zipper {

/// What is wrong with one record, as a `Flaw` words it.
struct BadRecord : std::runtime_error {
  BadRecord(std::string in_column, const std::string& problem, bool past_limit = false)
      : std::runtime_error(problem), column(std::move(in_column)), fatal(past_limit) {}
  std::string column;
  bool fatal;
};

/// Copies chosen members of JSON objects into numbered slots, as text. Numbers keep their spelling.
class JsonReader {
 public:
  struct Use {
    std::optional<size_t> slot;
    bool enter = false;  ///< Look at the members of an object here. Its own slot then gets `{}`.
  };
  /// Asked about each dotted path when it is first met, with the first character of its value. It may throw.
  using Choose = std::function<Use(const std::string& path, char first)>;

  explicit JsonReader(Choose choose);
  ~JsonReader();

  /// Fills the slots of the members that are there and not null. `object` must be followed by `kSlackBytes`,
  /// and so is each text, which lasts as long as `object` and until `release`. Throws `BadRecord`.
  void read(std::string_view object, std::span<std::string_view> slots);
  /// The slots in which the last `read` put the JSON of an object or array.
  const std::vector<size_t>& nested() const;
  /// The JSON of each element of an array. Throws `BadRecord`.
  std::vector<std::string_view> elements(std::string_view array);

  /// A copy that is like the texts of `read`.
  std::string_view keep(std::string_view text);
  void release();

 private:
  class Walker;
  std::unique_ptr<Walker> walker_;
};

}  // namespace zipper
