#include "store/directory.hpp"

#include <fcntl.h>

#include <charconv>
#include <filesystem>
#include <set>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "column/hash.hpp"
#include "store/manifest.hpp"

namespace zipper {
namespace {

[[noreturn]] void fail_missing(const std::string& path, bool table_moved_on) {
  if (table_moved_on) {
    fail(Exit::system, "{} was removed by vacuum or erase while it was being read; run the command again",
         printable(path));
  }
  fail(Exit::damaged, "{} is missing; restore the file from a backup", printable(path));
}

void read_catalogue(const Version& version, Segment& segment) {
  const Buffer text = read_extent(open_segment(version, segment.file), segment.file.catalogue);
  decode_catalogue(std::string_view(*text), segment);
}

std::string pack_with_catalogues(Version version) {
  for (Segment& segment : version.contents.segments) read_catalogue(version, segment);
  if (version.ledger.erased) read_catalogue(version, *version.ledger.erased);
  return pack(version);
}

Version read_newest_manifest(const std::string& table) {
  const int64_t number = newest_version(table);
  return number > 0 ? read_manifest(table, number) : Version{.directory = table};
}

}  // namespace

std::string versions_path(const std::string& table) { return table + "/versions"; }
std::string segments_path(const std::string& table) { return table + "/segments"; }

std::string manifest_path(const std::string& table, int64_t version) {
  return std::format("{}/{:08}.json", versions_path(table), version);
}

std::string unique_name(int64_t version) { return std::format("{:08}-{}", version, random_token()); }

std::optional<int64_t> version_in_name(std::string_view name) {
  int64_t version = 0;
  const auto [end, error] = std::from_chars(name.data(), name.data() + name.size(), version);
  if (error != std::errc() || end - name.data() < 8) return std::nullopt;
  return version;
}

std::vector<std::string> list_directory(const std::string& path) {
  std::vector<std::string> names;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(path, error))
    names.push_back(entry.path().filename());
  if (error && error != std::errc::no_such_file_or_directory && error != std::errc::not_a_directory) {
    fail(Exit::system, "cannot list {}: {}", printable(path), error.message());
  }
  return names;
}

int64_t newest_version(const std::string& table) {
  int64_t newest = 0;
  for (const std::string& name : list_directory(versions_path(table))) {
    const int64_t number = version_in_name(name).value_or(0);
    if (number > newest && manifest_path(table, number).ends_with("/" + name)) newest = number;
  }
  return newest;
}

Version read_manifest(const std::string& table, int64_t number) {
  const std::string path = manifest_path(table, number);
  const std::optional<File> file = File::open_if_present(path, O_RDONLY);
  if (!file) {
    const int64_t newest = newest_version(table);
    fail_missing(path, newest > number && read_manifest(table, newest).ledger.oldest_kept > number);
  }
  Version version = decode_manifest(file->read_all(), path);
  if (version.number != number) fail(Exit::damaged, "{} holds version {}", printable(path), version.number);
  version.directory = table;
  return version;
}

Version read_kept_manifest(const Version& newest, int64_t number) {
  if (number < newest.ledger.oldest_kept || number > newest.number) {
    fail(Exit::refused, "{} has no version {}; it keeps the versions {} to {}, which 'zipper log' lists",
         printable(newest.directory), number, newest.ledger.oldest_kept, newest.number);
  }
  Version version = read_manifest(newest.directory, number);
  version.ledger = newest.ledger;
  for (Segment& segment : version.contents.segments) {
    const auto replacement = newest.ledger.replaced.find(segment.file.name);
    if (replacement != newest.ledger.replaced.end()) segment.file = replacement->second.file;
  }
  return version;
}

File open_segment(const Version& version, const SegmentFile& file) {
  const std::string path = segments_path(version.directory) + "/" + file.name;
  std::optional<File> opened = File::open_if_present(path, O_RDONLY);
  if (!opened) {
    const Ledger now = read_newest_manifest(version.directory).ledger;
    const auto erased_name = [](const Ledger& ledger) {
      return ledger.erased ? ledger.erased->file.name : "";
    };
    fail_missing(path, now.oldest_kept > version.ledger.oldest_kept ||
                           erased_name(now) != erased_name(version.ledger));
  }
  if (opened->size() != file.bytes) {
    fail(Exit::damaged, "{} is damaged: it has {} bytes and not {}; restore the file from a backup",
         printable(path), opened->size(), file.bytes);
  }
  return std::move(*opened);
}

Buffer read_extent(const File& file, const Extent& extent) {
  Buffer bytes = allocate(extent.bytes);
  const size_t got = file.read_at(extent.offset, bytes->mutable_data(), extent.bytes);
  if (std::cmp_not_equal(got, extent.bytes) || hash_bytes(std::string_view(*bytes)) != extent.checksum) {
    fail(Exit::damaged,
         "{} is damaged: the checksum of the {} bytes at {} does not match; restore the file from a backup",
         printable(file.path()), extent.bytes, extent.offset);
  }
  return bytes;
}

void require_table(const Version& version) {
  if (version.number == 0) {
    fail(Exit::refused, "there is no table at {}; create one with 'zipper init' or 'zipper import'",
         printable(version.directory));
  }
}

Version load_newest(Cluster& cluster, const std::string& table) {
  return unpack(cluster.from_root([&] { return pack_with_catalogues(read_newest_manifest(table)); }));
}

Version load_version(Cluster& cluster, const std::string& table, std::optional<int64_t> number) {
  return unpack(cluster.from_root([&] {
    const Version newest = read_newest_manifest(table);
    require_table(newest);
    return pack_with_catalogues(number ? read_kept_manifest(newest, *number) : newest);
  }));
}

Version load_all_segments(Cluster& cluster, const Version& newest) {
  return unpack(cluster.from_root([&] {
    Version all = newest;
    all.contents.segments.clear();
    std::set<std::string> seen;
    for (int64_t number = newest.ledger.oldest_kept; number <= newest.number; ++number) {
      for (Segment& segment : read_kept_manifest(newest, number).contents.segments) {
        if (seen.insert(segment.file.name).second) all.contents.segments.push_back(std::move(segment));
      }
    }
    return pack_with_catalogues(all);
  }));
}

}  // namespace zipper
