// The `zipper` program. It links no MPI, whose libraries read their settings before `main`: it reads the
// command line, and then starts the ranks or becomes one.

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>

#include "cli/launcher/command_line.hpp"
#include "cli/launcher/launch.hpp"
#include "cli/request/console.hpp"
#include "cli/request/surroundings.hpp"

namespace zipper::cli {
namespace {

/// A data file must never get the number of a closed standard stream, and with it the messages.
void occupy_closed_streams() {
  for (int stream = 0; stream <= STDERR_FILENO; ++stream) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDONLY);
  }
}

/// Under mpirun or srun even help and usage errors go through the rank program, so that they are printed
/// once.
[[noreturn]] void join_ranks(const Names& arguments) {
  Request request;
  try {
    request = read_command_line(arguments);
  } catch (const Error& error) {
    request = {.reply = error.what(), .reply_code = error.code()};
  }
  become_rank(request);
}

int run_alone(const Names& arguments) {
  const Request request = read_command_line(arguments);
  if (request.command.empty()) {
    print_result(request.reply);
    return 0;
  }
  if (request.command == kVersionCommand) return launch(request, {});
  Invocation invocation(request.command);
  invocation.fill(request.settings);
  return launch(request, place_ranks(invocation));
}

}  // namespace
}  // namespace zipper::cli

int main(int argc, char** argv) {
  using namespace zipper;
  cli::occupy_closed_streams();
  // A service may have no home, and Open MPI does not start without one.
  setenv("HOME", "/", 0);
  try {
    const Names arguments(argv + 1, argv + argc);
    if (cli::is_started_as_rank()) cli::join_ranks(arguments);
    return cli::run_alone(arguments);
  } catch (const std::exception& error) {
    cli::Console(isatty(STDERR_FILENO) != 0).error(error.what());
    const auto* known = dynamic_cast<const Error*>(&error);
    return static_cast<int>(known != nullptr ? known->code() : Exit::system);
  }
}
