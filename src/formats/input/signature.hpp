#pragma once

#include <optional>

#include "formats/input/settings.hpp"

namespace zipper {

/// What a file's first and last bytes say, with the options.
struct Signature {
  std::optional<InputFormat> typed_format;
  TextCoding coding;  ///< If it is text.
};

/// Throws `Exit::refused`, with a way to convert it, for a kind of file that zipper knows but does not read.
Signature read_signature(const FileRange& file, const InputSettings& settings);

}  // namespace zipper
