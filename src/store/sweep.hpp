#pragma once

// Deleting what no kept version needs. One rank calls these.

#include "store/version.hpp"

namespace zipper {

/// The oldest version that was superseded less than `retain_seconds` ago, or else `newest`.
int64_t oldest_to_keep(const Version& newest, int64_t retain_seconds, int64_t now_unix_seconds);

/// Deletes temporary manifests, then expired manifests, then the segments that no kept version names, and
/// spares every file named for a version after `committed`. In that order no writer can commit on a deleted
/// base. It looks only at segments named for the versions from `since` on, and so reads only those manifests.
/// Returns the bytes freed.
int64_t sweep(const Version& committed, int64_t since);

/// Deletes segments that were never renamed into place: a dead writer's may be filling the disk. A live
/// writer that loses one fails, and commits nothing.
void remove_unfinished_segments(const std::string& table);

}  // namespace zipper
