#include "formats/input/json_reader.hpp"

#include <simdjson.h>

#include <algorithm>
#include <format>
#include <map>
#include <memory_resource>

#include "base/text.hpp"
#include "column/parse_column.hpp"
#include "formats/input/limits.hpp"
#include "formats/input/records.hpp"

namespace zipper {
namespace {

namespace json = simdjson::ondemand;

static_assert(simdjson::SIMDJSON_PADDING <= kSlackBytes);

/// A member's name, as one parent's members spell it, and what to do with it.
struct Member {
  std::string spelling;
  std::string path;
  JsonReader::Use use;
  std::map<std::string, std::unique_ptr<Member>, std::less<>> members;
  // Records tend to repeat their order, so most lookups are one comparison.
  Member* first_before = nullptr;
  Member* next_before = nullptr;
};

bool is_space(char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; }

std::string_view token_of(json::value& value) {
  std::string_view token = value.raw_json_token();
  while (!token.empty() && is_space(token.back())) token.remove_suffix(1);
  return token;
}

// Python and Spark write the three words that JSON lacks.
bool is_literal(std::string_view token) {
  if (!token.empty() && std::ranges::all_of(token, [](char c) { return c >= '0' && c <= '9'; })) return true;
  return token == "true" || token == "false" || is_number(token) || token == "NaN" || token == "Infinity" ||
         token == "-Infinity";
}

}  // namespace

class JsonReader::Walker {
 public:
  explicit Walker(Choose choose) : choose_(std::move(choose)) {}

  void read(std::string_view object, std::span<std::string_view> slots) {
    nested.clear();
    slots_ = slots;
    filled_in_.resize(std::max(filled_in_.size(), slots.size()));
    ++serial_;
    has_escapes_ = object.find('\\') != std::string_view::npos;
    json::document document = open(object);
    json::object members;
    check(document.get_object().get(members));
    walk(members, root_, 1);
    if (!document.at_end()) check(simdjson::TRAILING_CONTENT);
  }

  std::vector<std::string_view> elements(std::string_view array) {
    json::document document = open(array);
    json::array values;
    check(document.get_array().get(values));
    std::vector<std::string_view> texts;
    for (auto element : values) {
      json::value value;
      check(element.get(value));
      check(value.raw_json().get(texts.emplace_back()));
    }
    return texts;
  }

  std::string_view keep(std::string_view text) {
    auto* copy = static_cast<char*>(kept.allocate(text.size() + kSlackBytes, 1));
    return {copy, text.copy(copy, text.size())};
  }

  std::vector<size_t> nested;
  std::pmr::monotonic_buffer_resource kept;

 private:
  json::document open(std::string_view text) {
    text_ = text;
    // The parser would otherwise start afresh for each line that is longer than all before it.
    if (text.size() > parser_.capacity()) check(parser_.allocate(text.size() * 2, kMaxJsonDepth + 2));
    json::document document;
    check(parser_.iterate(text.data(), text.size(), text.size() + kSlackBytes).get(document));
    return document;
  }

  void check(simdjson::error_code error) const {
    if (error != simdjson::SUCCESS) [[unlikely]] {
      reject(error);
    }
  }

  [[noreturn]] void reject(simdjson::error_code error) const {
    if (error == simdjson::MEMALLOC) throw std::bad_alloc();
    if (error == simdjson::UTF8_ERROR) throw BadRecord({}, invalid_text(0, {}, text_).problem);
    throw BadRecord({}, quote(text_) +
                            " is not one whole JSON object; write each record on a line of its own, as " +
                            (text_.starts_with('[') ? "jq -c '.[]' does" : "jq -c does"));
  }

  static void check_depth(int depth) {
    if (depth > kMaxJsonDepth) {
      throw BadRecord({}, std::format("the JSON is nested deeper than the limit of {}", kMaxJsonDepth), true);
    }
  }

