#include "formats/input/settings.hpp"

#include <algorithm>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "formats/delimiter.hpp"
#include "formats/input/held_batches.hpp"
#include "formats/input/text_window.hpp"

namespace zipper {
namespace {

/// The index of `text` among `choices`.
size_t choose(std::string_view option, std::string_view text, const Names& choices) {
  const auto found = std::ranges::find(choices, fold_name(text));
  if (found == choices.end()) {
    fail(Exit::usage, "{} takes one of {}, not {}{}", option, join(choices), quote(text),
         suggest(text, choices));
  }
  return found - choices.begin();
}

InputFormat format_named(std::string_view name) {
  if (same_name(name, "tsv")) return InputFormat::csv;
  const Names formats = {"csv", "hive", "jsonl", "maxwell", "canal", "debezium", "parquet", "orc", "h5"};
  return static_cast<InputFormat>(static_cast<size_t>(InputFormat::csv) +
                                  choose("--input-format", name, formats));
}

}  // namespace

InputSettings::InputSettings(InputOptions given, InputContext known)
    : options(std::move(given)), context(std::move(known)) {
  try {
    read_options();
  } catch (const Error& error) {
    throw Error(error.code(), respell(error.what()));
  }
  if (options.batches) batches = std::make_shared<HeldBatches>(options.batches);
}

void InputSettings::read_options() {
  if (!options.format.empty()) format = format_named(options.format);
  if (same_name(options.format, "tsv")) delimiter = '\t';
  if (!options.delimiter.empty()) delimiter = parse_delimiter("--delimiter", options.delimiter);
  if (!has_name(Names{"", "utf-8", "utf8", "utf-8-sig"}, options.encoding)) {
    encoding = options.encoding;
    if (!is_known_encoding(encoding)) {
      fail(Exit::usage, "--encoding takes a name such as gbk, utf-16le or cp1252, not {}", quote(encoding));
    }
  }
  if (!context.timezone.empty()) rules.zone.emplace(context.timezone);
  if (!options.date_order.empty()) {
    rules.date_order =
        static_cast<DateOrder>(choose("--date-order", options.date_order, {"ymd", "dmy", "mdy"}));
  }
  rules.zero_dates_are_null =
      !options.zero_dates.empty() && choose("--zero-dates", options.zero_dates, {"refuse", "null"}) == 1;
  rules.decimal_comma = options.decimal_comma;
  if (!options.source.empty() && options.source.find('.') == std::string::npos) {
    fail(Exit::usage, "--source takes DB.TABLE, not {}", quote(options.source));
  }
  if (options.max_rejects && (options.rejects.empty() || *options.max_rejects < 0)) {
    fail(Exit::usage, "--max-rejects takes a count, and needs --rejects FILE to set the rows aside in");
  }
  if (!options.rejects.empty() && !context.allow_rejects) {
    fail(Exit::usage,
         "--rejects cannot be used with --snapshot: a row that is set aside would delete its key");
  }
  for (const std::string& name : options.names) {
    if (trim(name).empty())
      fail(Exit::usage, "--names holds an empty name; name every column, and --skip any");
  }
  for (const auto& [from, to] : options.rename) {
    if (trim(to).empty() || !renamed_.emplace(fold_name(from), trim(to)).second) {
      fail(Exit::usage, "--rename must give {} exactly one new name", quote(from));
    }
  }
}

std::string InputSettings::column_name(std::string_view in_file) const {
  const auto found = renamed_.empty() ? renamed_.end() : renamed_.find(fold_name(in_file));
  return found != renamed_.end() ? found->second : std::string(trim(in_file));
}

std::string InputSettings::respell(std::string message) const {
  if (context.option_prefix.empty()) return message;
  for (const std::string_view name :
       {"input-format", "delimiter", "encoding", "null", "names", "rename", "source", "zero-dates",
        "date-order", "decimal-comma", "rejects", "max-rejects"}) {
    const std::string plain = std::format("--{}", name);
    const std::string prefixed =
        std::format("--{}{}", context.option_prefix, name == "input-format" ? "format" : name);
    for (size_t at = 0; (at = message.find(plain, at)) != std::string::npos; at += prefixed.size()) {
      message.replace(at, plain.size(), prefixed);
    }
  }
  return message;
}

}  // namespace zipper
