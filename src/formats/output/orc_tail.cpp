#include "formats/output/orc_tail.hpp"

#include <algorithm>

#include "base/fail.hpp"
#include "formats/output/varint.hpp"

namespace zipper {
namespace {

enum FileTail : uint8_t { kPostScript = 1, kFooter = 2 };
enum PostScript : uint8_t { kFooterLength = 1, kBlockSize = 3, kMetadataLength = 5 };
enum Footer : uint8_t { kContentLength = 2, kStripes = 3, kRowCount = 6, kStatistics = 7 };
enum Stripe : uint8_t { kOffset = 1 };
enum Statistics : uint8_t { kValueCount = 1, kHasNull = 10 };

/// A field of a protocol buffer.
struct Field {
  uint64_t number;
  uint64_t value;          ///< For an integer.
  std::string_view bytes;  ///< For a message.
  std::string_view whole;
};

uint64_t take_varint(std::string_view& bytes) {
  uint64_t value = 0;
  for (int shift = 0;; shift += 7) {
    ensure(!bytes.empty() && shift < 64);
    const uint8_t byte = bytes[0];
    bytes.remove_prefix(1);
    value |= uint64_t{byte & 0x7fU} << shift;
    if (byte < 0x80) return value;
  }
}

/// The messages read here hold only integers, strings and messages.
std::vector<Field> fields_of(std::string_view message) {
  std::vector<Field> fields;
  while (!message.empty()) {
    const char* const begin = message.data();
    const uint64_t tag = take_varint(message);
    const uint64_t value = take_varint(message);
    ensure(tag % 8 == 0 || tag % 8 == 2);
    const std::string_view bytes = message.substr(0, tag % 8 == 2 ? value : 0);
    message.remove_prefix(bytes.size());
    fields.push_back({tag / 8, value, bytes, {begin, message.data()}});
  }
  return fields;
}

Field find(std::string_view message, uint64_t number) {
  for (const Field& field : fields_of(message)) {
    if (field.number == number) return field;
  }
  return {};
}

std::string without(std::string_view message, std::initializer_list<uint64_t> numbers) {
  std::string rest;
  for (const Field& field : fields_of(message)) {
    if (std::ranges::find(numbers, field.number) == numbers.end()) rest += field.whole;
  }
  return rest;
}

std::string integer_field(uint64_t number, uint64_t value) { return varint(number * 8) + varint(value); }
std::string message_field(uint64_t number, const std::string& bytes) {
  return varint(number * 8 + 2) + varint(bytes.size()) + bytes;
}

/// In a compressed file, blocks whose headers say that they are stored as they are.
std::string as_blocks(std::string_view bytes, size_t block_bytes) {
  std::string out;
  for (size_t at = 0; at < bytes.size(); at += block_bytes) {
    const std::string_view block = bytes.substr(at, block_bytes);
    const size_t header = block.size() * 2 + 1;
    out.append(reinterpret_cast<const char*>(&header), 3).append(block);
  }
  return out;
}

}  // namespace

void OrcTail::add(std::string_view tail, std::string_view stripe_statistics, int64_t shift_bytes) {
  stripe_statistics_ += stripe_statistics;  // Both blocks and repeated fields join by concatenation.
  size_t column = 0;
  for (const Field& field : fields_of(find(tail, kFooter).bytes)) {
    if (field.number == kRowCount) {
      rows_ += field.value;
    } else if (field.number == kStripes) {
      const uint64_t offset = find(field.bytes, kOffset).value + shift_bytes;
      stripes_ += message_field(kStripes, integer_field(kOffset, offset) + without(field.bytes, {kOffset}));
    } else if (field.number == kStatistics) {
      if (column == columns_.size()) columns_.emplace_back();
      columns_[column].values += find(field.bytes, kValueCount).value;
      columns_[column++].has_null |= find(field.bytes, kHasNull).value != 0;
    }
  }
}

std::string OrcTail::finish(int64_t content_bytes) const {
  const std::string_view old_footer = find(empty_tail_, kFooter).bytes;
  const std::string_view old_postscript = find(empty_tail_, kPostScript).bytes;
  std::string footer = columns_.empty() ? std::string(old_footer) : without(old_footer, {kStatistics});
  footer = without(footer, {kContentLength, kRowCount}) + integer_field(kContentLength, content_bytes) +
           integer_field(kRowCount, rows_) + stripes_;
  for (const Counts& column : columns_) {
    footer += message_field(
        kStatistics, integer_field(kValueCount, column.values) + integer_field(kHasNull, column.has_null));
  }
  footer = as_blocks(footer, find(old_postscript, kBlockSize).value);
  // Readers look for the magic word at the postscript's end, so the new fields go first.
  const std::string postscript = integer_field(kFooterLength, footer.size()) +
                                 integer_field(kMetadataLength, stripe_statistics_.size()) +
                                 without(old_postscript, {kFooterLength, kMetadataLength});
  return stripe_statistics_ + footer + postscript + static_cast<char>(postscript.size());
}

}  // namespace zipper
