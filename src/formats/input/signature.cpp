#include "formats/input/signature.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>

#include "base/fail.hpp"
#include "base/file.hpp"
#include "base/text.hpp"
#include "formats/input/text_window.hpp"

namespace zipper {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kSaveAsCsv =
    "save the sheet as CSV UTF-8, or run: libreoffice --convert-to csv FILE";
constexpr std::string_view kHadoopText = "convert it with: hadoop fs -text FILE > FILE.txt";

struct Unsupported {
  std::string_view magic;
  std::string_view extension;
  std::string_view what;
  std::string_view remedy;
};

constexpr std::array<Unsupported, 11> kUnsupported = {{
    {"\x89LZO", ".lzo", "compressed with LZO", "convert it with: lzop -dc FILE | gzip > FILE.gz"},
    {"", ".lzo_deflate", "compressed with LZO", kHadoopText},
    {"", ".zip", "a zip archive", "unpack it with: unzip FILE"},
    {"PK\3\4", "", "a workbook or a zip archive", kSaveAsCsv},
    {"\xd0\xcf\x11\xe0", "", "a workbook", kSaveAsCsv},
    {"\xfd"
     "7zXZ",
     "", "compressed with xz", "convert it with: xz -dc FILE | gzip > FILE.gz"},
    {"\x04\x22\x4d\x18", "", "compressed with LZ4", "convert it with: lz4 -dc FILE | gzip > FILE.gz"},
    {"", ".snappy", "compressed with Hadoop's Snappy", kHadoopText},
    {"", ".deflate", "compressed with Hadoop's deflate", kHadoopText},
    {"SEQ\6", "", "a Hadoop sequence file", kHadoopText},
    {"Obj\1\2"sv, ".avro", "an Avro file", "convert it with: avro-tools tojson FILE > FILE.jsonl"},
}};

std::string bytes_at(const File& file, int64_t offset, size_t count) {
  std::string bytes(count, '\0');
  bytes.resize(file.read_at(std::max<int64_t>(offset, 0), bytes.data(), count));
  return bytes;
}

// A header may well start with ORCID or PAR1, so text is ruled out by the bytes that follow.
std::optional<InputFormat> typed_format_of(const File& file, const FileRange& range, std::string_view head) {
  if (head.starts_with("\x89HDF\r\n\x1a\n")) return InputFormat::h5;
  if (head.starts_with("PAR1") && (head[4] == '\x15' || bytes_at(file, range.end - 4, 4) == "PAR1"))
    return InputFormat::parquet;
  if (head.starts_with("ORC") && bytes_at(file, range.end - 5, 4) == "\3ORC") return InputFormat::orc;
  if (range.end == 0) return std::nullopt;
  if (range.path.ends_with(".parquet")) return InputFormat::parquet;
  if (range.path.ends_with(".orc")) return InputFormat::orc;
  if (range.path.ends_with(".h5") || range.path.ends_with(".hdf5")) return InputFormat::h5;
  return std::nullopt;
}

TextCompression compression_of(std::string_view head) {
  if (head.starts_with("\x1f\x8b")) return TextCompression::gzip;
  if (head.starts_with("\x28\xb5\x2f\xfd") || head.starts_with("\x50\x2a\x4d\x18"))
    return TextCompression::zstd;
  const bool is_bzip2 =
      head.starts_with("BZh") && (head.substr(4).starts_with("1AY&SY") || head[4] == '\x17');
  return is_bzip2 ? TextCompression::bzip2 : TextCompression::none;
}

std::string encoding_of(std::string_view start, const InputSettings& settings) {
  if (start.starts_with("\xef\xbb\xbf")) return {};
  if (start.starts_with("\xff\xfe\0\0"sv)) return "UTF-32LE";
  if (start.starts_with("\0\0\xfe\xff"sv)) return "UTF-32BE";
  if (start.starts_with("\xff\xfe")) return "UTF-16LE";
  return start.starts_with("\xfe\xff") ? "UTF-16BE" : settings.encoding;
}

}  // namespace

Signature read_signature(const FileRange& range, const InputSettings& settings) {
  constexpr size_t kHeadBytes = 16;
  if (::access(range.path.c_str(), R_OK) != 0) fail_errno("read", range.path, Exit::refused);
  const File file(range.path, O_RDONLY);
  std::string head = bytes_at(file, 0, kHeadBytes);
  head.resize(kHeadBytes, ' ');
  if (settings.format && is_typed(*settings.format) && range.end > 0) return {settings.format};
  if (const auto format = typed_format_of(file, range, head)) return {format};
  for (const Unsupported& kind : kUnsupported) {
    if ((!kind.magic.empty() && head.starts_with(kind.magic)) ||
        (!kind.extension.empty() && range.path.ends_with(kind.extension))) {
      fail(Exit::refused, "{} is {}, which zipper does not read; {}", printable(range.path), kind.what,
           kind.remedy);
    }
  }
  TextCoding coding{compression_of(head)};
  if (!coding.is_plain()) {
    TextWindow window(range.path, coding, 0, range.end);
    window.fill(kHeadBytes);
    head = window.text();
  }
  coding.encoding = encoding_of(head, settings);
  return {.coding = coding};
}

}  // namespace zipper
