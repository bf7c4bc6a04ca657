#include "formats/input.hpp"
#include "formats/input/limits.hpp"
#include "formats/input/probe.hpp"
#include "formats/input/record_start.hpp"
#include "formats/input/signature.hpp"

namespace zipper {
namespace {

/// A file's first line may be half written. If it is wrong for good, reading the file says why.
Layout layout_so_far(const FileRange& range, const InputSettings& settings) {
  try {
    return probe(range, settings);
  } catch (const Error&) {
    return {};
  }
}

}  // namespace

FileRange complete_lines(FileRange range, const InputOptions& options) {
  const InputSettings settings(options, {});
  const Signature signature = read_signature(range, settings);
  if (signature.typed_format || !signature.coding.is_plain()) return range;
  const Layout layout = layout_so_far({range.path, 0, range.end}, settings);
  // Without quotes any line end ends a record, and a longer line is refused in any case.
  const int64_t last_row = range.end - static_cast<int64_t>(kMaxRowBytes) - 2;
  const int64_t from = std::max({range.begin, layout.data_begin, layout.dialect.quoted ? 0 : last_row});
  const int64_t end = last_record_end({range.path, from, range.end}, layout.dialect).value_or(range.begin);
  if (end > last_row) range.end = end;
  return range;
}

}  // namespace zipper
