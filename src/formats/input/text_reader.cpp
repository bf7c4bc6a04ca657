#include "formats/input/text_reader.hpp"

#include <algorithm>

#include "column/builder.hpp"
#include "formats/input/change_log.hpp"
#include "formats/input/delimited.hpp"
#include "formats/input/record_start.hpp"

namespace zipper {
namespace {

constexpr size_t kPieceBytes = 128 << 10;

Column log_column(const std::vector<LogEvent>& events, int64_t LogEvent::* member) {
  ColumnBuilder out(Kind::int64, events.size());
  for (const LogEvent& event : events)
    event.*member == kNoLogValue ? out.append_null() : out.append(event.*member);
  return out.finish();
}

}  // namespace

TextReader::TextReader(const Catalog& catalog, const InputSettings& settings, const Selection& selection,
                       int64_t chunk_bytes, JsonFindings& findings)
    : catalog_(catalog),
      settings_(settings),
      selection_(selection),
      chunk_bytes_(chunk_bytes),
      piece_bytes_(std::min(chunk_bytes_, kPieceBytes)),
      findings_(findings) {
  for (const Selection::Output& output : selection.outputs)
    columns_.emplace_back(output.type, settings.rules);
}

void TextReader::open(FileShare share) {
  const InputFile& file = catalog_.files()[share.file];
  share_ = share;
  layout_ = file.layout.get();
  places_ = catalog_.place_columns(share.file, selection_.columns);
  if (is_json(layout_->format)) {
    std::unique_ptr<RecordParser>& parser = json_parsers_[layout_->format];
    if (!parser) parser = make_json_parser(layout_->format, settings_, selection_.fields, findings_);
    parser_ = parser.get();
    for (size_t slot = 0; slot < places_.size(); ++slot) {
      if (!places_[slot].path_value) places_[slot].position = slot;
    }
  } else {
    if (std::exchange(delimited_layout_, layout_) != layout_) {
      delimited_parser_ = make_delimited_parser(*layout_, settings_.options.null_text);
    }
    parser_ = delimited_parser_.get();
  }
  for (ColumnPlace& place : places_) {
    if (place.path_value) place.path_value->reserve(place.path_value->size() + kSlackBytes);
  }
  int64_t start = layout_->data_begin;
  if (layout_->coding.is_plain()) {
    start =
        find_record_start({file.path, share.begin, share.end}, layout_->dialect, std::max(start, file.begin));
    if (start >= share.end) return;
  }
  window_.emplace(file.path, layout_->coding, start, file.end);
}

size_t TextReader::parse_piece(int64_t end) {
  // A parser that stops early leaves text behind, which is used up before more is moved and read.
  const size_t left = window_->text().size();
  size_t bytes = left > piece_bytes_ / 8 ? std::min(left, piece_bytes_) : piece_bytes_;
  for (;; bytes = std::min(bytes * 2, kMaxRowBytes + kPieceBytes)) {
    window_->fill(bytes);
    window_->end_line(layout_->dialect.newline);
    const std::string_view text = window_->text().substr(0, bytes);
    if (text.empty()) return 0;
    const TextPiece piece{
        .text = text,
        .origin = make_origin(share_.file, window_->place()),
        .limit = std::min({static_cast<size_t>(end - window_->place()), text.size(), piece_bytes_}),
        .is_last = window_->is_last() && text.size() == window_->text().size()};
    const size_t parsed = parser_->parse(piece, records_);
    if (parsed > 0 || !records_.flaws.empty()) return parsed;
  }
}

void TextReader::read_piece(std::vector<Flaw>& flaws) {
  const size_t first_row = records_.origins.size();
  const int64_t end = layout_->coding.is_plain() ? share_.end : INT64_MAX;
  const size_t parsed = parse_piece(end);
  if (records_.origins.size() > first_row) convert_rows(first_row);
  std::ranges::move(records_.flaws, std::back_inserter(flaws));
  records_.flaws.clear();
  window_->drop(parsed);
  if (window_->place() >= end || (window_->is_last() && window_->text().empty())) {
    window_.reset();
  } else if (first_row == 0 && !is_empty()) {
    // Room for the rest of the chunk, or of the file if that is less.
    const double pieces =
        std::min(static_cast<double>(chunk_bytes_) / static_cast<double>(byte_size()),
                 static_cast<double>(end - window_->place()) / static_cast<double>(parsed + 1));
    for (ColumnParser& column : columns_) column.expect(pieces * 1.1 + 1);
  }
}

void TextReader::convert_rows(size_t first_row) {
  texts_.resize(records_.origins.size() - first_row);
  for (size_t i = 0; i < columns_.size(); ++i) {
    const Selection::Output& output = selection_.outputs[i];
    const ColumnPlace& place = places_[output.slot];
    if (place.position) {
      parser_->texts(*place.position, texts_);
    } else {
      std::ranges::fill(texts_, place.path_value ? std::string_view(*place.path_value) : kNullText);
    }
    const OnBadValue on_bad = [&](Row row, const std::string& problem) {
      records_.flaws.push_back(bad_value(records_.origins[first_row + row],
                                         selection_.fields[output.slot].name, texts_[row], problem));
    };
    for (Row row = 0; output.in_utc && row < texts_.size(); ++row) {
      if (!texts_[row].empty())
        on_bad(row, "is text, but other files hold this column as times in UTC; give the files apart");
    }
    columns_[i].append(texts_, on_bad);
  }
}

int64_t TextReader::passed_bytes() const {
  return std::clamp(window_->file_position(), share_.begin, share_.end) - share_.begin;
}

size_t TextReader::byte_size() const {
  size_t bytes = records_.origins.size() * sizeof(Origin) + records_.events.size() * sizeof(LogEvent);
  for (const ColumnParser& column : columns_) bytes += column.byte_size();
  return bytes;
}

InputRows TextReader::take_chunk() {
  InputRows rows{.origin = Column::of(Kind::int64, records_.origins)};
  for (ColumnParser& column : columns_) rows.values.columns.push_back(column.finish());
  if (catalog_.is_change_log()) {
    rows.event_time = log_column(records_.events, &LogEvent::time_micros);
    rows.position = log_column(records_.events, &LogEvent::position);
    ColumnBuilder operations(Kind::int32, records_.events.size());
    for (const LogEvent& event : records_.events) operations.append(event.operation);
    rows.operation = operations.finish();
  }
  records_.origins.clear();
  records_.events.clear();
  return rows;
}

}  // namespace zipper
