#pragma once

// Manifests and segment catalogues as JSON. `path` is for messages.

#include <string>
#include <string_view>

#include "store/version.hpp"

namespace zipper {

std::string encode_manifest(const Version& version);
/// Of each segment only `file` is set. Throws `Exit::damaged`, or `Exit::refused` for a newer format.
Version decode_manifest(std::string_view text, const std::string& path);

std::string encode_catalogue(const Segment& segment);
/// Sets all of `segment` but `file`.
void decode_catalogue(std::string_view text, Segment& segment);

/// A version with its catalogues, to send to other ranks.
std::string pack(const Version& version);
Version unpack(std::string_view bytes);

}  // namespace zipper
