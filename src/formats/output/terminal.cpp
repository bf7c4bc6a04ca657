#include <unistd.h>

#include "column/gather.hpp"
#include "column/wire.hpp"
#include "formats/output/aligned.hpp"
#include "formats/output/rounds.hpp"
#include "formats/output/writers.hpp"

namespace zipper {
namespace {

class Terminal final : public Output {
 public:
  Terminal(Cluster& cluster, const OutputLayout& layout)
      : cluster_(cluster), table_(layout, cluster.environment().color) {}

  void append(const Chunk& rows) override {
    if (!rows.empty()) appended_.push_back(rows);
  }

  void end_round() override {
    const Buffer bytes = appended_.empty() ? allocate(0) : serialize(concat(std::exchange(appended_, {})));
    funnel(cluster_, std::string_view(*bytes), [&](const Buffer& message) { add(deserialize(message)); });
  }

  void commit() override {
    end_round();
    cluster_.on_root([&] { print_page(); });
  }

 private:
  static constexpr size_t kPageRows = 2000;

  void add(const Chunk& rows) {
    for (size_t begin = 0; begin < rows.size();) {
      const size_t count = std::min(rows.size() - begin, kPageRows - page_rows_);
      page_.push_back(rows.slice(begin, count));
      page_rows_ += count;
      page_bytes_ += static_cast<int64_t>(page_.back().byte_size());
      begin += count;
      if (page_rows_ == kPageRows || page_bytes_ > cluster_.chunk_bytes()) print_page();
    }
  }

  void print_page() {
    write_to_stream(STDOUT_FILENO, "standard output",
                    table_.render(page_.empty() ? Chunk{} : concat(std::exchange(page_, {}))));
    page_rows_ = 0;
    page_bytes_ = 0;
  }

  Cluster& cluster_;
  AlignedTable table_;
  std::vector<Chunk> appended_;
  std::vector<Chunk> page_;
  size_t page_rows_ = 0;
  int64_t page_bytes_ = 0;
};

}  // namespace

OutputPointer write_terminal(Cluster& cluster, const OutputPlan& plan) {
  return std::make_unique<Terminal>(cluster, plan.layout);
}

}  // namespace zipper
