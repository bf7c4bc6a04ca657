#include "cli/request/form.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/fail.hpp"
#include "base/text.hpp"

namespace zipper::cli {
namespace {

/// Cuts at commas, except inside parentheses that close, as in `decimal(10,2)`.
Names split_at_commas(std::string_view text) {
  Names parts;
  size_t start = 0;
  for (size_t at = 0; at <= text.size(); ++at) {
    if (at == text.size() || text[at] == ',') {
      parts.emplace_back(trim(text.substr(start, at - start)));
      start = at + 1;
    } else if (text[at] == '(' && text.find(')', at) < text.find('(', at + 1)) {
      at = text.find(')', at);
    }
  }
  return parts;
}

/// Reads a number that is not negative, and returns what follows it.
template <class Number>
std::optional<std::string_view> read_number(std::string_view text, Number& number) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || number < 0 || !std::isfinite(number)) return std::nullopt;
  return text.substr(end - text.data());
}

int64_t parse_size(const std::string& label, const std::string& text) {
  double number = 0;
  if (const auto rest = read_number(text, number)) {
    const std::string unit = fold_name(*rest);
    for (const std::string letter : {"", "k", "m", "g", "t"}) {
      const bool matches = unit == letter || unit == letter + "b" || unit == letter + "ib";
      if (matches && number >= 1 && number < 0x1p62) return static_cast<int64_t>(number);
      number *= 1024;
    }
  }
  fail(Exit::usage, "{} takes a size such as 512M or 4G, not {}", label, quote(text));
}

}  // namespace

Names Option::split(const std::string& text) const {
  if (shape != Shape::list && shape != Shape::pairs) return {text};
  if (trim(text).empty()) return {};
  Names parts = split_at_commas(text);
  if (shape == Shape::list) {
    if (has_name(parts, "")) fail(Exit::usage, "{} has an empty name in {}", label(), quote(text));
    return parts;
  }
  // A comma that does not stand between two pairs belongs to a name.
  const auto is_pair = [&](const std::string& part) { return part.find(separator) != std::string::npos; };
  if (!std::ranges::all_of(parts, is_pair)) parts = {text};
  Names values;
  for (const std::string_view part : parts) {
    // A column's name may hold a colon, and a path an equals sign.
    const size_t at = separator == ':' ? part.rfind(separator) : part.find(separator);
    if (at == std::string_view::npos || at == 0 || at + 1 == part.size()) {
      fail(Exit::usage, "{} takes {}, not {}", label(), placeholder, quote(part));
    }
    values.emplace_back(trim(part.substr(0, at)));
    values.emplace_back(trim(part.substr(at + 1)));
  }
  return values;
}

Option& Form::push(std::string name, std::string placeholder, std::string help, Shape shape,
                   std::function<void(const Names&)> assign) {
  return options_.emplace_back(
      Option{std::move(name), std::move(placeholder), std::move(help), group_, shape, std::move(assign)});
}

Option& Form::flag(std::string name, bool& field, std::string help) {
  const auto assign = [&field, name](const Names& values) {
    field = values.at(0) == "true";
    if (!field && values[0] != "false")
      fail(Exit::usage, "--{} is true or false, not {}", name, quote(values[0]));
  };
  return push(std::move(name), "", std::move(help), Shape::flag, assign);
}

Option& Form::words(std::string name, std::string placeholder, Names& field, std::string help) {
  return push(std::move(name), std::move(placeholder), std::move(help), Shape::words,
              [&field](const Names& values) { field = values; });
}

Option& Form::size(std::string name, int64_t& bytes, std::string help) {
  const auto assign = [&bytes, name](const Names& values) { bytes = parse_size("--" + name, values.at(0)); };
  return push(std::move(name), "SIZE", std::move(help), Shape::value, assign);
}

const Option* Form::find(std::string_view name) const {
  const auto found = std::ranges::find(options_, name, &Option::name);
  return found == options_.end() ? nullptr : &*found;
}

void Form::read(const std::string&, const Names& values, Pairs& field) {
  for (size_t at = 0; at + 1 < values.size(); at += 2) field.emplace_back(values[at], values[at + 1]);
}

void Form::read(const std::string& label, const Names& values, int64_t& field) {
  if (read_number(values.at(0), field) != "") {
    fail(Exit::usage, "{} takes a whole number, not {}", label, quote(values[0]));
  }
}

void Form::read(const std::string& label, const Names& values, double& field) {
  if (read_number(values.at(0), field) != "") {
    fail(Exit::usage, "{} takes a number, not {}", label, quote(values[0]));
  }
}

}  // namespace zipper::cli
