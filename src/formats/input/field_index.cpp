#include "formats/input/field_index.hpp"

#include <algorithm>
#include <bit>

#include "formats/input/quote_tracker.hpp"

namespace zipper {
namespace {

/// Baseline x86-64 has no such instruction, and the library's function is not inlined.
uint32_t count_bits(uint64_t bits) {
  bits -= (bits >> 1) & 0x5555555555555555;
  bits = (bits & 0x3333333333333333) + ((bits >> 2) & 0x3333333333333333);
  return (((bits + (bits >> 4)) & 0x0f0f0f0f0f0f0f0f) * 0x0101010101010101) >> 56;
}

/// Writes the position of each bit, and rubbish up to the next multiple of eight: a loop that stopped exactly
/// would be mispredicted in most blocks.
void write_positions(uint64_t bits, uint32_t base, uint32_t* out) {
  do {
#pragma GCC unroll 8
    for (int i = 0; i < 8; ++i) {
      *out++ = base + std::countr_zero(bits | uint64_t{1} << 63);
      bits &= bits - 1;
    }
  } while (bits != 0);
}

}  // namespace

void FieldIndex::scan(std::string_view text, Dialect dialect) {
  text_ = text;
  dialect_ = dialect;
  stray_text_.clear();
  // Only the pages that are written take memory.
  auto* const ends = reinterpret_cast<uint32_t*>(ends_.reserve((text.size() + 2) * sizeof(uint32_t)));
  auto* const firsts = reinterpret_cast<uint32_t*>(firsts_.reserve((text.size() + 2) * sizeof(uint32_t)));
  ends[0] = UINT32_MAX;
  firsts[0] = 0;
  uint32_t fields = 0;
  size_t records = 0;
  uint64_t quotes = 0;
  uint64_t doubled = 0;
  QuoteTracker tracker;
  for (uint32_t base = 0; base < text.size(); base += kScanBytes) {
    const auto marks = tracker.pass(text.data() + base, std::min(kScanBytes, text.size() - base), dialect);
    write_positions(marks.separators, base, ends + fields + 1);
    uint64_t newlines = marks.newlines;
    do {
      firsts[records + 1] = fields + count_bits(marks.separators & (newlines ^ (newlines - 1)));
      records += newlines != 0 ? 1 : 0;
      newlines &= newlines - 1;
    } while (newlines != 0);
    fields += count_bits(marks.separators);
    quotes |= marks.quotes;
    doubled |= marks.doubled;
    if (marks.trailing != 0) note_trailing(base, marks.trailing);
  }
  fields_ = fields;
  records_ = records;
  has_quotes_ = quotes != 0;
  has_doubled_quotes_ = doubled != 0;
  ends_in_quotes_ = tracker.inside;
}

void FieldIndex::note_trailing(uint32_t base, uint64_t bits) {
  std::string_view passed = dialect_.padded ? " \r" : "\r";
  if (dialect_.newline == '\r') passed.remove_suffix(1);
  for (; bits != 0; bits &= bits - 1) {
    const uint32_t position = base + std::countr_zero(bits);
    const size_t next = text_.find_first_not_of(passed, position);
    if (next == std::string_view::npos || text_[next] == dialect_.newline) continue;
    if (!dialect_.padded || text_[next] != dialect_.delimiter) stray_text_.push_back(position);
  }
}

bool FieldIndex::is_blank(size_t record) const {
  return std::ranges::all_of(this->record(record),
                             [&](char c) { return c == dialect_.delimiter || c == ' ' || c == '\t'; });
}

std::string FieldIndex::value(size_t record, size_t column) const {
  std::string_view text = fields()[first_field(record) + column];
  text = dialect_.padded ? without_padding(text) : without_returns(text);
  std::string value(text);
  if (dialect_.quoted && text.size() >= 2 && text.starts_with('"') && text.ends_with('"')) {
    value.resize(copy_undoubled(text.substr(1, text.size() - 2), value.data()) - value.data());
  }
  return value;
}

char* copy_undoubled(std::string_view text, char* out) {
  for (size_t at = 0; at < text.size(); at += text[at] == '"' ? 2 : 1) *out++ = text[at];
  return out;
}

}  // namespace zipper
