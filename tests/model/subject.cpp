#include "model/subject.hpp"

#include <algorithm>
#include <filesystem>
#include <format>
#include <fstream>
#include <nlohmann/json.hpp>
#include <numeric>
#include <ranges>
#include <sstream>

namespace zipper::model {
namespace {

constexpr int64_t kRoomyBytes = 256 << 20;
constexpr int64_t kCrampedBytes = 64 << 10;
constexpr size_t kMostShownBytes = 2000;

Names canonical_lines(const std::string& csv, bool in_order) {
  Names lines = split(csv, '\n');
  lines.pop_back();
  const Names header = split(lines.at(0), ',');
  std::vector<size_t> order(header.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](size_t column) { return header[column]; });
  for (std::string& line : lines) {
    const Names fields = split(line, ',');
    if (fields.size() != header.size()) throw Mismatch("a row does not fit the header: " + line);
    line.clear();
    for (const size_t column : order) line += fields[column] + "|";
  }
  if (!in_order) std::sort(lines.begin() + 1, lines.end());
  return lines;
}

std::string lines_only_in(const Names& these, const Names& others) {
  std::string text;
  for (const std::string& line : these) {
    if (std::ranges::count(these, line) > std::ranges::count(others, line)) text += "  " + line + "\n";
  }
  return text.substr(0, kMostShownBytes);
}

}  // namespace

Subject::Subject(Cluster& cluster, std::string directory)
    : cluster_(cluster),
      directory_(std::move(directory)),
      roomy_(MPI_COMM_WORLD, {.memory_bytes = kRoomyBytes}),
      cramped_(MPI_COMM_WORLD, {.memory_bytes = kCrampedBytes}) {}

void Subject::reset() {
  transcript_.clear();
  cluster_.agree();
  cluster_.on_root([&] {
    std::filesystem::remove_all(directory_);
    std::filesystem::create_directory(directory_);
  });
}

InputOptions Subject::input(const std::string& name, const std::string& csv) {
  transcript_ += std::format("> {}\n{}", name, csv.size() > kMostShownBytes ? "(many rows)\n" : csv);
  cluster_.on_root([&] { std::ofstream(path(name)) << csv; });
  return {.paths = {path(name)}};
}

Reply Subject::attempt(const std::string& description, const Command& command) {
  transcript_ += std::format("$ {}{}", description, tight_ ? " --memory 64K" : "");
  Reply reply;
  try {
    const Summary summary = (tight_ ? cramped_ : roomy_).run(command);
    const auto json = nlohmann::json::parse(cluster_.from_root([&] { return summary.json; }));
    for (const auto& [name, value] : json.items()) {
      if (value.is_number_integer()) reply.numbers[name] = value;
    }
    if (reply.numbers.contains("version")) transcript_ += std::format("  # {}", reply.numbers["version"]);
  } catch (const Error& error) {
    reply.error = error;
    transcript_ += std::format("\n! {} {}", static_cast<int>(error.code()), error.what());
  }
  transcript_ += "\n";
  return reply;
}

Reply Subject::run(const std::string& description, const Command& command) {
  Reply reply = attempt(description, command);
  if (reply.error) throw Mismatch("the last command should have succeeded");
  return reply;
}

std::string Subject::written() {
  return cluster_.from_root(
      [&] { return (std::ostringstream() << std::ifstream(output().path).rdbuf()).str(); });
}

Names split(const std::string& text, char separator) {
  Names pieces;
  for (const auto piece : std::views::split(text, separator)) pieces.emplace_back(piece.begin(), piece.end());
  return pieces;
}

void require_same_rows(const std::string& found, const std::string& expected, bool in_order) {
  const Names has = canonical_lines(found, in_order);
  const Names wants = canonical_lines(expected, in_order);
  if (has == wants) return;
  throw Mismatch(std::format("rows differ under {}\nonly in the product:\n{}only in the model:\n{}", wants[0],
                             lines_only_in(has, wants), lines_only_in(wants, has)));
}

}  // namespace zipper::model
