#include "cli/request/link.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <span>
#include <vector>

#include "base/fail.hpp"
#include "base/text.hpp"

namespace zipper::cli {
namespace {

using Streams = std::array<int, 3>;

/// An abstract address, which leaves no file behind.
struct Address {
  explicit Address(const std::string& name) { name.copy(local.sun_path + 1, sizeof(local.sun_path) - 1); }
  const sockaddr* get() const { return reinterpret_cast<const sockaddr*>(&local); }

  sockaddr_un local{.sun_family = AF_UNIX};
};

/// One byte that carries three descriptors.
struct StreamsMessage {
  char byte = 0;
  iovec data{&byte, 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(Streams))> control{};
  msghdr header{
      .msg_iov = &data, .msg_iovlen = 1, .msg_control = &control, .msg_controllen = sizeof(control)};
};

/// Anyone on the host can reach an abstract address.
bool is_own_user(int connection) {
  ucred peer{};
  socklen_t size = sizeof(peer);
  return getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == geteuid();
}

bool send_streams(int connection) {
  constexpr Streams kStreams = {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO};
  StreamsMessage message;
  cmsghdr* rights = CMSG_FIRSTHDR(&message.header);
  rights->cmsg_level = SOL_SOCKET;
  rights->cmsg_type = SCM_RIGHTS;
  rights->cmsg_len = CMSG_LEN(sizeof(Streams));
  std::memcpy(CMSG_DATA(rights), &kStreams, sizeof(Streams));
  return sendmsg(connection, &message.header, MSG_NOSIGNAL) == 1;
}

bool receive_streams(int connection) {
  StreamsMessage message;
  if (recvmsg(connection, &message.header, 0) != 1) return false;
  const cmsghdr* rights = CMSG_FIRSTHDR(&message.header);
  if (rights == nullptr || rights->cmsg_len != CMSG_LEN(sizeof(Streams))) return false;
  Streams streams{};
  std::memcpy(&streams, CMSG_DATA(rights), sizeof(Streams));
  for (int target = 0; target < std::ssize(streams); ++target) {
    dup2(streams[target], target);
    close(streams[target]);
  }
  return true;
}

/// The launcher sends nothing more, so the socket's next event is its death, for which the kernel kills us.
void die_with(int connection) {
  fcntl(connection, F_SETOWN, getpid());
  fcntl(connection, F_SETSIG, SIGKILL);
  fcntl(connection, F_SETFL, O_ASYNC);
  pollfd closed{connection, POLLIN};
  if (poll(&closed, 1, 0) > 0) raise(SIGKILL);
}

void write_output(std::string_view bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), stdout) != bytes.size() || std::fflush(stdout) != 0) {
    fail_errno("write", "standard output");
  }
}

}  // namespace

LinkServer::LinkServer()
    : name_("zipper-" + random_token(24)), listener_(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  if (listener_ < 0 || bind(listener_, Address(name_).get(), sizeof(sockaddr_un)) != 0 ||
      listen(listener_, SOMAXCONN) != 0) {
    fail_errno("open", "a local socket for the ranks");
  }
  if (pipe2(output_.data(), O_CLOEXEC) != 0) fail_errno("open", "a pipe for mpirun");
  fcntl(output_[0], F_SETFL, O_NONBLOCK);
}

bool LinkServer::relay() {
  std::array<char, 1 << 16> piece;
  const ssize_t got = read(output_[0], piece.data(), piece.size());
  if (got <= 0) return false;
  held_.append(piece.data(), got);
  const size_t report_bytes = name_.size() + 2;
  if (const size_t at = held_.find(name_); at != std::string::npos && at + report_bytes <= held_.size()) {
    reported_ = held_[at + name_.size()] - '0';
    held_.erase(at, report_bytes);
  }
  const size_t safe = held_.size() - std::min(held_.size(), report_bytes);
  write_output({held_.data(), safe});
  held_.erase(0, safe);
  return true;
}

std::optional<int> LinkServer::serve_until(int stop) {
  enum : size_t { kStop, kOutput, kListener, kFirstRank };
  std::vector<pollfd> watched = {{stop, POLLIN}, {output_[0], POLLIN}, {listener_, POLLIN}};
  while (watched[kStop].revents == 0) {
    if (poll(watched.data(), watched.size(), -1) < 0 && errno != EINTR) fail_errno("wait for", "the ranks");
    for (pollfd& rank : std::span(watched).subspan(kFirstRank)) {
      if (rank.revents == 0) continue;
      if (unsigned char code = 0; read(rank.fd, &code, 1) == 1) reported_ = code;
      rank.fd = -1;
    }
    if (watched[kOutput].revents != 0) relay();
    if (watched[kListener].revents == 0) continue;
    const int connection = accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC);
    if (connection < 0) fail_errno("accept", "a rank's connection");
    if (is_own_user(connection) && send_streams(connection)) {
      watched.push_back({connection, POLLIN});
    } else {
      close(connection);
    }
  }
  while (relay()) {
  }
  write_output(held_);
  return reported_;
}

LinkClient::LinkClient(std::string name) : name_(std::move(name)) {
  const int connection = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (connect(connection, Address(name_).get(), sizeof(sockaddr_un)) != 0 || !is_own_user(connection) ||
      !receive_streams(connection)) {
    close(connection);
    return;
  }
  die_with(connection);
  connection_ = connection;
}

void LinkClient::report(int exit_code) const {
  const auto code = static_cast<unsigned char>(exit_code);
  if (connection_) {
    send(*connection_, &code, 1, MSG_NOSIGNAL);
  } else {
    write_output(std::format("{}{}\n", name_, exit_code));
  }
}

}  // namespace zipper::cli
