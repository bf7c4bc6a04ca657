#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "column/buffer.hpp"
#include "formats/input/layout.hpp"

namespace zipper {

bool is_known_encoding(const std::string& name);

class ByteStream;

/// A stretch of a file's text, decompressed and in UTF-8, that moves towards the file's end. Bytes that are
/// not of the file's encoding come out as invalid UTF-8.
class TextWindow {
 public:
  /// Starts empty at `place` in the decoded text. A plain file is read no further than `end`.
  TextWindow(const std::string& path, const TextCoding& coding, int64_t place, int64_t end);
  ~TextWindow();

  /// Followed by `kSlackBytes`.
  std::string_view text() const { return bytes_.view().substr(dropped_); }
  int64_t place() const { return place_; }
  /// Whether `text` reaches the end of the file.
  bool is_last() const { return is_last_; }
  /// How far the file itself has been read.
  int64_t file_position() const;

  /// Reads until `text` holds `bytes`, or reaches the end. A damaged file throws `Exit::refused`.
  void fill(size_t bytes);
  /// Gives the file's last line its line end, if `text` reaches there and it has none.
  void end_line(char newline);
  void drop(size_t bytes);

 private:
  std::unique_ptr<ByteStream> stream_;
  ByteSink bytes_;
  size_t dropped_ = 0;
  int64_t place_ = 0;
  bool is_last_ = false;
};

}  // namespace zipper
