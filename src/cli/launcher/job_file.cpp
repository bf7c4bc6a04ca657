#include "cli/launcher/job_file.hpp"

#include <toml++/toml.h>

#include <algorithm>
#include <fstream>
#include <sstream>

#include "base/fail.hpp"
#include "base/text.hpp"

namespace zipper::cli {
namespace {

[[noreturn]] void refuse(const toml::source_region& where, const std::string& problem) {
  fail(Exit::usage, "{}, line {}: {}", printable(where.path ? *where.path : ""), where.begin.line, problem);
}

toml::table parse(const std::string& path) {
  // A pipe cannot be rewound, which toml++ does to a stream. The cap stops at a data file given by mistake.
  constexpr std::streamsize kMostBytes = 1 << 20;
  std::ifstream file(path, std::ios::binary);
  std::string text;
  for (std::array<char, 4096> piece{}; file.read(piece.data(), piece.size()).gcount() > 0;) {
    text.append(piece.data(), file.gcount());
    if (std::ssize(text) > kMostBytes) {
      fail(Exit::usage, "the job file {} is larger than {}", printable(path), size_text(kMostBytes));
    }
  }
  if (!file.eof()) fail_errno("read the job file", path, Exit::usage);
  try {
    return toml::parse(text, path);
  } catch (const toml::parse_error& error) {
    refuse(error.source(), "not valid TOML: " + printable(error.description()));
  }
}

std::string option_name(const toml::key& key) {
  std::string name(key.str());
  std::ranges::replace(name, '_', '-');
  return name == "n" ? "ranks" : name;
}

std::string text_of(const Option& option, const toml::node& node) {
  if (node.is_string()) return node.as_string()->get();
  if (node.is_integer()) return std::to_string(node.as_integer()->get());
  if (node.is_floating_point()) return std::format("{}", node.as_floating_point()->get());
  if (node.is_boolean()) return node.as_boolean()->get() ? "true" : "false";
  if (node.is_date()) return (std::ostringstream() << node.as_date()->get()).str();
  refuse(node.source(), std::format("{} takes a single value here", option.name));
}

Names values_of(const Option& option, const toml::node& node) {
  Names values;
  if (node.is_table() && option.shape == Shape::pairs) {
    // toml++ sorts keys, and the order that the user wrote may be the order of columns.
    std::map<toml::source_position, Names> pairs;
    for (const auto& [key, value] : *node.as_table()) {
      pairs[value.source().begin] = {std::string(key.str()), text_of(option, value)};
    }
    for (const auto& [position, pair] : pairs) std::ranges::copy(pair, std::back_inserter(values));
  } else if (node.is_array() && option.shape != Shape::value && option.shape != Shape::flag) {
    for (const toml::node& element : *node.as_array()) {
      const std::string text = text_of(option, element);
      std::ranges::copy(option.shape == Shape::pairs ? option.split(text) : Names{text},
                        std::back_inserter(values));
    }
  } else {
    values = option.split(text_of(option, node));
  }
  return values;
}

/// Pairs add up by name; any other option that is set already stays as it is.
void add_weaker(const Option& option, const Names& values, Settings& settings) {
  const auto [entry, is_new] = settings.try_emplace(option.name, values);
  if (is_new || option.shape != Shape::pairs) return;
  Names stronger, merged;
  for (size_t at = 0; at < entry->second.size(); at += 2) stronger.push_back(entry->second[at]);
  for (size_t at = 0; at < values.size(); at += 2) {
    if (!has_name(stronger, values[at])) merged.insert(merged.end(), {values[at], values[at + 1]});
  }
  entry->second.insert(entry->second.begin(), merged.begin(), merged.end());
}

Names keys_of(const Invocation& invocation) {
  Names keys;
  for (const Option& option : invocation.form.options()) {
    if (option.name != "job") keys.push_back(option.name);
  }
  return keys;
}

void require_known(const toml::key& key, const Names& known, const std::string& place) {
  if (std::ranges::find(known, option_name(key)) != known.end()) return;
  refuse(key.source(),
         std::format("unknown key {}{}{}", quote(key.str()), place, suggest(option_name(key), known)));
}

/// Checks the whole file, so that a slip shows on the first run and not the night its command runs.
void check_keys(const toml::table& job) {
  Names shared, commands;
  for (const Entry& entry : catalogue()) {
    const Names known = keys_of(Invocation(entry.name));
    std::ranges::copy(known, std::back_inserter(shared));
    commands.emplace_back(entry.name);
    const toml::table* section = job[entry.name].as_table();
    if (section == nullptr) continue;
    for (const auto& [key, value] : *section) require_known(key, known, std::format(" in [{}]", entry.name));
  }
  Names tables = shared;
  std::ranges::copy(commands, std::back_inserter(tables));
  for (const auto& [key, value] : job) require_known(key, value.is_table() ? tables : shared, "");
}

}  // namespace

void add_job_file(const std::string& path, const Invocation& invocation, Settings& settings) {
  const toml::table job = parse(path);
  check_keys(job);
  if (const toml::table* section = job[invocation.entry.name].as_table()) {
    for (const auto& [key, value] : *section) {
      const Option& option = *invocation.form.find(option_name(key));
      add_weaker(option, values_of(option, value), settings);
    }
  }
  for (const auto& [key, value] : job) {
    const Option* option = invocation.form.find(option_name(key));
    const bool is_section = value.is_table() && std::ranges::count(catalogue(), key.str(), &Entry::name) > 0;
    if (option == nullptr || option->needs_section || is_section) continue;
    add_weaker(*option, values_of(*option, value), settings);
  }
}

}  // namespace zipper::cli
