#include "formats/input/catalog.hpp"

#include "base/fail.hpp"
#include "base/text.hpp"
#include "cluster/message.hpp"
#include "column/utf8.hpp"
#include "formats/input/listing.hpp"
#include "formats/input/probe.hpp"

namespace zipper {
namespace {

void pack(const std::vector<InputColumn>& columns, Packer& out) {
  out.number(std::ssize(columns));
  for (const InputColumn& column : columns) {
    out.text(column.name)
        .text(column.type ? type_name(*column.type) : "")
        .number(column.zoned)
        .text(column.unreadable);
  }
}

std::vector<InputColumn> unpack_columns(Unpacker& in) {
  std::vector<InputColumn> columns(in.number<size_t>());
  for (InputColumn& column : columns) {
    column.name = in.text();
    if (const std::string type = in.text(); !type.empty()) column.type = parse_type(type);
    column.zoned = in.number<bool>();
    column.unreadable = in.text();
  }
  return columns;
}

std::string pack(const Layout& layout) {
  Packer out;
  out.number(static_cast<int>(layout.format))
      .number(static_cast<int>(layout.coding.compression))
      .text(layout.coding.encoding);
  out.number(layout.dialect.delimiter)
      .number(layout.dialect.newline)
      .number(layout.dialect.quoted)
      .number(layout.dialect.padded);
  out.number(layout.data_begin).text(layout.header).text(layout.title).text(layout.open_end);
  pack(layout.columns, out);
  return std::move(out.bytes);
}

Layout unpack_layout(Unpacker in) {
  return {in.number<InputFormat>(),
          {in.number<TextCompression>(), in.text()},
          {in.number<char>(), in.number<char>(), in.number<bool>(), in.number<bool>()},
          in.number(),
          in.text(),
          in.text(),
          in.text(),
          unpack_columns(in)};
}

/// The type that holds the values of both, where there is an obvious one. Else each value must convert to the
/// first.
Type wider(Type first, Type second) {
  if (first == Kind::int32 && second == Kind::int64) return second;
  if (first == Kind::date && second == Kind::timestamp) return second;
  if (first.kind != Kind::decimal || second.kind != Kind::decimal) return first;
  const int scale = std::max(first.scale, second.scale);
  const int digits = std::max(first.precision - first.scale, second.precision - second.scale) + scale;
  return digits <= kMaxDecimalPrecision ? Type::decimal(digits, scale) : first;
}

int64_t part_of(int64_t total, int part, int parts) {
  return static_cast<int64_t>(Int128{total} * part / parts);
}

}  // namespace

Catalog::Catalog(Cluster& cluster, const InputSettings& settings) : settings_(settings) {
  list(cluster);
  probe_files(cluster);
  collect_columns(cluster);
}

void Catalog::list(Cluster& cluster) {
  for (int rank = 0; settings_.options.batches && rank < cluster.size(); ++rank) {
    files_.push_back({{std::format("the record batches of rank {}", rank), 0, 1}});
  }
  if (!files_.empty()) return;
  const std::string listed = cluster.from_root([&] {
    const std::vector<FileRange>& given = settings_.context.ranges;
    Packer out;
    for (const FileRange& file : given.empty() ? list_files(settings_.options.paths) : given) {
      out.text(file.path).number(file.begin).number(file.end);
    }
    return out.bytes;
  });
  for (Unpacker in{listed}; !in.rest.empty();) files_.push_back({{in.text(), in.number(), in.number()}});
  if (settings_.options.paths.empty() && files_.empty())
    fail(Exit::usage, "no input is given; name a file or directory");
  if (files_.empty()) {
    fail(Exit::refused, "there are no data files in {}; names like _*, .* and *.tmp do not count",
         printable(join(settings_.options.paths)));
  }
}

void Catalog::probe_files(Cluster& cluster) {
  Packer out;
  std::string previous;
  const int64_t end = part_of(std::ssize(files_), cluster.rank() + 1, cluster.size());
  for (int64_t file = part_of(std::ssize(files_), cluster.rank(), cluster.size()); file < end; ++file) {
    try {
      std::string packed = pack(probe({files_[file].path, 0, files_[file].end}, settings_));
      out.text(packed == previous ? "" : packed);
      previous = std::move(packed);
    } catch (const Error& error) {
      if (error.code() != Exit::refused) throw;
      throw InputError(make_origin(file, 0), settings_.respell(error.what()));
    }
  }
  size_t file = 0;
  for (const std::string& message : cluster.all_gather(out.bytes)) {
    for (Unpacker in{message}; !in.rest.empty(); ++file) {
      const std::string packed = in.text();
      files_[file].layout =
          packed.empty() ? files_[file - 1].layout : std::make_shared<Layout>(unpack_layout({packed}));
    }
  }
}

void Catalog::collect_columns(const Cluster& cluster) {
  const InputFile* first = nullptr;
  const Layout* previous = nullptr;
  bool has_title = false;
  is_change_log_ = settings_.format && is_log(*settings_.format);
  for (const InputFile& file : files_) {
    const Layout& layout = *file.layout;
    if (layout.format == InputFormat::empty || std::exchange(previous, &layout) == &layout) continue;
    if (first == nullptr) first = &file;
    is_change_log_ = is_log(first->layout->format);
    if (is_log(layout.format) != is_change_log_) {
      fail(Exit::refused,
           "of {} and {}, only one looks like a change log; give them apart, or name their format with {}",
           printable(first->path), printable(file.path), settings_.respell("--input-format"));
    }
    if (is_json(layout.format) && !std::exchange(has_json_, true)) {
      for (const std::string& path : settings_.context.json_paths) add_column({path});
    }
    for (const InputColumn& column : layout.columns) add_column(column);
    if (!layout.title.empty() && !std::exchange(has_title, true)) {
      cluster.note(std::format("{}: passed over the title {} above the header", printable(file.path),
                               quote(layout.title)));
    }
  }
  for (const InputFile& file : files_) {
    if (file.layout->format == InputFormat::empty) continue;
    for (const PathValue& directory : path_values(file.path)) {
      const std::string name = settings_.column_name(directory.name);
      if (!has_column(name)) add_column({.name = name, .from_path = true});
    }
  }
}

void Catalog::add_column(const InputColumn& column) {
  if (column.name.empty()) return;
  const auto [found, is_new] = by_name_.emplace(fold_name(column.name), columns_.size());
  if (is_new) columns_.push_back(column);
  if (columns_.size() > kMaxColumns) {
    fail(Exit::refused, "{} and the other files have more than the limit of {}", printable(files_[0].path),
         count_of(kMaxColumns, "column"));
  }
  InputColumn& known = columns_[found->second];
  if (known.unreadable.empty()) known.unreadable = column.unreadable;
  if (!column.type) return;
  known.type = known.type ? wider(*known.type, *column.type) : column.type;
  known.zoned = (known.zoned || column.zoned) && known.type == Type(Kind::timestamp);
}

bool Catalog::has_column(std::string_view name) const { return by_name_.contains(fold_name(name)); }

void Catalog::add_columns(Cluster& cluster, const std::vector<InputColumn>& met) {
  std::vector<InputColumn> unknown;
  std::ranges::copy_if(met, std::back_inserter(unknown),
                       [&](const InputColumn& column) { return !has_column(column.name); });
  Packer out;
  pack(unknown, out);
  for (const std::string& message : cluster.all_gather(out.bytes)) {
    Unpacker in{message};
    for (const InputColumn& column : unpack_columns(in)) add_column(column);
  }
}

std::vector<ColumnPlace> Catalog::place_columns(size_t file, const std::vector<size_t>& columns) const {
  const std::string& path = files_[file].path;
  const Layout& layout = *files_[file].layout;
  if (std::exchange(placed_layout_, &layout) != &layout) {
    positions_.clear();
    for (size_t position = 0; position < layout.columns.size(); ++position) {
      const std::string& name = layout.columns[position].name;
      if (!name.empty()) positions_.emplace(by_name_.at(fold_name(name)), position);
    }
  }
  const auto refuse = [&](size_t column, std::string_view problem) {
    throw InputError(make_origin(file, 0), std::format("{}: the column {} {}", printable(path),
                                                       quote(columns_[column].name), problem));
  };
  std::vector<ColumnPlace> places;
  for (const size_t column : columns) {
    ColumnPlace& place = places.emplace_back();
    if (const auto found = positions_.find(column); found != positions_.end()) {
      place.position = found->second;
      const std::string& unreadable = layout.columns[found->second].unreadable;
      if (!unreadable.empty()) refuse(column, unreadable + "; leave it out with --skip");
      continue;
    }
    // A listed member is the record's own, whatever the directories are called.
    if (is_json(layout.format) && !settings_.context.json_paths.empty() && !columns_[column].from_path)
      continue;
    bool is_in_path = false;
    for (const PathValue& directory : path_values(path)) {
      if (!same_name(settings_.column_name(directory.name), columns_[column].name)) continue;
      is_in_path = true;
      place.path_value = directory.value;
    }
    if (place.path_value && !is_utf8(*place.path_value))
      refuse(column, "comes from a directory whose name is not UTF-8");
    const bool may_be_absent = is_json(layout.format) && !columns_[column].from_path;
    if (!is_in_path && !may_be_absent &&
        !has_name(settings_.context.missing_as_null, columns_[column].name)) {
      refuse(
          column,
          "is missing, though other files of the input have it; to read it as NULL, give --missing-as-null");
    }
  }
  return places;
}

std::vector<FileShare> Catalog::shares(const Cluster& cluster) const {
  int64_t total = 0;
  for (const InputFile& file : files_) total += file.end - file.begin;
  const int64_t own_begin = part_of(total, cluster.rank(), cluster.size());
  const int64_t own_end = part_of(total, cluster.rank() + 1, cluster.size());
  std::vector<FileShare> shares;
  int64_t passed = 0;
  for (size_t index = 0; index < files_.size(); ++index) {
    const InputFile& file = files_[index];
    const int64_t size = file.end - file.begin;
    int64_t begin = std::clamp<int64_t>(own_begin - passed, 0, size);
    int64_t end = std::clamp<int64_t>(own_end - passed, 0, size);
    passed += size;
    if (!file.layout->coding.is_plain()) {  // The rank that has its middle reads it all.
      end = begin <= size / 2 && size / 2 < end ? size : 0;
      begin = 0;
    }
    if (begin < end && file.layout->format != InputFormat::empty)
      shares.push_back({index, file.begin + begin, file.begin + end});
  }
  return shares;
}

}  // namespace zipper
