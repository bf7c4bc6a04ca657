#include "wide/publish/bulk.hpp"

#include <nlohmann/json.hpp>
#include <utility>

#include "base/fail.hpp"
#include "base/text.hpp"

namespace zipper {
namespace {

using Json = nlohmann::json;

constexpr size_t kRequestBytes = 4 << 20;

/// Zero where the answer has none.
int status_of(const Json& item) {
  if (!item.is_object() || item.size() != 1 || !item.front().contains("status")) return 0;
  const Json& status = item.front()["status"];
  return status.is_number_integer() ? status.get<int>() : 0;
}

}  // namespace

void BulkSender::add(std::string_view index, std::string_view id, std::string_view document) {
  body_.append(document.empty() ? R"({"delete":{"_index":")" : R"({"index":{"_index":")");
  body_.append(index).append(R"(","_id":")").append(id).append("\"}}\n").append(document);
  ends_.push_back(body_.size());
  if (body_.size() >= kRequestBytes) flush();
}

void BulkSender::send() {
  const std::string text = client_.send("POST", "/_bulk", "application/x-ndjson", body_);
  const Json answer = Json::parse(text, nullptr, /*allow_exceptions=*/false);
  if (!answer.contains("items") || !answer["items"].is_array() || answer["items"].size() != ends_.size()) {
    fail(Exit::system, "the server's answer has no status for each item sent: {}", client_.show(text));
  }
  const std::string sent = std::exchange(body_, {});
  size_t begin = 0, at = 0;
  for (const size_t end : std::exchange(ends_, {})) {
    const std::string_view item = std::string_view(sent).substr(begin, end - begin);
    begin = end;
    const Json& result = answer["items"][at++];
    const int status = status_of(result);
    if (status / 100 == 2 || (status == 404 && item.starts_with(R"({"delete")"))) continue;
    if (status == 429 || status == 503) {
      ends_.push_back(body_.append(item).size());
    } else if (rejected_++ == 0) {
      first_rejection_ = client_.show(result.dump());
    }
  }
}

void BulkSender::flush() {
  for (Backoff backoff; !ends_.empty();) {
    const size_t before = ends_.size();
    send();
    if (ends_.empty()) return;
    if (ends_.size() < before) backoff = {};
    if (!backoff.wait()) {
      fail(Exit::system, "the server stayed too busy (HTTP 429 or 503) for {}",
           count_of(std::ssize(ends_), "item"));
    }
  }
}

}  // namespace zipper
