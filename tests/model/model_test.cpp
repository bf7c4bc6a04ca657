// Random sequences of every operation, against a naive model. ZIPPER_OPERATIONS sets their count, and
// ZIPPER_SEED the seed of the first episode.

#include <cstdlib>
#include <iostream>

#include "model/episode.hpp"
#include "support/ranks.hpp"

namespace zipper::model {
namespace {

constexpr int kOperationsPerEpisode = 40;

int number_from(const char* variable, int otherwise) {
  const char* text = std::getenv(variable);
  return text != nullptr ? std::stoi(text) : otherwise;
}

class ModelTest : public RanksTest {};

TEST_F(ModelTest, EveryKeptVersionHasTheRowsOfItsBatches) {
  const int operations = number_from("ZIPPER_OPERATIONS", cluster.size() == 1 ? 2000 : 400);
  int seed = number_from("ZIPPER_SEED", cluster.size() * 1'000'000);
  Subject subject(cluster, path("episode"));
  Tally tally;
  for (int done = 0; done < operations; done += kOperationsPerEpisode, ++seed) {
    try {
      Episode(subject, seed, tally).play(kOperationsPerEpisode);
    } catch (const Mismatch& mismatch) {
      FAIL() << (cluster.is_root() ? subject.transcript() : "") << "ZIPPER_SEED=" << seed << ": "
             << mismatch.what();
    }
  }
  if (!cluster.is_root()) return;
  for (const auto& [outcome, count] : tally) std::cout << count << '\t' << outcome << '\n';
  EXPECT_GT(tally["version compared"], operations / 2);
}

}  // namespace
}  // namespace zipper::model
