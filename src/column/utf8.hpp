#pragma once

#include <string_view>

namespace zipper {

bool is_utf8(std::string_view text);

}  // namespace zipper
