#include "formats/input/record_start.hpp"

#include <algorithm>
#include <bit>

#include "formats/input/limits.hpp"
#include "formats/input/quote_tracker.hpp"
#include "formats/input/text_window.hpp"

namespace zipper {
namespace {

constexpr size_t kStepBytes = 64 << 10;

/// One reading of text whose state at the start is not known.
struct Guess {
  QuoteTracker tracker;
  size_t field_bytes = 0;  ///< At most as many as have passed since the last separator.

  /// False once it has met a field past the limit. Were it the right guess, an earlier rank would refuse the
  /// file.
  bool pass(std::string_view text, Dialect dialect) {
    if (text.size() > kScanBytes && text.find('"') == std::string_view::npos) {
      field_bytes = tracker.inside ? field_bytes + text.size() - kScanBytes : 0;
      text.remove_prefix(text.size() - kScanBytes);
    }
    for (size_t at = 0; at < text.size() && field_bytes <= kMaxFieldBytes; at += kScanBytes) {
      const size_t count = std::min(kScanBytes, text.size() - at);
      field_bytes = tracker.pass(text.data() + at, count, dialect).separators != 0 ? 0 : field_bytes + count;
    }
    return field_bytes <= kMaxFieldBytes;
  }
};

/// The guesses that are still possible after `range`.
std::vector<Guess> follow(std::vector<Guess> guesses, const FileRange& range, Dialect dialect) {
  TextWindow window(range.path, {}, range.begin, range.end);
  while (!window.is_last() && !guesses.empty()) {
    window.fill(kStepBytes);
    std::vector<Guess> possible;
    for (Guess& guess : guesses) {
      if (guess.pass(window.text(), dialect)) possible.push_back(guess);
    }
    guesses = std::move(possible);
    window.drop(window.text().size());
  }
  return guesses;
}

/// Looks back ever further, until every way of reading the text from there leads to the same state. In quoted
/// text they meet within a line or two; in text with no quotes, being inside a field is ruled out by the
/// field limit.
QuoteTracker state_at(const std::string& path, int64_t place, Dialect dialect, int64_t known_start) {
  for (int64_t distance = kStepBytes;;
       distance = std::max<int64_t>(distance * 4, kMaxFieldBytes + kStepBytes)) {
    const int64_t from = std::max(place - distance, known_start);
    std::vector<Guess> guesses = {{}};
    if (from > known_start) guesses.insert(guesses.end(), {{{false, false}}, {{true, false}}});
    guesses = follow(std::move(guesses), {path, from, place}, dialect);
    if (guesses.empty()) return {};
    if (std::ranges::all_of(guesses,
                            [&](const Guess& guess) { return guess.tracker == guesses[0].tracker; })) {
      return guesses[0].tracker;
    }
  }
}

/// Calls `visit(place, newlines)` with a bit for each line end that ends a record, while it returns true.
template <class Visit>
void scan_record_ends(const FileRange& range, Dialect dialect, QuoteTracker tracker, Visit visit) {
  for (TextWindow window(range.path, {}, range.begin, range.end); !window.is_last();
       window.drop(window.text().size())) {
    window.fill(kStepBytes);
    const std::string_view text = window.text();
    for (size_t at = 0; at < text.size(); at += kScanBytes) {
      const uint64_t newlines =
          tracker.pass(text.data() + at, std::min(kScanBytes, text.size() - at), dialect).newlines;
      if (newlines != 0 && !visit(window.place() + static_cast<int64_t>(at), newlines)) return;
    }
  }
}

}  // namespace

int64_t find_record_start(const FileRange& share, Dialect dialect, int64_t known_start) {
  if (share.begin <= known_start) return known_start;
  const int64_t before = share.begin - 1;
  const QuoteTracker tracker =
      dialect.quoted ? state_at(share.path, before, dialect, known_start) : QuoteTracker{};
  int64_t start = share.end;
  scan_record_ends({share.path, before, share.end}, dialect, tracker, [&](int64_t place, uint64_t newlines) {
    start = place + std::countr_zero(newlines) + 1;
    return false;
  });
  return start;
}

std::optional<int64_t> last_record_end(const FileRange& range, Dialect dialect) {
  std::optional<int64_t> end;
  scan_record_ends(range, dialect, {}, [&](int64_t place, uint64_t newlines) {
    end = place + std::bit_width(newlines);
    return true;
  });
  return end;
}

}  // namespace zipper
