#pragma once

#include <memory>

#include "formats/input/json_lines.hpp"

namespace zipper {

/// The parser for JSON lines or a change log, as `JsonLinesParser` describes it.
std::unique_ptr<RecordParser> make_json_parser(InputFormat format, const InputSettings& settings,
                                               Schema wanted, JsonFindings& findings);

/// Why a log that changes both tables is refused.
std::string mixed_log_problem(std::string_view first, std::string_view second);

}  // namespace zipper
