#pragma once

#include <string>
#include <string_view>

#include "formats/input/settings.hpp"

namespace zipper {

/// Completes the layout of a `csv` or `hive` file: its delimiter, its columns and where its rows begin.
/// `sample` is the text from `layout.data_begin` on, followed by `kSlackBytes`. Throws `Exit::refused`.
void read_header(const std::string& path, std::string_view sample, const InputSettings& settings,
                 Layout& layout);

}  // namespace zipper
