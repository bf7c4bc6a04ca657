#include "cli/launcher/command_line.hpp"

#include <CLI/CLI.hpp>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "cli/launcher/help.hpp"
#include "cli/launcher/job_file.hpp"
#include "cli/request/invocation.hpp"

namespace zipper::cli {
namespace {

CLI::Option* declare(CLI::App& app, const Option& option) {
  const std::string names = "--" + option.name + (option.alias.empty() ? "" : "," + option.alias);
  if (option.shape == Shape::flag) return app.add_flag(names);
  CLI::Option* declared = app.add_option(names)->take_all()->type_name(option.placeholder);
  return option.shape == Shape::words ? declared->expected(1, -1)->allow_extra_args() : declared;
}

Names values_of(const Option& option, const Names& given) {
  if (option.shape == Shape::flag || option.shape == Shape::value) return {given.back()};
  Names values;
  for (const std::string& text : given) std::ranges::move(option.split(text), std::back_inserter(values));
  return values;
}

[[noreturn]] void refuse_option(const Invocation& invocation, const std::string& argument) {
  const std::string typed = argument.substr(0, argument.find('='));
  const std::string name = typed.substr(std::min(typed.find_first_not_of('-'), typed.size()));
  Names known, alike;
  for (const Option& option : invocation.form.options()) {
    if (option.is_positional) continue;
    known.push_back(option.name);
    if (name.size() > 2 && option.name.find(name) != std::string::npos) alike.push_back(option.name);
  }
  // Names are compared without their dashes, which would make any two short ones look close.
  std::string advice = alike.empty() ? suggest(name, known) : suggest(alike[0], alike);
  if (!advice.empty()) advice.insert(advice.find('\'') + 1, "--");
  if (advice.empty()) advice = std::format("; see zipper {} --help", invocation.entry.name);
  fail(Exit::usage, "{} has no option {}{}", invocation.entry.name, quote(typed), advice);
}

/// CLI11 would take a key such as `[1]` for a list, so the arguments that it leaves are dealt out here.
void deal_positionals(const Invocation& invocation, const Names& remaining, Settings& settings) {
  Names words;
  bool options_ended = false;
  for (const std::string& word : remaining) {
    const bool is_dashed =
        !options_ended && word.size() > 1 && word[0] == '-' && (word[1] < '0' || word[1] > '9');
    if (is_dashed && word != "--") refuse_option(invocation, word);
    is_dashed ? void(options_ended = true) : words.push_back(word);
  }
  auto next = words.begin();
  for (const Option& option : invocation.form.options()) {
    if (!option.is_positional || next == words.end()) continue;
    const auto end = option.shape == Shape::words ? words.end() : next + 1;
    settings[option.name] = {next, end};
    next = end;
  }
  if (next != words.end()) {
    fail(Exit::usage, "unexpected argument {}; usage: {}", quote(*next), usage_line(invocation));
  }
}

Request read_command(const std::string& name, const Names& arguments) {
  const Invocation invocation(name);
  CLI::App app;
  app.allow_extras();
  std::vector<std::pair<const Option*, CLI::Option*>> declared;
  for (const Option& option : invocation.form.options()) {
    if (!option.is_positional) declared.emplace_back(&option, declare(app, option));
  }
  try {
    app.parse(Names(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::CallForHelp&) {
    return {.reply = command_help(invocation)};
  } catch (const CLI::ParseError& error) {
    fail(Exit::usage, "{}", printable(error.what()));
  }
  Settings settings;
  for (const auto& [option, parsed] : declared) {
    if (parsed->count() > 0) settings[option->name] = values_of(*option, parsed->results());
  }
  deal_positionals(invocation, app.remaining(), settings);
  if (settings.contains("job")) add_job_file(settings["job"][0], invocation, settings);
  return {.command = name, .settings = std::move(settings)};
}

}  // namespace

Request read_command_line(const Names& arguments) {
  if (arguments.empty()) fail(Exit::usage, "a command is needed\n\n{}", general_help());
  const std::string& first = arguments[0];
  if (first == "help" && arguments.size() > 1) return read_command(arguments[1], {"--help"});
  if (first == "help" || first == "--help" || first == "-h") return {.reply = general_help()};
  if (first == kVersionCommand) return {.command = first};
  if (first == "completion") return {.reply = bash_completion()};
  if (first.starts_with('-'))
    fail(Exit::usage, "the command comes before {}; see zipper --help", quote(first));
  return read_command(first, {arguments.begin() + 1, arguments.end()});
}

}  // namespace zipper::cli
