#pragma once

#include <functional>
#include <map>
#include <nlohmann/json.hpp>
#include <string>

#include "store/transaction.hpp"

namespace zipper {

using Facts = nlohmann::ordered_json;

/// What a command has to say: see `Summary`.
struct Outcome {
  std::string message;
  std::string report;
  Facts facts = Facts::object();
};

/// Adds the counts of rows that were left out, by reason, to the message and the facts.
void report_left_out(const std::map<std::string, int64_t>& counts, Outcome& outcome);

/// Collective. Runs `body` as `Transaction::run` does, and adds the resulting version to its outcome.
Outcome change_table(Cluster& cluster, const std::string& table, Transaction::Mode mode, bool dry_run,
                     const std::function<Outcome(Transaction&)>& body);

}  // namespace zipper
