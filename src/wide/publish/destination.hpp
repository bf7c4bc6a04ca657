#pragma once

#include <string>

#include "column/calendar.hpp"
#include "column/type.hpp"

namespace zipper {

/// An Elasticsearch or OpenSearch server, and how the names of zipper's indexes there begin.
struct Destination {
  /// Takes `http(s)://HOST:PORT/PREFIX`. Throws `Exit::usage`, and never shows what may be a password.
  explicit Destination(const std::string& url);

  std::string url() const { return server + "/" + prefix; }
  std::string index_of(Day day) const;
  /// The index template that gives the columns their field types.
  std::string template_json(const Schema& schema) const;

  std::string server;  ///< With no final slash.
  std::string prefix;
  bool is_private = false;  ///< What is sent is encrypted, or stays on this host.
};

}  // namespace zipper
