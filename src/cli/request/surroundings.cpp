#include "cli/request/surroundings.hpp"

#include <charconv>
#include <cstdlib>
#include <string_view>

namespace zipper::cli {
namespace {

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace

bool has_variable(const char* name) { return !variable(name).empty(); }

std::optional<int64_t> number_variable(const char* name) {
  const std::string_view text = variable(name);
  int64_t number = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), number).ec != std::errc()) return std::nullopt;
  return number;
}

bool is_one_of_several_slurm_tasks() {
  return number_variable("SLURM_STEP_NUM_TASKS") > 1 && !has_variable("SLURM_PTY_PORT");
}

bool is_started_as_rank() {
  if (has_variable("OMPI_COMM_WORLD_RANK")) return true;
  if (has_variable("SLURM_PTY_PORT")) return false;
  return has_variable("PMIX_RANK") || has_variable("PMI_RANK") || is_one_of_several_slurm_tasks();
}

bool wants_color() { return !has_variable("NO_COLOR") && variable("TERM") != "dumb"; }

}  // namespace zipper::cli
