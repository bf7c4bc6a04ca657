#include "formats/output/rounds.hpp"
#include "formats/output/text_encoder.hpp"
#include "formats/output/writers.hpp"

namespace zipper {
namespace {

class TextFile final : public Output {
 public:
  TextFile(Cluster& cluster, File& file, const OutputPlan& plan)
      : cluster_(cluster), file_(file), encoder_(plan) {
    if (cluster.is_root()) encoder_.encode_header(lines_);
  }

  void append(const Chunk& rows) override {
    if (!cluster_.is_root()) return encoder_.encode(rows, lines_);
    // Rank 0's lines come first in the round, so it can write them while they are in the cache, and while
    // the other ranks do not need the file's lock.
    for_each_slice(rows, kWriteBytes, [&](const Chunk& slice) {
      encoder_.encode(slice, lines_);
      if (lines_.size() < kWriteBytes / 2) return;
      file_.write_at(round_begin_ + written_bytes_, lines_.view());
      written_bytes_ += std::ssize(lines_);
      lines_.truncate(0);
    });
  }

  void end_round() override {
    const Cluster::Share share = cluster_.share(written_bytes_ + std::ssize(lines_));
    const int64_t begin = round_begin_ + share.before + std::exchange(written_bytes_, 0);
    for (int64_t at = 0; at < std::ssize(lines_); at += kWriteBytes) {
      file_.write_at(begin + at, lines_.view().substr(at, kWriteBytes));
    }
    lines_.truncate(0);
    round_begin_ += share.total;
    file_.stream_out(cluster_.is_root());
  }

  void commit() override { end_round(); }

 private:
  static constexpr size_t kWriteBytes = 512 << 10;

  Cluster& cluster_;
  File& file_;
  TextEncoder encoder_;
  ByteSink lines_;
  int64_t round_begin_ = 0;
  int64_t written_bytes_ = 0;  // By this rank, in this round.
};

}  // namespace

OutputPointer write_text(Cluster& cluster, File& file, const OutputPlan& plan) {
  return std::make_unique<TextFile>(cluster, file, plan);
}

}  // namespace zipper
