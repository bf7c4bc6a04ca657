#include "cli/request/console.hpp"

#include <gmock/gmock.h>

namespace zipper::cli {
namespace {

using namespace std::chrono_literals;

const Console::Clock::time_point kStart;

std::string shown(bool is_terminal, const std::function<void(Console&)>& use) {
  std::array<char, 4096> text{};
  std::FILE* stream = fmemopen(text.data(), text.size(), "w");
  Console console(is_terminal, stream, kStart);
  use(console);
  std::fclose(stream);
  return text.data();
}

TEST(Console, ShowsNoProgressInAShortRun) {
  for (const bool is_terminal : {false, true}) {
    const auto use = [](Console& console) {
      console.progress("read", 0.5, 100, kStart + 300ms);
      console.say("done");
    };
    EXPECT_EQ(shown(is_terminal, use), "done\n");
  }
}

TEST(Console, LogsALineEveryTenSeconds) {
  const auto use = [](Console& console) {
    for (int second = 1; second < 25; ++second) {
      console.progress("read", second / 100.0, second * 2000, kStart + second * 1s);
    }
  };
  EXPECT_THAT(shown(false, use),
              testing::MatchesRegex("[-0-9]{10} [0-9:]{8} read  10%, 2,000 rows/s, 1 min 30 s left\n"
                                    "[-0-9]{10} [0-9:]{8} read  20%, 2,000 rows/s, 1 min 20 s left\n"));
}

TEST(Console, TimesEachPhaseAloneAndClearsTheBarForAMessage) {
  const auto use = [](Console& console) {
    console.progress("read", 1, 10, kStart + 400ms);
    console.progress("write", 0.5, 1000, kStart + 2400ms);
    console.say("done");
  };
  EXPECT_EQ(shown(true, use),
            "\rwrite     [============            ]  50%, 500 rows/s, 2 s left\x1b[K\r\x1b[Kdone\n");
}

}  // namespace
}  // namespace zipper::cli
