// Any bytes as a CSV or Hive file. The scanner and the search for a rank's first record must agree with a
// reading of one byte at a time.

#include <sys/mman.h>
#include <unistd.h>

#include "formats/input/delimited.hpp"
#include "formats/input/field_index.hpp"
#include "formats/input/listing.hpp"
#include "formats/input/probe.hpp"
#include "formats/input/record_start.hpp"
#include "fuzzing.hpp"

namespace zipper {
namespace {

std::vector<size_t> separators_of(std::string_view text, Dialect dialect) {
  enum { at_start, bare, quoted, closed } state = at_start;
  std::vector<size_t> separators;
  for (size_t at = 0; at < text.size(); ++at) {
    if (state == quoted) {
      if (text[at] == '"') state = closed;
    } else if (text[at] == dialect.delimiter || text[at] == dialect.newline) {
      separators.push_back(at);
      state = at_start;
    } else if (dialect.padded && text[at] == ' ') {
      state = at_start;
    } else {
      state = dialect.quoted && text[at] == '"' && state != bare ? quoted : bare;
    }
  }
  return separators;
}

void check_boundaries(std::string_view text, Dialect dialect, size_t cut) {
  const std::vector<size_t> separators = separators_of(text, dialect);
  FieldIndex index;
  index.scan(text, dialect);
  ensure(index.open_field() == separators.size());
  size_t record = 0;
  size_t first_after_cut = cut == 0 ? 0 : text.size();
  for (size_t field = 0; field < separators.size(); ++field) {
    const size_t next = separators[field] + 1;
    ensure(index.field_begin(field + 1) == next);
    if (text[next - 1] != dialect.newline) continue;
    ensure(index.record_begin(++record) == next);
    if (next >= cut) first_after_cut = std::min(first_after_cut, next);
  }
  ensure(index.records() == record);

  static const int kFile = ::memfd_create("text", 0);
  ensure(::pwrite(kFile, text.data(), text.size(), 0) == std::ssize(text));
  const FileRange share{std::format("/proc/self/fd/{}", kFile), static_cast<int64_t>(cut), std::ssize(text)};
  ensure(find_record_start(share, dialect, 0) == static_cast<int64_t>(first_after_cut));
}

InputSettings settings_from(uint8_t bits) {
  InputOptions options{.format = (bits & 1) != 0 ? "hive" : "csv"};
  if ((bits & 2) != 0) options.delimiter = ";";
  if ((bits & 4) != 0) options.null_text = "N";
  if ((bits & 8) != 0) options.names = {"id", "v"};
  InputContext context;
  if ((bits & 16) != 0) context.key = {"id"};
  if ((bits & 32) != 0) context.table_columns = {"id", "v", "dt"};
  return {options, context};
}

}  // namespace
}  // namespace zipper

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace zipper;
  if (size < 3) return 0;
  const InputSettings settings = settings_from(data[0]);
  std::string text(reinterpret_cast<const char*>(data) + 2, size - 2);
  path_values(text);
  Layout layout;
  try {
    probe_text("dt=1/part", PaddedText(text + '\n', '"').view(), settings, layout);
  } catch (const Error& error) {
    ensure(error.code() == Exit::refused);
    return 0;
  }
  if (layout.format == InputFormat::empty) return 0;
  text += layout.dialect.newline;
  const PaddedText rows(std::string_view(text).substr(layout.data_begin), '"');
  check_boundaries(rows.view(), layout.dialect, rows.view().size() * data[1] / 256);
  parse_all(*make_delimited_parser(layout, settings.options.null_text), rows.view(), layout.columns.size(),
            false);
  return 0;
}
