#include "cli/request/surroundings.hpp"

namespace zipper::cli {

bool has_variable(const char* name) { return !variable(name).empty(); }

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
