#pragma once

#include "formats/input/settings.hpp"

namespace zipper {

/// Tells a file's format from its name and its start, and finds its columns; of JSON, those of its first
/// records. `file` is the whole file. Throws `Exit::refused`.
Layout probe(const FileRange& file, const InputSettings& settings);

/// The same for a text file's format and columns alone, given its first bytes after any byte order mark.
/// `sample` must be followed by `kSlackBytes`.
void probe_text(const std::string& path, std::string_view sample, const InputSettings& settings,
                Layout& layout);

}  // namespace zipper
