// The program that each rank runs. The launcher has already read the command line.

#include <arrow/config.h>
#include <hdf5.h>
#include <malloc.h>
#include <mpi.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <format>

#include "cli/request/console.hpp"
#include "cli/request/invocation.hpp"
#include "cli/request/link.hpp"
#include "cli/request/surroundings.hpp"
#include "zipper/session.hpp"

namespace zipper::cli {
namespace {

std::string versions_text() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> library{};
  int length = 0;
  MPI_Get_library_version(library.data(), &length);
  const std::string_view mpi = library.data();
  unsigned major = 0, minor = 0, patch = 0;
  H5get_libversion(&major, &minor, &patch);
  return std::format("zipper {}\n{}\nHDF5 {}.{}.{}\nArrow {}", ZIPPER_VERSION,
                     mpi.substr(0, mpi.find_first_of(",\n")), major, minor, patch,
                     arrow::GetBuildInfo().version_string);
}

void run_command(const Request& request, bool is_root, Console& console) {
  Invocation invocation(request.command);
  invocation.fill(request.settings);
  Environment environment{.memory_bytes = invocation.memory_bytes,
                          .scratch = invocation.scratch,
                          .terminal = request.output_is_terminal,
                          .color = request.output_is_terminal && wants_color(),
                          .note = [&](std::string_view text) { console.note(text); }};
  // A bar would be drawn across rows that go to the same terminal.
  if (!invocation.quiet && !(invocation.prints_rows() && request.output_is_terminal)) {
    environment.progress = [&](std::string_view phase, double fraction, int64_t rows) {
      console.progress(phase, fraction, rows);
    };
  }
  const Summary summary = Session(MPI_COMM_WORLD, std::move(environment)).run(invocation.command);
  if (!is_root) return;
  console.clear();
  if (!invocation.json) print_result(summary.report);
  if (!invocation.quiet) console.say(summary.message);
  if (invocation.json) invocation.prints_rows() ? console.say(summary.json) : print_result(summary.json);
}

Exit reply(const std::string& text, Exit code, bool speaks, Console& console) {
  if (speaks) code == Exit::ok ? print_result(text) : console.error(text);
  return code;
}

Exit serve(const Request& request, int rank, int size, Console& console) {
  if (size == 1 && is_one_of_several_slurm_tasks() && !has_variable("PMIX_RANK")) {
    return reply("srun started separate jobs of one rank each; use srun --mpi=pmix, or mpirun", Exit::usage,
                 number_variable("SLURM_PROCID") == 0, console);
  }
  // Under the user's own mpirun each rank has read the job file, and only some may have failed to.
  int first_to_reply = request.command.empty() ? rank : size;
  MPI_Allreduce(MPI_IN_PLACE, &first_to_reply, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
  if (first_to_reply < size) return reply(request.reply, request.reply_code, rank == first_to_reply, console);
  try {
    run_command(request, rank == 0, console);
    return Exit::ok;
  } catch (const Error& error) {
    return reply(error.what(), error.code(), rank == 0, console);
  }
}

/// The ORC library needs zone files even for UTC. A bare system has none, but the environment of mpirun does.
void offer_zone_files() {
  namespace fs = std::filesystem;
  std::error_code error;
  if (fs::exists("/usr/share/zoneinfo/UTC", error)) return;
  const fs::path mpirun = fs::read_symlink("/proc/self/exe").replace_filename("mpirun");
  setenv("TZDIR", (fs::canonical(mpirun, error).parent_path() / "../share/zoneinfo").c_str(), 0);
}

int run_rank(const Request& request) {
  std::optional<LinkClient> link;
  if (!request.link_name.empty()) link.emplace(request.link_name);
  int threading = 0, rank = 0, size = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &threading);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);

  Console console(request.error_is_terminal);
  auto code = static_cast<int>(serve(request, rank, size, console));
  if (link && rank == 0) link->report(code);
  // This also keeps any rank from leaving, and mpirun from ending the job, before the message is out.
  MPI_Allreduce(MPI_IN_PLACE, &code, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
  MPI_Finalize();
  // Where the launcher has the code, mpirun sees a success and has nothing to say.
  return link ? 0 : code;
}

}  // namespace
}  // namespace zipper::cli

int main(int argc, char** argv) {
  using namespace zipper;
  // A closed pipe or a file size limit then fails the write, and the ranks leave together.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  // Each slice's work arrays are freed and made again, and should not be faulted in each time.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 64 << 20);
  try {
    cli::Request request = cli::from_arguments({argv + 1, argv + argc});
    if (request.command == cli::kVersionCommand) {
      request.command.clear();
      request.reply = cli::versions_text();
    }
    cli::offer_zone_files();
    return cli::run_rank(request);
  } catch (const std::exception& error) {
    cli::Console(false).error(error.what());
    return static_cast<int>(Exit::system);
  }
}
