#include "store/manifest.hpp"

#include <nlohmann/json.hpp>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "column/hash.hpp"

namespace zipper {

using Json = nlohmann::json;

// The library finds these by argument-dependent lookup. The members' names are the stored format.
void to_json(Json& json, const Type& type) { json = type_name(type); }
void from_json(const Json& json, Type& type) { type = parse_type(json.get<std::string>()); }
NLOHMANN_JSON_SERIALIZE_ENUM(BatchKind, {{BatchKind::import, "import"},
                                         {BatchKind::delta, "delta"},
                                         {BatchKind::snapshot, "snapshot"}})
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(StoredColumn, id, type)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(StoredLayout, columns, key)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Batch, tag, id, date, kind, keys, stored_rows, added_columns)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Extent, offset, bytes, checksum)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Bounds, least, most)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Part, day, blocks, memory_bytes, ids, links)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SegmentFile, name, bytes, catalogue)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TableColumn, id, name, type, added)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Settings, effective, sequence, ignore, skip, delete_when, timezone,
                                   open_end)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Ledger::Replacement, file, version)
void to_json(Json& json, const Segment& segment) { json = segment.file; }
void from_json(const Json& json, Segment& segment) { json.get_to(segment.file); }
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Contents, kind, columns, key, settings, state, segments, dead_tags)

namespace {

struct Catalogue {
  StoredLayout layout;
  std::vector<Batch> batches;
  int64_t rows = 0;
  int64_t memory_bytes = 0;
  Extent index;
  std::vector<Part> parts;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Catalogue, layout, batches, rows, memory_bytes, index, parts)

Json manifest_json(const Version& version) {
  const Ledger& ledger = version.ledger;
  return {{"format", kTableFormat},
          {"version", version.number},
          {"unix_seconds", version.unix_seconds},
          {"action", version.action},
          {"contents", version.contents},
          {"next_tag", ledger.next_tag},
          {"next_column", ledger.next_column},
          {"oldest_kept", ledger.oldest_kept},
          {"retain_seconds", ledger.retain_seconds},
          {"erased", ledger.erased ? Json(*ledger.erased) : Json()},
          {"salt", ledger.salt},
          {"replaced", ledger.replaced}};
}

Version version_in(const Json& json) {
  Version version;
  json.at("version").get_to(version.number);
  json.at("unix_seconds").get_to(version.unix_seconds);
  json.at("action").get_to(version.action);
  json.at("contents").get_to(version.contents);
  Ledger& ledger = version.ledger;
  json.at("next_tag").get_to(ledger.next_tag);
  json.at("next_column").get_to(ledger.next_column);
  json.at("oldest_kept").get_to(ledger.oldest_kept);
  json.at("retain_seconds").get_to(ledger.retain_seconds);
  if (!json.at("erased").is_null()) ledger.erased = json.at("erased").get<Segment>();
  json.at("salt").get_to(ledger.salt);
  json.at("replaced").get_to(ledger.replaced);
  return version;
}

Json checksum_of(const Json& json) { return std::format("{:016x}", hash_bytes(json.dump())); }

}  // namespace

std::string encode_manifest(const Version& version) {
  Json json = manifest_json(version);
  json["checksum"] = checksum_of(json);
  return json.dump(1) + "\n";
}

Version decode_manifest(std::string_view text, const std::string& path) {
  Json json = Json::parse(text, nullptr, /*allow_exceptions=*/false);
  if (json.is_object() && json["format"].is_number_integer()) {
    const Json checksum = json["checksum"];
    const int64_t format = json["format"];
    json.erase("checksum");
    // Checking with our own format number tells a newer table from a flipped bit in that number.
    json["format"] = kTableFormat;
    const bool intact = checksum == checksum_of(json);
    if (intact && format == kTableFormat) return version_in(json);
    if (format > kTableFormat) {
      fail(intact ? Exit::damaged : Exit::refused,
           "{} has the format version {}, newer than the {} that this zipper reads; {}", printable(path),
           format, kTableFormat, intact ? "that number is damaged" : "upgrade zipper");
    }
  }
  fail(Exit::damaged, "{} is damaged: its checksum does not match; restore the file from a backup",
       printable(path));
}

std::string encode_catalogue(const Segment& segment) {
  return Json(Catalogue{segment.layout, segment.batches, segment.rows, segment.memory_bytes, segment.index,
                        segment.parts})
      .dump();
}

void decode_catalogue(std::string_view text, Segment& segment) {
  auto [layout, batches, rows, memory_bytes, index, parts] = Json::parse(text).get<Catalogue>();
  segment = {segment.file, std::move(layout), std::move(batches), rows, memory_bytes,
             index,        std::move(parts)};
}

// One line of JSON for the manifest and for each catalogue, then the directory, which may be any bytes.
std::string pack(const Version& version) {
  std::string bytes = manifest_json(version).dump() + "\n";
  for (const Segment& segment : version.contents.segments) bytes += encode_catalogue(segment) + "\n";
  if (version.ledger.erased) bytes += encode_catalogue(*version.ledger.erased) + "\n";
  return bytes + version.directory;
}

Version unpack(std::string_view bytes) {
  const auto next_line = [&] {
    const std::string_view line = bytes.substr(0, bytes.find('\n'));
    bytes.remove_prefix(line.size() + 1);
    return line;
  };
  Version version = version_in(Json::parse(next_line()));
  for (Segment& segment : version.contents.segments) decode_catalogue(next_line(), segment);
  if (version.ledger.erased) decode_catalogue(next_line(), *version.ledger.erased);
  version.directory = bytes;
  return version;
}

}  // namespace zipper
