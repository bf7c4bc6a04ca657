#pragma once

// The files of a table directory, and reading its versions. Readers take no lock.

#include <optional>
#include <string>
#include <vector>

#include "base/file.hpp"
#include "cluster/cluster.hpp"
#include "store/version.hpp"

namespace zipper {

std::string versions_path(const std::string& table);
std::string segments_path(const std::string& table);
std::string manifest_path(const std::string& table, int64_t version);

/// A name that no other file has. Every file is named for the version that is to hold it, so that a sweep can
/// tell leftovers from another writer's work.
std::string unique_name(int64_t version);
/// The version that a file is named for.
std::optional<int64_t> version_in_name(std::string_view name);

// Any one rank may call these.

/// The names in a directory; none where it does not exist.
std::vector<std::string> list_directory(const std::string& path);
/// Zero where there is no table.
int64_t newest_version(const std::string& table);
/// Reads a manifest without the segments' catalogues.
Version read_manifest(const std::string& table, int64_t number);
/// Reads a kept version's manifest as `newest` sees it, with the segments that `erase` has rewritten.
Version read_kept_manifest(const Version& newest, int64_t number);
/// Opens a file that `version` names. A missing one is damage, unless a later version may have removed it.
File open_segment(const Version& version, const SegmentFile& file);
/// Throws `Exit::damaged`, naming the file, unless the bytes match their checksum.
Buffer read_extent(const File& file, const Extent& extent);

// These are collective: rank 0 reads, and tells the others.

/// A version numbered zero where there is no table.
Version load_newest(Cluster& cluster, const std::string& table);
/// The newest or the given version. Refuses a missing table, and a version that is not kept.
Version load_version(Cluster& cluster, const std::string& table, std::optional<int64_t> number = {});
/// The newest version, holding every segment that some kept version names.
Version load_all_segments(Cluster& cluster, const Version& newest);

/// Refuses a version numbered zero.
void require_table(const Version& version);

}  // namespace zipper
