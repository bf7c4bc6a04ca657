#pragma once

#include "wide/publish/destination.hpp"
#include "wide/view/view.hpp"

namespace zipper {

struct Published {
  int64_t indexed = 0;
  int64_t deleted = 0;
};

/// Collective. Makes the destination's indexes hold the view's rows of `version`, with the given columns, by
/// sending what differs from the last time. After any failure, a kill too, the next call sends what is still
/// owed.
Published publish(Cluster& cluster, const Destination& destination, View& view, const Version& version,
                  const std::vector<size_t>& columns);

}  // namespace zipper
