#include "formats/input/json_reader.hpp"

#include <simdjson.h>

#include <cstring>
#include <format>
#include <map>
#include <memory_resource>

#include "base/text.hpp"
#include "column/parse_column.hpp"
#include "column/utf8.hpp"
#include "formats/input/json_cursor.hpp"
#include "formats/input/records.hpp"

namespace zipper {
namespace {

static_assert(simdjson::SIMDJSON_PADDING <= kSlackBytes);

/// A member's name, as one parent's members spell it, and what to do with it.
struct Member {
  explicit Member(std::string_view quoted = {}) : spelling(quoted) {
    const size_t bytes = spelling.copy(reinterpret_cast<char*>(&start), sizeof start);
    std::memset(&start_mask, 0xff, bytes);
  }

  [[gnu::always_inline]] bool is_next_in(const JsonCursor& cursor) const {
    Uint128 next = 0;
    std::memcpy(&next, cursor.position(), sizeof next);
    return (next & start_mask) == start && spelling.size() <= cursor.bytes_left() &&
           (spelling.size() <= sizeof next ||
            spelling == std::string_view(cursor.position(), spelling.size()));
  }

  std::string spelling;  // With its quotes.
  Uint128 start = 0;
  Uint128 start_mask = 0;
  JsonReader::Use use;
  // Records tend to repeat their order, so most lookups are one comparison.
  Member* first_before = nullptr;
  Member* next_before = nullptr;
  std::string path;
  std::map<std::string_view, std::unique_ptr<Member>> members;
};

}  // namespace

class JsonReader::Walker {
 public:
  explicit Walker(Choose choose) : choose_(std::move(choose)) {}

  void read(std::string_view object, std::span<std::string_view> slots) {
    nested.clear();
    slots_ = slots;
    if (filled_in_.size() < slots.size()) filled_in_.resize(slots.size());
    ++serial_;
    whole(object, [&](JsonCursor& cursor) { cursor.advance(walk(object, root_, 1)); });
  }

  std::vector<std::string_view> elements(std::string_view array) {
    std::vector<std::string_view> texts;
    whole(array, [&](JsonCursor& cursor) {
      cursor.each('[', 1, [&] {
        cursor.peek();
        const char* const begin = cursor.position();
        cursor.pass_value(1);
        texts.push_back(cursor.since(begin));
      });
    });
    return texts;
  }

  std::string_view keep(std::string_view text) {
    auto* copy = static_cast<char*>(kept.allocate(text.size() + kSlackBytes, 1));
    return {copy, text.copy(copy, text.size())};
  }

  std::vector<size_t> nested;
  std::pmr::monotonic_buffer_resource kept;

 private:
  /// Has `pass` pass all of `text`.
  template <class Pass>
  static void whole(std::string_view text, Pass pass) {
    try {
      JsonCursor cursor(text);
      pass(cursor);
      cursor.peek();
      if (cursor.bytes_left() > 0 || !is_utf8(text)) throw JsonFault::syntax;
    } catch (const JsonFault fault) {
      if (fault == JsonFault::depth) {
        throw BadRecord({}, std::format("the JSON is nested deeper than the limit of {}", kMaxJsonDepth),
                        true);
      }
      if (!is_utf8(text)) throw BadRecord({}, invalid_text(0, {}, text).problem);
      throw BadRecord({}, quote(text) +
                              " is not one whole JSON object; write each record on a line of its own, as " +
                              (text.starts_with('[') ? "jq -c '.[]' does" : "jq -c does"));
    }
  }

  std::string_view unescape(std::string_view quoted) {
    simdjson::ondemand::document document;
    std::string_view text;
    if (strings_.iterate(quoted.data(), quoted.size(), quoted.size() + kSlackBytes).get(document) !=
            simdjson::SUCCESS ||
        document.get_string().get(text) != simdjson::SUCCESS) {
      throw JsonFault::syntax;
    }
    return text;
  }

  /// The member whose name is next. Null for one that is of no use, once there are too many to remember.
  Member* find(Member& parent, std::string_view rest) {
    JsonCursor cursor(rest);
    const char* const begin = cursor.position();
    cursor.pass_string();
    const std::string_view spelling = cursor.since(begin);
    if (const auto found = parent.members.find(spelling); found != parent.members.end())
      return found->second.get();
    cursor.expect(':');
    auto member = std::make_unique<Member>(spelling);
    member->path = (&parent == &root_ ? "" : parent.path + '.').append(unescape(spelling));
    member->use = choose_(member->path, cursor.peek());
    if (!member->use.slot && !member->use.enter && parent.members.size() > 2 * kMaxColumns) return nullptr;
    const std::string_view key = member->spelling;
    return parent.members.emplace(key, std::move(member)).first->second.get();
  }

  /// Reads the object at the front of `text`, and returns its bytes.
  size_t walk(std::string_view text, Member& parent, int depth) {
    JsonCursor cursor(text);
    Member** expected = &parent.first_before;
    cursor.each('{', depth, [&]() __attribute__((always_inline)) {
      cursor.peek();
      if (*expected == nullptr || !(*expected)->is_next_in(cursor)) [[unlikely]]
        *expected = find(parent, cursor.rest());
      Member* const member = *expected;
      if (member == nullptr) {
        cursor.pass_string();
      } else {
        cursor.advance(member->spelling.size());
        expected = &member->next_before;
      }
      cursor.expect(':');
      if (member != nullptr && (member->use.slot || member->use.enter)) {
        put(*member, take(cursor, *member, depth));
      } else {
        cursor.pass_value(depth);
      }
    });
    return text.size() - cursor.bytes_left();
  }

  [[gnu::always_inline]] std::string_view take(JsonCursor& cursor, Member& member, int depth) {
    const char first = cursor.peek();
    const char* const begin = cursor.position();
    if (first == '"') {
      if (cursor.pass_string()) return keep(unescape(cursor.since(begin)));
      return {begin + 1, cursor.position() - 1};
    }
    if (first == '{' && member.use.enter) {
      static constexpr std::array<char, 2 + kSlackBytes> kPresent = {'{', '}'};
      cursor.advance(walk(cursor.rest(), member, depth + 1));
      return {kPresent.data(), 2};
    }
    cursor.pass_value(depth);
    if ((first == '{' || first == '[') && member.use.slot) nested.push_back(*member.use.slot);
    return first == 'n' ? kNullText : cursor.since(begin);
  }

  [[gnu::always_inline]] void put(const Member& member, std::string_view text) {
    if (!member.use.slot) return;
    if (std::exchange(filled_in_[*member.use.slot], serial_) == serial_) {
      throw BadRecord(member.path, "the record has two members of this name; keep one");
    }
    slots_[*member.use.slot] = text;
  }

  Choose choose_;
  simdjson::ondemand::parser strings_;
  Member root_;
  std::span<std::string_view> slots_;
  std::vector<uint64_t> filled_in_;  // For each slot, the last record that had it.
  uint64_t serial_ = 0;
};

JsonReader::JsonReader(Choose choose) : walker_(std::make_unique<Walker>(std::move(choose))) {}
JsonReader::~JsonReader() = default;

void JsonReader::read(std::string_view object, std::span<std::string_view> slots) {
  walker_->read(object, slots);
}
const std::vector<size_t>& JsonReader::nested() const { return walker_->nested; }
std::vector<std::string_view> JsonReader::elements(std::string_view array) {
  return walker_->elements(array);
}
std::string_view JsonReader::keep(std::string_view text) { return walker_->keep(text); }
void JsonReader::release() { walker_->kept.release(); }

}  // namespace zipper
