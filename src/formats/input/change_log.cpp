#include "formats/input/change_log.hpp"

#include <algorithm>
#include <format>

#include "base/text.hpp"
#include "formats/input/debezium.hpp"
#include "formats/input/log_message.hpp"

namespace zipper {
namespace {

class ChangeLogParser : public JsonLinesParser {
 public:
  ChangeLogParser(InputFormat format, const InputSettings& settings, Schema wanted, JsonFindings& findings)
      : JsonLinesParser(settings, std::move(wanted), findings), format_(format) {
    for (const std::string& name : settings.context.key) {
      if (const auto slot = find_field(wanted_, name)) key_slots_.push_back(*slot);
    }
    use_schema({});
  }

 private:
  void read_line(std::string_view line, Origin origin, Records& out) override {
    LogMessage message = messages_.read(line, format_);
    if (message.passed_over.empty() && !is_of_source(message)) message.passed_over = "other_tables";
    if (message.truncates && is_named_by_source(message)) ++findings_.counts["truncates"];
    if (!message.passed_over.empty()) {
      ++findings_.counts[std::string(message.passed_over)];
      return;
    }
    // A string that holds JSON was unescaped into the message reader's memory, which the next line reuses.
    if (message.rows.data() < line.data() || message.rows.data() > line.end())
      message.rows = reader_.keep(message.rows);
    if (format_ == InputFormat::debezium && message.schema != schema_) use_schema(message.schema);
    if (format_ == InputFormat::debezium && message.schema.empty()) ++findings_.counts["without_schema"];
    if (format_ != InputFormat::canal)
      return add_change(message.rows, message.earlier_rows, message.event, origin, out);

    const std::vector<std::string_view> rows = reader_.elements(message.rows);
    std::vector<std::string_view> earlier(rows.size());
    if (!message.earlier_rows.empty()) earlier = reader_.elements(message.earlier_rows);
    if (earlier.size() != rows.size())
      throw BadRecord({}, "'old' and 'data' do not hold as many rows as each other");
    for (size_t row = 0; row < rows.size(); ++row) {
      add_change(rows[row], earlier[row], message.event, origin + static_cast<Origin>(row), out);
    }
  }

  /// Leaves the table's name in `name_`.
  bool is_named_by_source(const LogMessage& message) {
    name_.assign(message.database).append(".");
    if (!message.namespace_name.empty()) name_.append(message.namespace_name).append(".");
    name_.append(message.table);
    const std::string& source = settings_.options.source;
    return source.empty() || name_ == source ||
           (!message.namespace_name.empty() &&
            (source == std::format("{}.{}", message.database, message.table) ||
             source == std::format("{}.{}", message.namespace_name, message.table)));
  }

  bool is_of_source(const LogMessage& message) {
    if (!is_named_by_source(message)) return false;
    if (findings_.source.empty()) findings_.source = name_;
    if (findings_.source != name_) throw BadRecord({}, mixed_log_problem(findings_.source, name_), true);
    return true;
  }

  void add_change(std::string_view json, std::string_view earlier_json, LogEvent event, Origin origin,
                  Records& out) {
    read_row(json, row_);
    if (format_ == InputFormat::debezium && event.operation != Operation::remove) refuse_placeholders();
    if (!key_slots_.empty() && earlier_json.starts_with('{')) {
      read_row(earlier_json, earlier_row_);
      const auto changed = [&](size_t slot) {
        return !is_null_text(earlier_row_[slot]) && earlier_row_[slot] != row_[slot];
      };
      if (std::ranges::any_of(key_slots_, changed)) {
        const std::span<std::string_view> removed = add_row(origin, out);
        std::ranges::copy(row_, removed.begin());
        for (const size_t slot : key_slots_)
          removed[slot] = changed(slot) ? reader_.keep(earlier_row_[slot]) : row_[slot];
        out.events.push_back({event.time_micros, event.position, Operation::remove});
      }
    }
    std::ranges::copy(row_, add_row(origin, out).begin());
    out.events.push_back(event);
  }

  void read_row(std::string_view json, std::vector<std::string_view>& row) {
    row.assign(wanted_.size(), kNullText);
    reader_.read(json, row);
    for (const size_t slot : reader_.nested()) {
      if (slot_encodings_[slot].kind != Encoding::scaled_decimal) refuse_nested(slot, row[slot]);
    }
    if (format_ != InputFormat::debezium) return;
    for (size_t slot = 0; slot < row.size(); ++slot) {
      if (!is_null_text(row[slot])) row[slot] = decode(slot, row[slot], json);
    }
  }

  std::string_view decode(size_t slot, std::string_view text, std::string_view json) {
    // `text` is a string where it stands in `json` after a quote, or was unescaped elsewhere.
    const bool is_string = text.data() <= json.data() || text.data() > json.end() || text.data()[-1] == '"';
    const Field& field = wanted_[slot];
    Encoding encoding = slot_encodings_[slot];
    if (schema_.empty() && !is_string && field.type == Kind::date) encoding = {Encoding::days};
    if (schema_.empty() && !is_string && field.type == Kind::timestamp) {
      throw BadRecord(field.name, quote(text) +
                                      " is a time in a unit that only the message's schema tells; have the "
                                      "connector write it with schemas.enable=true");
    }
    // The converter's decimal.format=NUMERIC writes decimals as numbers.
    if (encoding.kind == Encoding::plain || (encoding.kind == Encoding::decimal && !is_string) ||
        is_unavailable_value(text))
      return text;
    if (const auto decoded = decode_debezium(text, encoding)) return reader_.keep(*decoded);
    throw BadRecord(field.name,
                    quote(text) + " is not encoded as the message's schema says, or is out of range");
  }

  void refuse_placeholders() const {
    for (size_t slot = 0; slot < row_.size(); ++slot) {
      if (!is_unavailable_value(row_[slot])) continue;
      throw BadRecord(wanted_[slot].name,
                      quote(row_[slot]) +
                          " stands for a value that the database did not log; set the "
                          "table's REPLICA IDENTITY to FULL, or leave the column out with --skip");
    }
  }

  void use_schema(std::string_view schema) {
    encodings_ = schema.empty() ? std::map<std::string, Encoding>() : read_debezium_schema(schema);
    schema_ = schema;
    slot_encodings_.assign(wanted_.size(), {});
    for (const auto& [member, encoding] : encodings_) {
      if (const auto slot = slot_of(member)) slot_encodings_[*slot] = encoding;
    }
  }

  bool is_encoded_value(const std::string& path) const override { return encodings_.contains(path); }

  InputFormat format_;
  LogMessageReader messages_;
  std::vector<size_t> key_slots_;
  std::string name_;
  std::vector<std::string_view> row_;
  std::vector<std::string_view> earlier_row_;
  // Debezium repeats the schema in every message, so it is read only when it changes.
  std::string schema_;
  std::map<std::string, Encoding> encodings_;
  std::vector<Encoding> slot_encodings_;
};

}  // namespace

std::unique_ptr<RecordParser> make_json_parser(InputFormat format, const InputSettings& settings,
                                               Schema wanted, JsonFindings& findings) {
  if (is_log(format)) return std::make_unique<ChangeLogParser>(format, settings, std::move(wanted), findings);
  return std::make_unique<JsonLinesParser>(settings, std::move(wanted), findings);
}

std::string mixed_log_problem(std::string_view first, std::string_view second) {
  return std::format("the log changes both {} and {}; pick one with --source DB.TABLE", quote(first),
                     quote(second));
}

}  // namespace zipper
