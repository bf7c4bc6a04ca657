#include "commands/ingest/inference.hpp"

#include "base/text.hpp"
#include "column/parse_quickly.hpp"

namespace zipper {
namespace {

bool is_integer(std::string_view text) {
  int64_t value = 0;
  return (quickly::integer(text, value) && value != 0) || parse_canonical_integer(text);
}

bool has_type(std::string_view text, Kind kind, bool exact_spelling, const ValueRules& rules) {
  if (kind == Kind::int64) return is_integer(text);
  if (Day day = 0; quickly::date(text, day)) return kind == Kind::date;
  if (int64_t micros = 0; quickly::timestamp(text, micros)) return kind == Kind::timestamp;
  if (exact_spelling) return text.size() == 10 && text[4] == '-' && text[7] == '-' && parse_date(text);
  const std::optional<WrittenTime> time = parse_time(trim(text), rules.date_order);
  return time ? time->has_time == (kind == Kind::timestamp) : rules.zero_dates_are_null && is_zero_date(text);
}

bool all_have_type(const Column& texts, Kind kind, bool exact_spelling, const ValueRules& rules) {
  for (size_t row = 0; row < texts.size(); ++row) {
    if (!texts.is_null(row) && !has_type(texts.text(row), kind, exact_spelling, rules)) return false;
  }
  return true;
}

}  // namespace

bool Inference::update(Cluster& cluster, const Binding& binding, const Chunk& values, const ValueRules& rules,
                       Contents& contents) {
  if (binding.guesses.empty()) return false;
  for (size_t i = 0; i < binding.guesses.size() && !values.empty(); ++i) {
    const Binding::Guess& guess = binding.guesses[i];
    const Column& texts = values[*binding.sources[guess.column]];
    int64_t* flags = &flags_[i * kFlags];
    if (texts.count_nulls() < texts.size()) flags[0] = 1;
    for (size_t k = 0; k < guess.candidates.size(); ++k) {
      if (flags[k + 1] == 0 && !all_have_type(texts, guess.candidates[k], guess.exact_spelling, rules))
        flags[k + 1] = 1;
    }
  }
  flags_ = cluster.max(std::move(flags_));
  const std::vector<TableColumn> before = contents.columns;
  apply(binding, contents);
  return contents.columns != before;
}

void Inference::apply(const Binding& binding, Contents& contents) {
  flags_.resize(binding.guesses.size() * kFlags);
  for (size_t i = 0; i < binding.guesses.size(); ++i) {
    const Binding::Guess& guess = binding.guesses[i];
    const int64_t* flags = &flags_[i * kFlags];
    const size_t first = std::find(flags + 1, flags + kFlags, 0) - (flags + 1);
    const bool typed = flags[0] != 0 && first < guess.candidates.size();
    contents.columns[guess.column].type = typed ? guess.candidates[first] : Kind::string;
  }
}

}  // namespace zipper
