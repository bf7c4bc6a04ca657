#include "wide/publish/destination.hpp"

#include <arpa/inet.h>
#include <curl/curl.h>

#include <cmath>
#include <memory>
#include <nlohmann/json.hpp>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "column/format.hpp"

namespace zipper {
namespace {

using Json = nlohmann::json;

std::string part_of(CURLU* url, CURLUPart which) {
  char* text = nullptr;
  curl_url_get(url, which, &text, CURLU_DEFAULT_PORT);
  const std::unique_ptr<char, decltype(&curl_free)> owned(text, curl_free);
  return text != nullptr ? text : "";
}

bool is_loopback(const std::string& host) {
  in_addr address{};
  return host == "localhost" || host == "[::1]" ||
         (::inet_pton(AF_INET, host.c_str(), &address) == 1 && ntohl(address.s_addr) >> 24 == IN_LOOPBACKNET);
}

/// Zipper writes no more digits of a second than a value has, and a pattern reads only its own count.
std::string timestamp_format() {
  std::string format = "uuuu-MM-dd HH:mm:ss";
  for (size_t digits = 1; digits <= 6; ++digits)
    format += "||uuuu-MM-dd HH:mm:ss." + std::string(digits, 'S');
  return format;
}

Json field_of(Type type) {
  constexpr int kMostTermLetters = 8191;  // A term holds under 32 KiB.
  switch (type.kind) {
    case Kind::boolean:
      return {{"type", "boolean"}};
    case Kind::int32:
      return {{"type", "integer"}};
    case Kind::int64:
      return {{"type", "long"}};
    case Kind::float64:
      return {{"type", "double"}};
    case Kind::decimal:
      // A scaled float is stored as a long.
      if (type.precision > 18) return {{"type", "double"}};
      return {{"type", "scaled_float"}, {"scaling_factor", std::pow(10.0, type.scale)}};
    case Kind::date:
      return {{"type", "date"}, {"format", "strict_date"}};
    case Kind::timestamp:
      return {{"type", "date"}, {"format", timestamp_format()}};
    default:
      return {{"type", "keyword"}, {"ignore_above", kMostTermLetters}};
  }
}

}  // namespace

Destination::Destination(const std::string& url) {
  if (url.find_first_of("@?#") != std::string::npos) {
    fail(
        Exit::usage,
        "the URL of -o takes no user, password or query, which others could read; set ZIPPER_SEARCH_USER and "
        "ZIPPER_SEARCH_PASSWORD, or ZIPPER_SEARCH_API_KEY");
  }
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> parsed(curl_url(), curl_url_cleanup);
  const bool is_valid = curl_url_set(parsed.get(), CURLUPART_URL, url.c_str(), 0) == CURLUE_OK;
  std::string path = is_valid ? part_of(parsed.get(), CURLUPART_PATH) : "/";
  if (path.size() > 1 && path.ends_with('/')) path.pop_back();
  prefix = path.substr(path.rfind('/') + 1);
  constexpr size_t kMostPrefixBytes = 200;
  if (prefix.empty() || prefix.size() > kMostPrefixBytes || prefix.find_first_of("_-.") == 0 ||
      prefix.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-.") != std::string::npos) {
    fail(Exit::usage,
         "write the URL of -o as https://HOST:PORT/PREFIX, where PREFIX starts the indexes' names: a "
         "lower-case "
         "letter or a digit, then those and '_', '-' or '.'");
  }
  const std::string scheme = part_of(parsed.get(), CURLUPART_SCHEME);
  const std::string host = fold_name(part_of(parsed.get(), CURLUPART_HOST));
  server = std::format("{}://{}:{}{}", scheme, host, part_of(parsed.get(), CURLUPART_PORT),
                       path.substr(0, path.rfind('/')));
  server = printable(server);
  is_private = scheme == "https" || is_loopback(host);
}

std::string Destination::index_of(Day day) const { return prefix + "-" + date_text(day); }

std::string Destination::template_json(const Schema& schema) const {
  // An index keeps the mapping that it was made with, so a column that a later --dim adds takes the dynamic
  // one.
  const Json strings{{"match_mapping_type", "string"}, {"mapping", field_of(Kind::string)}};
  Json mappings{{"date_detection", false}, {"dynamic_templates", Json::array({{{"strings", strings}}})}};
  for (const Field& field : schema) mappings["properties"][field.name] = field_of(field.type);
  // Templates whose patterns overlap must differ in priority, and the longer prefix is the one that is meant.
  constexpr size_t kLeastPriority = 200;
  return Json{{"index_patterns", Json::array({prefix + "-*"})},
              {"priority", kLeastPriority + prefix.size()},
              {"template", {{"mappings", mappings}}}}
      .dump();
}

}  // namespace zipper
