// Any bytes as JSON lines and as each change log. Of a line, the reader must say what simdjson's full parser
// says.

#include <simdjson.h>

#include "formats/input/change_log.hpp"
#include "formats/input/limits.hpp"
#include "formats/input/probe.hpp"
#include "fuzzing.hpp"

namespace zipper {
namespace {

void compare_with_simdjson(std::string_view line) {
  static simdjson::dom::parser parser;
  simdjson::dom::object object;
  const simdjson::error_code verdict = parser.parse(line.data(), line.size()).get(object);
  if (line.starts_with('\xef') || line.size() > kMaxJsonDepth * 2) return;
  std::array slot = {kNullText};
  JsonReader reader(
      [](const std::string& path, char) { return path == "id" ? JsonReader::Use{0} : JsonReader::Use{}; });
  try {
    reader.read(line, slot);
  } catch (const BadRecord& bad) {
    ensure(verdict != simdjson::SUCCESS || bad.column == "id");
    return;
  }
  // The reader takes more spellings of numbers, and does not look into the escapes of strings that it passes
  // over.
  if (verdict != simdjson::SUCCESS)
    return ensure(line.find_first_of("0123456789NI\\") != std::string_view::npos);
  std::string_view text;
  if (object["id"].get(text) == simdjson::SUCCESS) ensure(slot[0] == text);
}

}  // namespace
}  // namespace zipper

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace zipper;
  if (size < 2) return 0;
  const uint8_t bits = data[0];
  InputContext context{.key = {"id"}};
  if ((bits & 4) != 0) context.json_paths = {"id", "page", "page.id"};
  const InputSettings settings({.format = std::array{"", "maxwell", "canal", "debezium"}[bits & 3],
                                .source = (bits & 8) != 0 ? "g.u" : ""},
                               context);
  const PaddedText text(std::string(reinterpret_cast<const char*>(data) + 1, size - 1) + '\n',
                        (bits & 16) != 0 ? '}' : '"');
  compare_with_simdjson(text.view().substr(0, text.view().find('\n')));
  Layout layout;
  try {
    probe_text("in.jsonl", text.view(), settings, layout);
  } catch (const Error& error) {
    ensure(error.code() == Exit::refused);
    return 0;
  }
  if (layout.format == InputFormat::empty) return 0;
  Schema wanted;
  for (const std::string& path : context.json_paths) wanted.push_back({path, Kind::string});
  for (const InputColumn& column : layout.columns) {
    if (column.unreadable.empty())
      wanted.push_back({column.name, (bits & 32) != 0 ? Kind::date : Kind::string});
  }
  JsonFindings findings;
  parse_all(*make_json_parser(layout.format, settings, wanted, findings), text.view(), wanted.size(),
            is_log(layout.format));
  return 0;
}
