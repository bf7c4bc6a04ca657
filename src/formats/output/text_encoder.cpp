#include "formats/output/text_encoder.hpp"

#include "base/text.hpp"
#include "column/builder.hpp"
#include "column/format.hpp"
#include "formats/output/rounds.hpp"

namespace zipper {
namespace {

/// Rows are spelled and joined in blocks that stay in the cache.
constexpr size_t kBlockBytes = 128 << 10;

Column json_punctuation(const Schema& schema) {
  ColumnBuilder builder(Kind::string);
  for (const Field& field : schema) {
    std::string text(field.name.size() * 6 + 3, builder.size() == 0 ? '{' : ',');
    text.resize(put_json_string(text.data() + 1, field.name) - text.data());
    builder.append_text(text + ":");
  }
  builder.append_text("}\n");
  return builder.finish();
}

inline char* put_cell(char* out, Cells cells, size_t row) {
  const size_t begin = cells.offsets[row];
  const size_t bytes = cells.offsets[row + 1] - begin;
  copy_with_slack(out, cells.bytes + begin, bytes);
  return out + bytes;
}

char* join_delimited(char* out, std::span<const Cells> columns, size_t rows, char delimiter) {
  for (size_t row = 0; row < rows; ++row) {
    for (const Cells cells : columns) {
      out = put_cell(out, cells, row);
      *out++ = delimiter;
    }
    out[-1] = '\n';
  }
  return out;
}

char* join_json(char* out, std::span<const Cells> columns, size_t rows, Cells punctuation) {
  for (size_t row = 0; row < rows; ++row) {
    for (size_t column = 0; column < columns.size(); ++column) {
      out = put_cell(put_cell(out, punctuation, column), columns[column], row);
    }
    out = put_cell(out, punctuation, columns.size());
  }
  return out;
}

bool is_blank(const Chunk& rows, size_t row) {
  return std::ranges::all_of(rows.columns, [&](const Column& column) {
    return column.is_null(row) || (column.type().is_bytes() && trim(column.text(row)).empty());
  });
}

bool repeats_header(const Schema& schema, std::span<const Cells> columns, size_t row) {
  for (size_t column = 0; column < columns.size(); ++column) {
    const auto [offsets, bytes] = columns[column];
    if (std::string_view(bytes + offsets[row], bytes + offsets[row + 1]) != schema[column].name) return false;
  }
  return true;
}

void append_quoted(ByteSink& out, std::string_view text) {
  char* const begin = out.reserve(text.size() * 2 + 2);
  out.advance(put_csv_quoted(begin, text) - begin);
}

}  // namespace

TextEncoder::TextEncoder(OutputPlan plan)
    : plan_(std::move(plan)),
      spellers_(plan_.layout.schema.size()),
      punctuation_(json_punctuation(plan_.layout.schema)) {}

void TextEncoder::encode_header(ByteSink& out) const {
  if (plan_.format > OutputFormat::tsv) return;
  // Any of the usual delimiters is quoted, as readers tell the delimiter from the header.
  const std::string special = std::string(",;|\t\"\r\n") + plan_.delimiter;
  for (const Field& field : plan_.layout.schema) {
    if (field.name.find_first_of(special) != std::string::npos || field.name.starts_with("\xef\xbb\xbf")) {
      append_quoted(out, field.name);
    } else {
      out.append(field.name);
    }
    out.append_value(&field == &plan_.layout.schema.back() ? '\n' : plan_.delimiter);
  }
}

void TextEncoder::encode(const Chunk& rows, ByteSink& out) {
  for_each_slice(rows, kBlockBytes + 256 * spellers_.size(),
                 [&](const Chunk& block) { encode_block(block, out); });
}

void TextEncoder::encode_block(const Chunk& rows, ByteSink& out) {
  const bool is_json = plan_.format == OutputFormat::jsonl;
  std::vector<Cells> columns(spellers_.size());
  size_t bytes = rows.size() * (is_json ? punctuation_.byte_size() : columns.size());
  for (size_t column = 0; column < columns.size(); ++column) {
    columns[column] = spellers_[column].spell(plan_, column, rows[column]);
    bytes += columns[column].offsets[rows.size()] - columns[column].offsets[0];
  }
  const auto write_lines = [&](size_t first, size_t count) {
    std::vector<Cells> from = columns;
    for (Cells& cells : from) cells.offsets += first;
    char* const begin = out.reserve(bytes);
    out.advance((is_json ? join_json(begin, from, count, {punctuation_.offsets(), punctuation_.bytes()})
                         : join_delimited(begin, from, count, plan_.delimiter)) -
                begin);
  };
  const bool is_csv = plan_.format <= OutputFormat::tsv;
  const bool may_be_blank = std::ranges::all_of(
      rows.columns, [](const Column& column) { return column.type().is_bytes() || column.may_have_nulls(); });
  size_t done = 0;
  for (size_t row = 0; is_csv && row < rows.size(); ++row) {
    if (!(may_be_blank && is_blank(rows, row)) && !repeats_header(plan_.layout.schema, columns, row))
      continue;
    write_lines(done, row - done);
    encode_quoted_row(rows, row, out);
    done = row + 1;
  }
  write_lines(done, rows.size() - done);
}

/// For a row that readers would take for a blank line or a second header. Where all its values are NULL, the
/// first is spelled `\N`.
void TextEncoder::encode_quoted_row(const Chunk& rows, size_t row, ByteSink& out) const {
  if (std::ranges::all_of(rows.columns, [&](const Column& column) { return column.is_null(row); })) {
    out.append("\\N");
  }
  for (const Column& column : rows.columns) {
    if (!column.is_null(row)) append_quoted(out, to_text(column, row));
    out.append_value(&column == &rows.columns.back() ? '\n' : plan_.delimiter);
  }
}

}  // namespace zipper
