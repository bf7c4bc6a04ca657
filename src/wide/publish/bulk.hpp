#pragma once

#include <string>
#include <vector>

#include "wide/publish/http_client.hpp"

namespace zipper {

/// Sends one rank's documents and deletes through the bulk API, and checks the status of each. Those that the
/// server is too busy for are sent again. It throws as `HttpClient` does.
class BulkSender {
 public:
  /// `client` must outlive the sender.
  explicit BulkSender(HttpClient& client) : client_(client) {}

  /// `document` is a line of JSON, or empty to delete.
  void add(std::string_view index, std::string_view id, std::string_view document);
  void flush();

  /// The items that the server turned down for good, and what it said of the first.
  int64_t rejected() const { return rejected_; }
  const std::string& first_rejection() const { return first_rejection_; }

 private:
  /// Sends the items, and keeps those to try again.
  void send();

  HttpClient& client_;
  std::string body_;
  std::vector<size_t> ends_;  // Of each item in the body.
  int64_t rejected_ = 0;
  std::string first_rejection_;
};

}  // namespace zipper
