#include "formats/input/log_message.hpp"

#include <algorithm>
#include <charconv>
#include <format>

#include "base/text.hpp"

namespace zipper {
namespace {

using Members = std::vector<std::string_view>;

// clang-format off
enum Slot {
  kDatabase, kTable, kType, kTs, kEs, kPosition, kData, kOld, kIsDdl,
  kOp, kBefore, kAfter, kSchema, kPayload, kDdl, kStatus, kTsMs,
  kSourceDb, kSourceSchema, kSourceTable, kSourceTsMs, kSourceFile, kSourcePos, kSourceLsn, kSourceScn, kSlots
};
constexpr std::array<std::string_view, kSlots> kPaths = {
  "database", "table", "type", "ts", "es", "position", "data", "old", "isDdl",
  "op", "before", "after", "schema", "payload", "ddl", "status", "ts_ms",
  "source.db", "source.schema", "source.table", "source.ts_ms", "source.file", "source.pos", "source.lsn", "source.scn"
};
// clang-format on

JsonReader::Use choose(std::string_view path, char /*first*/) {
  if (path == "payload") return {kPayload, true};
  if (path.starts_with("payload.")) path.remove_prefix(path.find('.') + 1);
  const auto found = std::ranges::find(kPaths, path);
  if (found == kPaths.end()) return {.enter = path == "source"};
  return {found - kPaths.begin()};
}

[[noreturn]] void reject(std::string_view problem) {
  throw BadRecord({},
                  std::format("{}; check --input-format, and that the log is as its tool wrote it", problem));
}

std::string_view required(const Members& members, Slot slot) {
  if (members[slot].empty()) reject(std::format("the change has no '{}'", kPaths[slot]));
  return members[slot];
}

int64_t event_time(const Members& members, Slot slot, int64_t micros_per_unit) {
  const auto time = parse_canonical_integer(required(members, slot));
  if (!time || *time < 0 || *time >= kOpenDay * kMicrosPerDay / micros_per_unit) {
    reject(std::format("the change's '{}' is {}, which is not a time", kPaths[slot], quote(members[slot])));
  }
  return *time * micros_per_unit;
}

/// From a file such as `mysql-bin.000003`, and an offset in it.
int64_t binlog_position(std::string_view file, std::string_view offset_text) {
  constexpr int kOffsetBits = 36;
  const std::string_view digits = file.substr(file.rfind('.') + 1);
  uint32_t number = 0;
  const auto offset = parse_canonical_integer(offset_text);
  if (std::from_chars(digits.begin(), digits.end(), number).ec != std::errc() ||
      number >> (63 - kOffsetBits) != 0 || !offset || *offset >> kOffsetBits != 0) {
    return kNoLogValue;
  }
  return int64_t{number} << kOffsetBits | *offset;
}

LogMessage from_maxwell(const Members& members) {
  const std::string_view type = required(members, kType);
  if (type.starts_with("table-") || type.starts_with("database-")) return {"ddl"};
  const bool is_own_table =
      members[kDatabase] == "maxwell" && (members[kTable] == "bootstrap" || members[kTable] == "heartbeats");
  if (type == "bootstrap-start" || type == "bootstrap-complete" || type == "heartbeat" || is_own_table)
    return {"markers"};
  LogMessage message{
      .database = members[kDatabase], .table = members[kTable], .rows = required(members, kData)};
  if (type == "bootstrap-insert") return message;
  if (type == "update") {
    message.event.operation = Operation::update;
    message.earlier_rows = members[kOld];
  } else if (type == "delete") {
    message.event.operation = Operation::remove;
  } else if (type != "insert") {
    reject(std::format("{} is not a type of Maxwell's", quote(type)));
  }
  message.event.time_micros = event_time(members, kTs, kMicrosPerSecond);
  // The xid is no position: it is given when a transaction starts, and starts again with the server.
  if (const size_t colon = members[kPosition].rfind(':'); colon != std::string_view::npos) {
    message.event.position =
        binlog_position(members[kPosition].substr(0, colon), members[kPosition].substr(colon + 1));
  }
  return message;
}

// Canal's `id` is no position: it counts batches, and starts again with the server.
LogMessage from_canal(const Members& members) {
  const std::string_view type = required(members, kType);
  if (members[kIsDdl] == "true")
    return {.passed_over = "ddl",
            .database = members[kDatabase],
            .table = members[kTable],
            .truncates = type == "TRUNCATE"};
  LogMessage message{.database = members[kDatabase], .table = members[kTable]};
  if (type == "UPDATE") {
    message.event.operation = Operation::update;
    message.earlier_rows = members[kOld];
  } else if (type == "DELETE") {
    message.event.operation = Operation::remove;
  } else if (type != "INSERT" && type != "INIT") {
    if (members[kData].empty() && !members[kIsDdl].empty()) return {"markers"};
    reject(std::format("{} is not a type of Canal's", quote(type)));
  }
  message.rows = required(members, kData);
  if (type != "INIT") message.event.time_micros = event_time(members, kEs, 1000);
  return message;
}

LogMessage debezium_without_operation(const Members& members) {
  if (!members[kDdl].empty()) return {"ddl"};
  if (members[kBefore].empty() && members[kAfter].empty()) {
    if (members[kStatus] == "BEGIN" || members[kStatus] == "END" || !members[kTsMs].empty())
      return {"markers"};
  }
  reject("the change has no 'op'");
}

LogMessage from_debezium(const Members& members) {
  const std::string_view op = members[kOp];
  if (op.empty()) return debezium_without_operation(members);
  if (op == "m") return {"markers"};
  LogMessage message{.database = members[kSourceDb],
                     .namespace_name = members[kSourceSchema],
                     .table = members[kSourceTable],
                     .schema = members[kSchema]};
  if (op == "t") {
    message.passed_over = "ddl";
    message.truncates = true;
    return message;
  }
  if (op == "u") {
    message.event.operation = Operation::update;
    message.earlier_rows = members[kBefore];
  } else if (op == "d") {
    message.event.operation = Operation::remove;
  } else if (op != "c" && op != "r") {
    reject(std::format("{} is not an op of Debezium's", quote(op)));
  }
  message.rows = required(members, op == "d" ? kBefore : kAfter);
  if (op == "r") return message;
  message.event.time_micros = event_time(members, kSourceTsMs, 1000);
  message.event.position =
      parse_canonical_integer(members[members[kSourceLsn].empty() ? kSourceScn : kSourceLsn])
          .value_or(binlog_position(members[kSourceFile], members[kSourcePos]));
  return message;
}

/// A null, bare or in Kafka Connect's envelope.
bool is_tombstone(std::string_view line) {
  if (line.size() > 64) return false;
  std::string packed(trim(line));
  std::erase(packed, ' ');
  return packed == "null" || packed == R"({"schema":null,"payload":null})" ||
         packed == R"({"payload":null,"schema":null})";
}

}  // namespace

LogMessageReader::LogMessageReader() : reader_(choose) {}

void LogMessageReader::read_members(std::string_view line) {
  members_.assign(kSlots, kNullText);
  reader_.release();
  reader_.read(line, members_);
}

LogMessage LogMessageReader::read(std::string_view line, InputFormat format) {
  if (is_tombstone(line)) return {"tombstones"};
  read_members(line);
  if (format == InputFormat::maxwell) return from_maxwell(members_);
  if (format == InputFormat::canal) return from_canal(members_);
  if (!members_[kSchema].empty() && members_[kPayload].empty() && members_[kOp].empty())
    return {"tombstones"};
  return from_debezium(members_);
}

std::optional<InputFormat> LogMessageReader::recognise(std::string_view line) {
  try {
    read_members(line);
  } catch (const BadRecord&) {
    return std::nullopt;
  }
  const auto has = [&](auto... slots) { return (!members_[slots].empty() && ...); };
  const auto is_nested = [&](Slot slot) { return std::ranges::count(reader_.nested(), size_t{slot}) > 0; };
  if (has(kIsDdl, kType) && (is_nested(kData) || members_[kIsDdl] == "true")) return InputFormat::canal;
  const bool is_maxwell_ddl =
      members_[kType].starts_with("table-") || members_[kType].starts_with("database-");
  if (has(kDatabase, kType, kTs) && ((has(kTable) && is_nested(kData)) || is_maxwell_ddl))
    return InputFormat::maxwell;
  if (has(kSourceTsMs) && (has(kDdl) || (has(kOp) && (is_nested(kBefore) || is_nested(kAfter)))))
    return InputFormat::debezium;
  return std::nullopt;
}

}  // namespace zipper
