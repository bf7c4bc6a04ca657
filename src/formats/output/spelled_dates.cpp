#include "column/format.hpp"
#include "formats/output/writers.hpp"

namespace zipper {
namespace {

class SpelledDates final : public Output {
 public:
  SpelledDates(OutputLayout layout, OutputPointer next)
      : layout_(std::move(layout)), next_(std::move(next)) {}

  void append(const Chunk& rows) override {
    if (rows.empty()) return;
    Chunk spelled = rows;
    if (const auto start = layout_.start_column) spelled.columns[*start] = to_text(rows[*start]);
    if (const auto end = layout_.end_column)
      spelled.columns[*end] = end_dates_to_text(rows[*end], layout_.open_end);
    next_->append(spelled);
  }
  void end_round() override { next_->end_round(); }
  void commit() override { next_->commit(); }

 private:
  OutputLayout layout_;
  OutputPointer next_;
};

}  // namespace

OutputPointer with_spelled_dates(OutputPlan plan,
                                 const std::function<OutputPointer(const OutputPlan&)>& open) {
  OutputLayout& layout = plan.layout;
  if (!plan.dates_as_text) {
    if (!plan.is_text() || layout.open_end == date_text(kOpenDay)) return open(plan);
    layout.start_column.reset();
  }
  for (const auto column : {layout.start_column, layout.end_column}) {
    if (column) layout.schema[*column].type = Kind::string;
  }
  return std::make_unique<SpelledDates>(layout, open(plan));
}

}  // namespace zipper
