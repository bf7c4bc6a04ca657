#include "cli/launcher/launch.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <filesystem>

#include "base/fail.hpp"
#include "base/file.hpp"
#include "cli/request/console.hpp"
#include "cli/request/link.hpp"

namespace zipper::cli {
namespace {

namespace fs = std::filesystem;

/// Ranks on one host need no fabric, and probing for them takes over a second. The user's own settings win.
void skip_probing() {
  constexpr std::array<std::array<const char*, 2>, 7> kSettings = {{
      {"OMPI_MCA_pml", "ob1"},
      {"OMPI_MCA_btl", "self,sm"},
      {"OMPI_MCA_mpi_yield_when_idle", "1"},
      {"UCX_MEM_EVENTS", "no"},
      {"OMPI_MCA_osc", "sm"},
      {"HWLOC_COMPONENTS", "-pci,-opencl,-linuxio,-cuda,-nvml"},
      {"PMIX_MCA_gds", "hash"},
  }};
  for (const auto& [name, value] : kSettings) setenv(name, value, 0);
}

/// The directory with the rank program, and a link to the mpirun of the MPI that it was built with.
fs::path helpers_directory() {
  return (fs::read_symlink("/proc/self/exe").parent_path() / ZIPPER_HELPERS).lexically_normal();
}

Names rank_command(const Request& request) {
  Names words = to_arguments(request);
  words.insert(words.begin(), helpers_directory() / "zipper-rank");
  return words;
}

Names mpirun_command(const Request& request, const Placement& placement) {
  // mpirun finds its own parts by the path that it is started under.
  const fs::path mpirun = helpers_directory() / fs::read_symlink(helpers_directory() / "mpirun");
  Names words = {mpirun, "--oversubscribe", "--bind-to", "none", "--stdin", "none"};
  if (geteuid() == 0) words.emplace_back("--allow-run-as-root");
  if (placement.ranks) words.insert(words.end(), {"-n", std::to_string(*placement.ranks)});
  if (!placement.in_allocation) words.insert(words.end(), {"--host", "localhost"});
  std::ranges::move(rank_command(request), std::back_inserter(words));
  return words;
}

[[noreturn]] void execute(Names words) {
  std::vector<char*> pointers;
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  execv(pointers[0], pointers.data());
  fail_errno("start", words[0]);
}

/// In a group of its own, mpirun hears of Ctrl-C only as the launcher's death, and cleans up in silence.
pid_t start_mpirun(const Names& words, int output, std::optional<int> transcript) {
  const pid_t launcher = getpid();
  const pid_t child = fork();
  if (child < 0) fail_errno("start", words[0]);
  if (child > 0) return child;
  setpgid(0, 0);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  std::signal(SIGTERM, SIG_DFL);
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  if (getppid() != launcher) _exit(1);
  dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  dup2(output, STDOUT_FILENO);
  if (transcript) dup2(*transcript, STDERR_FILENO);
  try {
    execute(words);
  } catch (const Error& error) {
    Console(false).error(error.what());
    _exit(1);
  }
}

int supervise(Request request, const Placement& placement) {
  LinkServer link;
  request.link_name = link.name();
  // Ranks on other hosts speak through mpirun. Otherwise its words matter only when a rank is lost.
  std::optional<int> transcript;
  if (placement.on_this_host) transcript = memfd_create("mpirun", MFD_CLOEXEC);

  sigset_t child_signal;
  sigemptyset(&child_signal);
  sigaddset(&child_signal, SIGCHLD);
  struct sigaction only_when_ended{};
  only_when_ended.sa_flags = SA_NOCLDSTOP;
  sigaction(SIGCHLD, &only_when_ended, nullptr);
  sigprocmask(SIG_BLOCK, &child_signal, nullptr);
  const int mpirun_ended = signalfd(-1, &child_signal, SFD_CLOEXEC);
  if (mpirun_ended < 0) fail_errno("watch", "mpirun");
  const pid_t mpirun = start_mpirun(mpirun_command(request, placement), link.output(), transcript);
  const std::optional<int> reported = link.serve_until(mpirun_ended);

  waitpid(mpirun, nullptr, 0);
  if (reported) return *reported;
  if (transcript) {
    std::string said = File(std::format("/proc/self/fd/{}", *transcript), O_RDONLY).read_all();
    std::erase(said, '\0');
    Console(false).say(said);
  }
  fail(Exit::system, "a rank was lost; nothing is half committed, and it is safe to run the command again");
}

}  // namespace

void become_rank(const Request& request) { execute(rank_command(request)); }

int launch(Request request, const Placement& placement) {
  request.output_is_terminal = isatty(STDOUT_FILENO) != 0;
  request.error_is_terminal = isatty(STDERR_FILENO) != 0;
  if (placement.on_this_host) skip_probing();
  if (placement.on_this_host && placement.ranks == 1) become_rank(request);
  return supervise(std::move(request), placement);
}

}  // namespace zipper::cli
