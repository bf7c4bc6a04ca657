#include "formats/input/text_window.hpp"

#include <arrow/io/compressed.h>
#include <arrow/io/file.h>
#include <arrow/util/compression.h>
#include <fcntl.h>
#include <iconv.h>

#include <cerrno>
#include <cstring>

#include "base/fail.hpp"
#include "base/file.hpp"
#include "base/text.hpp"

namespace zipper {

class ByteStream {
 public:
  virtual ~ByteStream() = default;
  /// Appends `bytes` or so; false once it has reached the end.
  virtual bool read(ByteSink& out, size_t bytes) = 0;
  virtual int64_t file_position() const = 0;
};

namespace {

constexpr size_t kStepBytes = 64 << 10;

class PlainStream : public ByteStream {
 public:
  PlainStream(const std::string& path, int64_t place, int64_t end)
      : file_(path, O_RDONLY), place_(place), end_(end) {}

  bool read(ByteSink& out, size_t bytes) override {
    bytes = std::clamp<int64_t>(end_ - place_, 0, bytes);
    if (file_.read_at(place_, out.reserve(bytes), bytes) < bytes) {
      fail(Exit::refused, "{} became shorter while it was being read", printable(file_.path()));
    }
    out.advance(bytes);
    place_ += bytes;
    return place_ < end_;
  }
  int64_t file_position() const override { return place_; }

 private:
  File file_;
  int64_t place_;
  int64_t end_;
};

class CompressedStream : public ByteStream {
 public:
  CompressedStream(std::string path, TextCompression compression) : path_(std::move(path)) {
    using arrow::Compression;
    constexpr std::array kCodecs = {Compression::UNCOMPRESSED, Compression::GZIP, Compression::ZSTD,
                                    Compression::BZ2};
    codec_ = checked(arrow::util::Codec::Create(kCodecs[static_cast<size_t>(compression)]));
    file_ = checked(arrow::io::ReadableFile::Open(path_));
    stream_ = checked(arrow::io::CompressedInputStream::Make(codec_.get(), file_));
  }

  bool read(ByteSink& out, size_t bytes) override {
    const size_t got = checked(stream_->Read(static_cast<int64_t>(bytes), out.reserve(bytes)));
    out.advance(got);
    return got == bytes;
  }
  int64_t file_position() const override { return file_->Tell().ValueOr(0); }

 private:
  template <class T>
  T checked(arrow::Result<T> result) const {
    if (result.ok()) return result.MoveValueUnsafe();
    fail(Exit::refused, "cannot decompress {}, which may be damaged or cut short: {}", printable(path_),
         printable(result.status().message()));
  }

  std::string path_;
  std::unique_ptr<arrow::util::Codec> codec_;
  std::shared_ptr<arrow::io::ReadableFile> file_;
  std::shared_ptr<arrow::io::CompressedInputStream> stream_;
};

using Converter = std::unique_ptr<std::remove_pointer_t<iconv_t>, int (*)(iconv_t)>;

Converter open_converter(const std::string& encoding) {
  iconv_t opened = iconv_open("UTF-8", encoding.c_str());
  return {reinterpret_cast<intptr_t>(opened) == -1 ? nullptr : opened, iconv_close};
}

class RecodedStream : public ByteStream {
 public:
  RecodedStream(std::unique_ptr<ByteStream> source, const std::string& encoding)
      : source_(std::move(source)), converter_(open_converter(encoding)) {
    ensure(converter_ != nullptr);
  }

  bool read(ByteSink& out, size_t bytes) override {
    const bool more = source_->read(raw_, std::min(bytes, kStepBytes));
    char* from = raw_.data();
    size_t left = raw_.size();
    while (left > 0) {
      const int problem = recode(&from, &left, out);
      if (problem == EINVAL && more) break;  // The rest of the character is yet to come.
      if (problem == EINVAL || problem == EILSEQ) {
        out.append("\xff");
        ++from;
        --left;
      }
    }
    if (!more)
      recode(nullptr, &left, out);  // Some encodings hold a letter back for an accent that may follow.
    std::memmove(raw_.data(), from, left);
    raw_.truncate(left);
    return more;
  }
  int64_t file_position() const override { return source_->file_position(); }

 private:
  /// Returns iconv's `errno`, or zero.
  int recode(char** from, size_t* left, ByteSink& out) {
    const size_t room = *left * 3 + 16;
    char* to = out.reserve(room);
    size_t unused = room;
    const int problem = iconv(converter_.get(), from, left, &to, &unused) == SIZE_MAX ? errno : 0;
    out.advance(room - unused);
    return problem;
  }

  std::unique_ptr<ByteStream> source_;
  Converter converter_;
  ByteSink raw_;
};

}  // namespace

// A slash would bring in iconv's //IGNORE, which drops bytes.
bool is_known_encoding(const std::string& name) {
  return name.find('/') == std::string::npos && open_converter(name) != nullptr;
}

TextWindow::TextWindow(const std::string& path, const TextCoding& coding, int64_t place, int64_t end)
    : place_(coding.is_plain() ? place : 0) {
  if (coding.compression == TextCompression::none) {
    stream_ = std::make_unique<PlainStream>(path, place_, end);
  } else {
    stream_ = std::make_unique<CompressedStream>(path, coding.compression);
  }
  if (!coding.encoding.empty())
    stream_ = std::make_unique<RecodedStream>(std::move(stream_), coding.encoding);
  bytes_.reserve(0);
  while (place_ < place && !(is_last_ && text().empty())) {
    fill(kStepBytes);
    drop(std::min<int64_t>(place - place_, text().size()));
  }
}

TextWindow::~TextWindow() = default;

int64_t TextWindow::file_position() const { return stream_->file_position(); }

void TextWindow::fill(size_t bytes) {
  const std::string_view kept = text();
  if (is_last_ || kept.size() >= bytes) return;
  std::memmove(bytes_.data(), kept.data(), kept.size());
  bytes_.truncate(kept.size());
  dropped_ = 0;
  while (!is_last_ && bytes_.size() < bytes) is_last_ = !stream_->read(bytes_, bytes - bytes_.size());
}

void TextWindow::end_line(char newline) {
  if (is_last_ && !text().empty() && text().back() != newline) bytes_.append_value(newline);
}

void TextWindow::drop(size_t bytes) {
  dropped_ += bytes;
  place_ += static_cast<int64_t>(bytes);
}

}  // namespace zipper
