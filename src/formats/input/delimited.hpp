#pragma once

#include <memory>
#include <optional>
#include <string>

#include "formats/input/layout.hpp"
#include "formats/input/records.hpp"

namespace zipper {

/// For `csv` and `hive`. Its columns are those of `layout`, which must outlive it.
std::unique_ptr<RecordParser> make_delimited_parser(const Layout& layout,
                                                    const std::optional<std::string>& null_text);

}  // namespace zipper
