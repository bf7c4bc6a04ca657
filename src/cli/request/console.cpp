#include "cli/request/console.hpp"

#include <sys/ioctl.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <ctime>
#include <format>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "cli/request/surroundings.hpp"

namespace zipper::cli {
namespace {

using namespace std::chrono_literals;

constexpr auto kBarDelay = 500ms;
constexpr auto kBarInterval = 100ms;
constexpr auto kLogInterval = 10s;

std::string as_line(std::string_view text) {
  return std::string(text) + (text.empty() || text.ends_with('\n') ? "" : "\n");
}

std::string duration_text(double seconds) {
  const auto whole = std::llround(seconds);
  if (whole < 60) return std::format("{} s", whole);
  if (whole < 3600) return std::format("{} min {} s", whole / 60, whole % 60);
  return std::format("{} h {} min", whole / 3600, whole % 3600 / 60);
}

std::string figures_text(double fraction, int64_t rows, double seconds) {
  std::string text = std::format("{:3}%", static_cast<int>(fraction * 100));
  if (rows > 0 && seconds > 0) {
    text += std::format(", {}/s", count_of(static_cast<int64_t>(static_cast<double>(rows) / seconds), "row"));
  }
  if (fraction > 0.001) text += std::format(", {} left", duration_text(seconds * (1 - fraction) / fraction));
  return text;
}

std::string local_time_text() {
  const std::time_t now = std::time(nullptr);
  std::tm local{};
  std::array<char, 32> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%F %T", localtime_r(&now, &local))};
}

}  // namespace

Console::Console(bool is_terminal, std::FILE* stream, Clock::time_point now)
    : stream_(stream),
      is_terminal_(is_terminal),
      last_heard_(now),
      next_shown_(now + (is_terminal ? kBarDelay : kLogInterval)) {}

void Console::progress(std::string_view phase, double fraction, int64_t rows, Clock::time_point now) {
  if (phase != phase_) {
    phase_ = phase;
    phase_started_ = fraction > 0 ? last_heard_ : now;
  }
  last_heard_ = now;
  if (now < next_shown_) return;
  next_shown_ = now + (is_terminal_ ? kBarInterval : kLogInterval);
  fraction = fraction > 0 ? std::min(fraction, 1.0) : 0;
  const std::string figures = figures_text(fraction, rows, (now - phase_started_) / 1.0s);
  if (is_terminal_) {
    draw_bar(fraction, figures);
  } else {
    put(std::format("{} {} {}\n", local_time_text(), phase, figures));
  }
}

void Console::draw_bar(double fraction, const std::string& figures) {
  constexpr int kCells = 24;
  const auto filled = static_cast<size_t>(fraction * kCells);
  std::string line = std::format("{:<9} [{:<{}}] {}", phase_, std::string(filled, '='), kCells, figures);
  // A line that wraps cannot be drawn over.
  winsize window{};
  if (ioctl(fileno(stream_), TIOCGWINSZ, &window) == 0 && window.ws_col > 0) {
    line.resize(std::min<size_t>(line.size(), window.ws_col - 1));
  }
  put("\r" + line + "\x1b[K");
  shows_bar_ = true;
}

void Console::clear() {
  if (shows_bar_) put("\r\x1b[K");
  shows_bar_ = false;
}

void Console::say(std::string_view text) {
  clear();
  put(as_line(text));
}

void Console::note(std::string_view text) { labelled("note", "33", text); }

void Console::error(std::string_view text) { labelled("error", "1;31", text); }

void Console::labelled(std::string_view label, std::string_view color, std::string_view text) {
  say(is_terminal_ && wants_color() ? std::format("zipper: \x1b[{}m{}:\x1b[0m {}", color, label, text)
                                    : std::format("zipper: {}: {}", label, text));
}

void Console::put(std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stream_);
  std::fflush(stream_);
}

void print_result(std::string_view text) {
  const std::string line = as_line(text);
  if (std::fwrite(line.data(), 1, line.size(), stdout) != line.size() || std::fflush(stdout) != 0) {
    if (errno != EPIPE) fail_errno("write", "standard output");
  }
}

}  // namespace zipper::cli
