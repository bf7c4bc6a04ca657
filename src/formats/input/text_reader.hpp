#pragma once

#include <map>
#include <memory>
#include <optional>

#include "formats/input/json_lines.hpp"
#include "formats/input/selection.hpp"
#include "formats/input/text_window.hpp"

namespace zipper {

/// Reads one rank's shares of text files, one after another, into chunks that may span several. It works in
/// pieces that stay in the cache from reading to converting.
class TextReader {
 public:
  /// The arguments must outlive it.
  TextReader(const Catalog& catalog, const InputSettings& settings, const Selection& selection,
             int64_t chunk_bytes, JsonFindings& findings);

  void open(FileShare share);
  bool is_open() const { return window_.has_value(); }
  /// Adds a piece of the open share to the chunk, and closes the share at its end. After a fatal flaw it must
  /// not be called again.
  void read_piece(std::vector<Flaw>& flaws);
  /// Bytes of the open share that are passed.
  int64_t passed_bytes() const;

  bool is_empty() const { return records_.origins.empty(); }
  bool is_full() const { return byte_size() >= chunk_bytes_; }
  InputRows take_chunk();

 private:
  size_t byte_size() const;
  /// Parses records that start before `end`, and returns their bytes.
  size_t parse_piece(int64_t end);
  void convert_rows(size_t first_row);

  const Catalog& catalog_;
  const InputSettings& settings_;
  const Selection& selection_;
  const size_t chunk_bytes_;
  const size_t piece_bytes_;
  JsonFindings& findings_;
  std::map<InputFormat, std::unique_ptr<RecordParser>> json_parsers_;
  const Layout* delimited_layout_ = nullptr;
  std::unique_ptr<RecordParser> delimited_parser_;

  // The open share.
  FileShare share_{};
  const Layout* layout_ = nullptr;
  std::optional<TextWindow> window_;
  RecordParser* parser_ = nullptr;
  std::vector<ColumnPlace> places_;

  // The chunk so far.
  Records records_;
  std::vector<ColumnParser> columns_;
  std::vector<std::string_view> texts_;
};

}  // namespace zipper
