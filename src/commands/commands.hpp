#pragma once

// Every rank calls these, inside `Cluster::run`.

#include "cluster/cluster.hpp"
#include "commands/outcome.hpp"
#include "zipper/commands.hpp"

namespace zipper {

Outcome run(Cluster& cluster, const Init& command);
Outcome run(Cluster& cluster, const Merge& command);
Outcome run(Cluster& cluster, const Rewrite& command);
Outcome run(Cluster& cluster, const Import& command);
Outcome run(Cluster& cluster, const Export& command);
Outcome run(Cluster& cluster, const History& command);
Outcome run(Cluster& cluster, const Info& command);
Outcome run(Cluster& cluster, const Log& command);
Outcome run(Cluster& cluster, const Check& command);
Outcome run(Cluster& cluster, const Rollback& command);
Outcome run(Cluster& cluster, const Restore& command);
Outcome run(Cluster& cluster, const Alter& command);
Outcome run(Cluster& cluster, const Erase& command);
Outcome run(Cluster& cluster, const Compact& command);
Outcome run(Cluster& cluster, const Vacuum& command);
Outcome run(Cluster& cluster, const Generate& command);
Outcome run(Cluster& cluster, const Enrich& command);
Outcome run(Cluster& cluster, const Dau& command);
Outcome run(Cluster& cluster, const Orders& command);

}  // namespace zipper
