#pragma once

#include <curl/curl.h>

#include <memory>
#include <string>
#include <vector>

#include "wide/publish/destination.hpp"

namespace zipper {

/// Waits longer after each setback, about 13 seconds in all.
class Backoff {
 public:
  /// False, at once, when it is time to give up.
  bool wait();

 private:
  int waits_ = 0;
};

/// One rank's connection to a destination, with the credentials of the environment. It verifies TLS, follows
/// no redirect and uses no proxy.
class HttpClient {
 public:
  /// Throws `Exit::usage` rather than send credentials in the clear.
  explicit HttpClient(const Destination& destination);

  /// Returns the body of a successful answer. A busy server and a broken connection are tried again a few
  /// times; after that, and for any other answer, it throws `Exit::system`.
  std::string send(const char* method, const std::string& path, const char* content_type,
                   std::string_view body);

  /// The server's words for a message: short, printable and without the credentials.
  std::string show(std::string text) const;

 private:
  void use_credentials(const Destination& destination);
  [[noreturn]] void fail_status(long status, const std::string& answer) const;

  std::string server_;
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> curl_;
  std::string authorization_;
  std::vector<std::string> secrets_;
};

}  // namespace zipper
