#include "cluster/meter.hpp"

#include <algorithm>

namespace zipper {

void Meter::restart(decltype(Environment::progress) report, int ranks) {
  *this = {};
  report_ = std::move(report);
  ranks_ = ranks;
}

void Meter::phase(std::string_view name) {
  const auto now = std::chrono::steady_clock::now();
  if (!current_.empty()) {
    auto entry = std::ranges::find(phases_, current_, &Phases::value_type::first);
    if (entry == phases_.end()) entry = phases_.emplace(entry, current_, 0);
    entry->second += std::chrono::duration<double>(now - started_).count();
  }
  current_ = name;
  started_ = now;
  phase_rows_ = 0;
}

void Meter::progress(double fraction, int64_t more_rows) {
  phase_rows_ += more_rows;
  if (report_) report_(current_, fraction, phase_rows_ * ranks_);
}

const Meter::Phases& Meter::finish() {
  phase("");
  return phases_;
}

}  // namespace zipper
