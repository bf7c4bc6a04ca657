#pragma once

#include <string>
#include <vector>

#include "formats/output.hpp"

namespace zipper {

/// Lays rows out for a terminal, a page at a time. Values are shown whole, with control characters escaped.
class AlignedTable {
 public:
  AlignedTable(OutputLayout layout, bool color);

  /// The lines of the next page. The header comes first, and again wherever a column has had to widen.
  std::string render(const Chunk& page);

 private:
  struct Cell {
    std::string text;
    size_t width;
    std::string_view style;
  };
  using Line = std::vector<Cell>;

  bool has_timeline() const;
  std::vector<Line> spell(const Chunk& page) const;
  void mark_changes(const Chunk& page, std::vector<Line>& lines) const;
  void print(const Line& line, std::string_view suffix, std::string& out) const;

  OutputLayout layout_;
  bool color_;
  Line header_;
  std::vector<size_t> widths_;
  Chunk row_above_;
};

}  // namespace zipper
