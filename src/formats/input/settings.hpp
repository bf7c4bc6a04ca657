#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "formats/input/layout.hpp"

namespace zipper {

class HeldBatches;

/// The options of one input, checked.
struct InputSettings {
  /// Throws `Exit::usage`.
  InputSettings(InputOptions given, InputContext known);

  /// What the table calls a file's column.
  std::string column_name(std::string_view in_file) const;
  /// `message` with the input options spelled as they are for this input, such as `--old-names`.
  std::string respell(std::string message) const;

  InputOptions options;
  InputContext context;
  std::optional<InputFormat> format;
  std::optional<char> delimiter;
  std::string encoding;  ///< Empty for UTF-8.
  ValueRules rules;
  std::shared_ptr<HeldBatches> batches;  ///< Where `options` has them.

 private:
  void read_options();

  std::unordered_map<std::string, std::string> renamed_;
};

}  // namespace zipper
