#include <fcntl.h>
#include <unistd.h>

#include "formats/output/rounds.hpp"
#include "formats/output/text_encoder.hpp"
#include "formats/output/writers.hpp"

namespace zipper {
namespace {

class Stream final : public Output {
 public:
  Stream(Cluster& cluster, const std::string& path, const OutputPlan& plan)
      : cluster_(cluster), encoder_(plan) {
    if (!cluster.is_root()) return;
    if (!path.empty()) file_.emplace(path, O_WRONLY);
    encoder_.encode_header(lines_);
  }

  void append(const Chunk& rows) override { encoder_.encode(rows, lines_); }

  void end_round() override {
    cluster_.agree();  // A round in which some rank refused a value prints nothing.
    if (cluster_.is_root()) print(lines_.view());
    funnel(cluster_, cluster_.is_root() ? "" : lines_.view(),
           [&](const Buffer& lines) { print(std::string_view(*lines)); });
    lines_.truncate(0);
  }

  void commit() override {
    end_round();
    cluster_.agree();
  }

 private:
  void print(std::string_view lines) const {
    write_to_stream(file_ ? file_->descriptor() : STDOUT_FILENO, file_ ? file_->path() : "standard output",
                    lines);
  }

  Cluster& cluster_;
  TextEncoder encoder_;
  std::optional<File> file_;
  ByteSink lines_;
};

}  // namespace

OutputPointer write_stream(Cluster& cluster, const std::string& path, const OutputPlan& plan) {
  return std::make_unique<Stream>(cluster, path, plan);
}

}  // namespace zipper
