#include "wide/publish/http_client.hpp"

#include <arrow/util/base64.h>

#include <cstdlib>
#include <thread>

#include "base/fail.hpp"
#include "base/system.hpp"
#include "base/text.hpp"

namespace zipper {
namespace {

constexpr long kConnectSeconds = 10;
constexpr long kRequestSeconds = 60;
constexpr int kMostBrokenConnections = 3;
constexpr size_t kMostAnswerBytes = 64 << 20;

size_t keep_answer(char* bytes, size_t, size_t count, void* answer) {
  auto& text = *static_cast<std::string*>(answer);
  return text.append(bytes, count).size() <= kMostAnswerBytes ? count : 0;
}

bool is_busy(long status) { return status == 429 || status == 502 || status == 503 || status == 504; }

}  // namespace

bool Backoff::wait() {
  constexpr int kMostWaits = 7;
  if (waits_ == kMostWaits) return false;
  std::this_thread::sleep_for(std::chrono::milliseconds(100 << waits_++));
  return true;
}

HttpClient::HttpClient(const Destination& destination)
    : server_(destination.server), curl_(curl_easy_init(), curl_easy_cleanup) {
  CURL* const curl = curl_.get();
  ensure(curl != nullptr);
  curl_easy_setopt(curl, CURLOPT_PROXY, "");
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, kConnectSeconds);
  curl_easy_setopt(curl, CURLOPT_TIMEOUT, kRequestSeconds);
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, keep_answer);
  if (const std::string authorities(variable("SSL_CERT_FILE")); !authorities.empty()) {
    curl_easy_setopt(curl, CURLOPT_CAINFO, authorities.c_str());
  }
  use_credentials(destination);
}

void HttpClient::use_credentials(const Destination& destination) {
  const std::string user(variable("ZIPPER_SEARCH_USER")), password(variable("ZIPPER_SEARCH_PASSWORD"));
  const std::string key(trim(variable("ZIPPER_SEARCH_API_KEY")));
  if (key.empty() && user.empty() && password.empty()) return;
  if (!destination.is_private && variable("ZIPPER_SEARCH_PLAIN_HTTP") != "1") {
    fail(Exit::usage,
         "the credentials would go to {} unencrypted; use https, or set ZIPPER_SEARCH_PLAIN_HTTP=1 on a "
         "network "
         "that you trust",
         server_);
  }
  if (printable(key) != key) fail(Exit::usage, "ZIPPER_SEARCH_API_KEY holds a control character");
  const std::string token = key.empty() ? arrow::util::base64_encode(user + ":" + password) : key;
  authorization_ = std::format("Authorization: {} {}", key.empty() ? "Basic" : "ApiKey", token);
  secrets_ = {token};
  if (!password.empty()) secrets_.push_back(password);
}

std::string HttpClient::show(std::string text) const {
  for (const std::string& secret : secrets_) {
    for (size_t at = 0; (at = text.find(secret, at)) != std::string::npos; at += 3)
      text.replace(at, secret.size(), "***");
  }
  constexpr size_t kMostShownBytes = 400;
  return printable(trim(std::string_view(text).substr(0, kMostShownBytes)));
}

void HttpClient::fail_status(long status, const std::string& answer) const {
  if (status == 401 || status == 403) {
    fail(Exit::system,
         "{} refused access (HTTP {}); check ZIPPER_SEARCH_USER and ZIPPER_SEARCH_PASSWORD, or "
         "ZIPPER_SEARCH_API_KEY, and the account's right to write indexes and templates",
         server_, status);
  }
  if (status / 100 == 3) {
    fail(Exit::system,
         "{} redirects elsewhere (HTTP {}), which zipper does not follow; give -o the final address", server_,
         status);
  }
  fail(Exit::system, "{} answered HTTP {}: {}", server_, status, show(answer));
}

std::string HttpClient::send(const char* method, const std::string& path, const char* content_type,
                             std::string_view body) {
  const std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers(
      curl_slist_append(nullptr, "Expect:"), curl_slist_free_all);
  curl_slist_append(headers.get(), std::format("Content-Type: {}", content_type).c_str());
  if (!authorization_.empty()) curl_slist_append(headers.get(), authorization_.c_str());
  std::string answer;
  CURL* const curl = curl_.get();
  curl_easy_setopt(curl, CURLOPT_URL, (server_ + path).c_str());
  curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, method);
  curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers.get());
  curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(body.size()));
  curl_easy_setopt(curl, CURLOPT_POSTFIELDS, body.data());
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &answer);

  Backoff backoff;
  for (int broken = 0;; answer.clear()) {
    const CURLcode code = curl_easy_perform(curl);
    if (code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE) {
      fail(Exit::system,
           "the certificate of {} cannot be verified; set SSL_CERT_FILE to its authority's file", server_);
    }
    if (code != CURLE_OK) {
      if (++broken < kMostBrokenConnections && backoff.wait()) continue;
      fail(Exit::system, "cannot reach {}: {}", server_, curl_easy_strerror(code));
    }
    long status = 0;
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    if (status / 100 == 2) return answer;
    if (!is_busy(status) || !backoff.wait()) fail_status(status, answer);
  }
}

}  // namespace zipper
