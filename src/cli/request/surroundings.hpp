#pragma once

// What the environment says about how this process was started.

#include "base/system.hpp"

namespace zipper::cli {

/// True where the variable is set and not empty.
bool has_variable(const char* name);

/// True for one of several tasks that srun started. An interactive shell from `srun --pty` is none.
bool is_one_of_several_slurm_tasks();

/// True under mpirun or srun.
bool is_started_as_rank();

/// Whether a stream that is a terminal may be coloured.
bool wants_color();

}  // namespace zipper::cli
