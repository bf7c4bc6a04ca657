#include "cli/launcher/help.hpp"

#include <algorithm>
#include <format>

namespace zipper::cli {
namespace {

std::string spelling(const Option& option) {
  std::string text = option.label();
  if (!option.is_positional && !option.placeholder.empty()) text += " " + option.placeholder;
  return option.shape == Shape::words ? text + "..." : text;
}

std::string help_row(const std::string& term, std::string_view help) {
  constexpr size_t kTermWidth = 26;
  if (term.size() > kTermWidth) return std::format("  {}\n  {:{}}  {}\n", term, "", kTermWidth, help);
  return std::format("  {:{}}  {}\n", term, kTermWidth, help);
}

}  // namespace

std::string general_help() {
  std::string text =
      "Usage: zipper COMMAND ARGUMENTS [OPTIONS]\n\n"
      "Keeps the full history of a very large table: a row for each state of a key, with its first and last "
      "day.\n\nCommands:\n";
  for (const Entry& entry : catalogue()) text += std::format("  {:<10}  {}\n", entry.name, entry.summary);
  return text +
         "  completion  Print the bash completion script\n\n"
         "Example:\n"
         "  zipper init users users.csv --key id --date 2020-06-14\n"
         "  zipper merge users delta.csv --date 2020-06-15\n"
         "  zipper export users --as-of 2020-06-14\n\n"
         "zipper COMMAND --help lists a command's options, and zipper --version the libraries in use.\n"
         "Exit codes: 0 done, 1 system failure, 2 wrong usage, 3 input refused, 4 table busy, 5 damage "
         "found.\n";
}

std::string usage_line(const Invocation& invocation) {
  std::string line = std::format("zipper {}", invocation.entry.name);
  for (const Option& option : invocation.form.options()) {
    if (option.is_required) line += " " + spelling(option);
    if (option.is_positional && !option.is_required) line += " [" + spelling(option) + "]";
  }
  return line + " [OPTIONS]";
}

std::string command_help(const Invocation& invocation) {
  const Entry& entry = invocation.entry;
  std::string text = std::format("Usage: {}\n\n{}.\n\nExample:\n  zipper {} {}\n\nArguments:\n",
                                 usage_line(invocation), entry.summary, entry.name, entry.example);
  for (const Option& option : invocation.form.options()) {
    if (option.is_positional) text += help_row(spelling(option), option.help);
  }
  std::string group;
  for (const Option& option : invocation.form.options()) {
    if (option.is_positional) continue;
    if (option.group != group) text += std::format("\n{}:\n", option.group);
    group = option.group;
    text += help_row((option.alias.empty() ? "" : option.alias + ", ") + spelling(option), option.help);
  }
  return text;
}

std::string bash_completion() {
  std::string commands, options, choices;
  for (const Entry& entry : catalogue()) {
    const Invocation invocation(entry.name);
    commands += std::format("{} ", entry.name);
    options += std::format("      {}) words='--help", entry.name);
    for (const Option& option : invocation.form.options()) {
      if (!option.is_positional) options += " " + option.label();
      if (option.placeholder.find('|') == std::string::npos) continue;
      std::string values = option.placeholder;
      std::ranges::replace(values, '|', ' ');
      const std::string before = option.is_positional ? std::string(entry.name) : option.label();
      const std::string line = std::format("      {}) words='{}' ;;\n", before, values);
      if (choices.find(line) == std::string::npos) choices += line;
    }
    options += "' ;;\n";
  }
  return std::format(R"(# bash completion for zipper
_zipper() {{
  local current=${{COMP_WORDS[COMP_CWORD]}} words=
  if ((COMP_CWORD == 1)); then
    words='{}completion --help --version'
  elif [[ $current == -* ]]; then
    case ${{COMP_WORDS[1]}} in
{}    esac
  else
    case ${{COMP_WORDS[COMP_CWORD - 1]}} in
{}    esac
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}}
complete -o default -F _zipper zipper
)",
                     commands, options, choices);
}

}  // namespace zipper::cli