  /// Null for a member that is of no use, once there are too many to remember.
  Member* find(Member& parent, json::field& field, std::string_view spelling) {
    if (const auto found = parent.members.find(spelling); found != parent.members.end())
      return found->second.get();
    std::string_view name;
    check(field.unescaped_key(false).get(name));
    auto member = std::make_unique<Member>(std::string(spelling), &parent == &root_ ? "" : parent.path + '.');
    member->path += name;
    member->use = choose_(member->path, *field.value().raw_json_token().data());
    if (!member->use.slot && !member->use.enter && parent.members.size() > 2 * kMaxColumns) return nullptr;
    return parent.members.emplace(spelling, std::move(member)).first->second.get();
  }

  void walk(json::object& object, Member& parent, int depth) {
    check_depth(depth);
    Member** expected = &parent.first_before;
    for (auto result : object) {
      json::field field;
      check(std::move(result).get(field));
      const std::string_view spelling = field.escaped_key();
      if (*expected == nullptr || (*expected)->spelling != spelling)
        *expected = find(parent, field, spelling);
      Member* const member = *expected;
      if (member != nullptr) expected = &member->next_before;
      if (member != nullptr && (member->use.slot || member->use.enter)) {
        take(field.value(), *member, depth);
      } else {
        pass_over(field.value(), depth);
      }
    }
  }

  void take(json::value& value, Member& member, int depth) {
    const std::string_view token = token_of(value);
    std::string_view text = token;
    if (token.starts_with('"')) {
      text = string_of(value, token);
    } else if (token.starts_with('{') && member.use.enter) {
      json::object members;
      check(value.get_object().get(members));
      walk(members, member, depth + 1);
      static constexpr std::array<char, 2 + kSlackBytes> kPresent = {'{', '}'};
      text = {kPresent.data(), 2};
    } else if (token.starts_with('{') || token.starts_with('[')) {
      check(value.raw_json().get(text));
      if (member.use.slot) nested.push_back(*member.use.slot);
    } else if (token == "null") {
      text = kNullText;
    } else if (!is_literal(token)) {
      check(simdjson::TAPE_ERROR);
    }
    if (!member.use.slot) return;
    if (std::exchange(filled_in_[*member.use.slot], serial_) == serial_) {
      throw BadRecord(member.path, "the record has two members of this name; keep one");
    }
    slots_[*member.use.slot] = text;
  }

  std::string_view string_of(json::value& value, std::string_view token) {
    if (has_escapes_ && token.find('\\') != std::string_view::npos) {
      std::string_view text;
      check(value.get_string().get(text));
      return keep(text);
    }
    check(value.get_raw_json_string().error());
    if (token.size() < 2 || !token.ends_with('"')) check(simdjson::TAPE_ERROR);
    return token.substr(1, token.size() - 2);
  }

  /// Checks a value's structure, as simdjson's own skipping does not.
  void pass_over(json::value& value, int depth) {
    const char first = *value.raw_json_token().data();
    if (first == '"') {
      check(value.get_raw_json_string().error());
    } else if (first == '{') {
      check_depth(depth + 1);
      json::object members;
      check(value.get_object().get(members));
      for (auto result : members) {
        json::field field;
        check(std::move(result).get(field));
        pass_over(field.value(), depth + 1);
      }
    } else if (first == '[') {
      check_depth(depth + 1);
      json::array values;
      check(value.get_array().get(values));
      for (auto result : values) {
        json::value element;
        check(result.get(element));
        pass_over(element, depth + 1);
      }
    } else if (const std::string_view token = token_of(value); token != "null" && !is_literal(token)) {
      check(simdjson::TAPE_ERROR);
    }
  }

  Choose choose_;
  json::parser parser_;
  Member root_;
  std::string_view text_;
  bool has_escapes_ = false;
  std::span<std::string_view> slots_;
  std::vector<uint64_t> filled_in_;  // For each slot, the last record that had it.
  uint64_t serial_ = 0;
};

bool is_utf8(std::string_view text) { return simdjson::validate_utf8(text); }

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
