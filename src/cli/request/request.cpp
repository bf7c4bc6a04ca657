#include "cli/request/request.hpp"

#include <format>

#include "base/fail.hpp"

namespace zipper::cli {

// mpirun acts on `:` and `--mca` wherever they stand, and strips quotes from both ends of an argument. So
// each value travels as `NAME=VALUE;`, and an empty list as `NAME;`. The request's own fields have names with
// `@`.

std::vector<std::string> to_arguments(const Request& request) {
  Settings all = request.settings;
  all["@command"] = {request.command};
  all["@reply"] = {request.reply, std::to_string(static_cast<int>(request.reply_code))};
  all["@link"] = {request.link_name};
  if (request.output_is_terminal) all["@output-terminal"];
  if (request.error_is_terminal) all["@error-terminal"];

  std::vector<std::string> arguments;
  for (const auto& [name, values] : all) {
    if (values.empty()) arguments.push_back(name + ';');
    for (const std::string& value : values) arguments.push_back(std::format("{}={};", name, value));
  }
  return arguments;
}

Request from_arguments(std::span<char* const> arguments) {
  Settings all;
  for (std::string_view argument : arguments) {
    if (!argument.ends_with(';')) continue;
    argument.remove_suffix(1);
    const size_t equals = argument.find('=');
    Names& values = all[std::string(argument.substr(0, equals))];
    if (equals != std::string_view::npos) values.emplace_back(argument.substr(equals + 1));
  }
  const auto take = [&](const std::string& name, size_t count) {
    auto entry = all.extract(name);
    if (!entry || entry.mapped().size() != count)
      fail(Exit::usage, "this is a part of zipper: run zipper itself");
    return std::move(entry.mapped());
  };
  const Names reply = take("@reply", 2);
  Request request{.command = take("@command", 1)[0],
                  .reply = reply[0],
                  .reply_code = static_cast<Exit>(std::stoi(reply[1])),
                  .output_is_terminal = all.erase("@output-terminal") > 0,
                  .error_is_terminal = all.erase("@error-terminal") > 0,
                  .link_name = take("@link", 1)[0]};
  request.settings = std::move(all);
  return request;
}

}  // namespace zipper::cli
