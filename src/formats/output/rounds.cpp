#include "formats/output/rounds.hpp"

#include <poll.h>
#include <unistd.h>

#include <cerrno>

#include "base/fail.hpp"

namespace zipper {

void funnel(Cluster& cluster, std::string_view bytes, const std::function<void(const Buffer&)>& receive) {
  std::vector<int64_t> sizes(cluster.size());
  sizes[0] = std::ssize(bytes);
  cluster.exchange(bytes, sizes, cluster.chunk_bytes(), [&](const std::vector<Buffer>& messages) {
    for (const Buffer& message : messages) receive(message);
  });
}

void write_to_stream(int descriptor, std::string_view name, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t put = ::write(descriptor, bytes.data(), bytes.size());
    if (put >= 0) {
      bytes.remove_prefix(put);
    } else if (errno == EPIPE) {
      throw Error(Exit::ok, "");
    } else if (errno == EAGAIN) {
      pollfd writable{.fd = descriptor, .events = POLLOUT};
      ::poll(&writable, 1, -1);
    } else if (errno != EINTR) {
      fail_errno("write", name);
    }
  }
}

}  // namespace zipper
