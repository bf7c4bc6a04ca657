// Any bytes as JSON lines and as each change log.

#include "formats/input/change_log.hpp"
#include "formats/input/probe.hpp"
#include "fuzzing.hpp"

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
