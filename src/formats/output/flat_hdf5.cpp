#include "formats/flat_hdf5.hpp"

#include <bit>
#include <set>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "formats/output/writers.hpp"
#include "hdf5/writer.hpp"

namespace zipper {
namespace {

using hdf5::Element;
using Dataset = hdf5::Writer::Dataset;

/// Up to this much is held back, in the hope that the output ends and can be contiguous.
constexpr int64_t kSmallBytes = 16 << 20;

Element element_of(Type type) {
  switch (type.kind) {
    case Kind::boolean:
      return Element::boolean;
    case Kind::int32:
    case Kind::date:
      return Element::int32;
    case Kind::float64:
      return Element::float64;
    case Kind::decimal:
      return type.precision > 18 ? Element::int128 : Element::int64;
    default:
      return type.is_bytes() ? Element::uint8 : Element::int64;
  }
}

void check_names(const Schema& schema) {
  std::set<std::string> paths;
  for (const Field& field : schema) {
    if (field.name.empty() || field.name.find('\0') != std::string::npos ||
        !paths.insert(flat::path_of(field.name)).second) {
      fail(Exit::refused, "h5 output cannot hold a column named {}; rename it", quote(field.name));
    }
  }
}

/// Writes consecutive elements of a dataset, and joins small pieces into fewer calls.
class Run {
 public:
  Run(hdf5::Writer& writer, Dataset dataset, Element element, int64_t first, ByteSink& staged)
      : writer_(writer),
        dataset_(dataset),
        element_bytes_(bytes_of(element)),
        next_(first),
        staged_(staged) {}

  void add(std::string_view bytes) {
    if (bytes.size() < kJoinedBytes / 4) {
      staged_.append(bytes);
      if (staged_.size() >= kJoinedBytes) flush();
    } else {
      flush();
      write(bytes);
    }
  }
  /// Adds `count` elements, which `fill(begin, count, out)` makes a block at a time.
  template <class T, class Fill>
  void add(size_t count, Fill fill) {
    for (size_t begin = 0; begin < count; begin += kJoinedBytes / sizeof(T)) {
      const size_t block = std::min(count - begin, kJoinedBytes / sizeof(T));
      fill(begin, block, reinterpret_cast<T*>(staged_.reserve(block * sizeof(T))));
      staged_.advance(block * sizeof(T));
      if (staged_.size() >= kJoinedBytes) flush();
    }
  }
  void flush() {
    write(staged_.view());
    staged_.truncate(0);
  }

 private:
  static constexpr size_t kJoinedBytes = 512 << 10;

  void write(std::string_view bytes) {
    writer_.write(dataset_, next_, bytes);
    next_ += std::ssize(bytes) / element_bytes_;
  }

  hdf5::Writer& writer_;
  Dataset dataset_;
  int64_t element_bytes_;
  int64_t next_;
  ByteSink& staged_;
};

class FlatFile final : public Output {
 public:
  FlatFile(Cluster& cluster, const std::string& path, const OutputLayout& layout)
      : cluster_(cluster), schema_(layout.schema), writer_(cluster, path), columns_(schema_.size()) {
    writer_.set_attribute(flat::kVersionAttribute, flat::kVersion);
    writer_.set_attribute(flat::kColumnsAttribute, names_of(schema_));
    if (layout.end_column) writer_.set_attribute(flat::kOpenEndAttribute, layout.open_end);
  }

  void append(const Chunk& rows) override {
    if (!rows.empty()) appended_.push_back(rows);
  }

  void end_round() override {
    write_placed();
    count_round();
    if (!is_chunked_ && (counted_.size() <= 1 || counted_bytes_ <= kSmallBytes)) return;
    is_chunked_ = true;
    place();
    // A file system lets one rank at a time write to a file. So half the ranks write now and the others
    // after computing their next round.
    if (cluster_.rank() % 2 == 0) write_placed();
  }

  void commit() override {
    write_placed();
    count_round();
    place();
    write_placed();
    writer_.close();
  }

 private:
  struct Stored {
    Dataset values = 0;  // For strings, the bytes.
    Dataset offsets = 0;
    std::optional<Dataset> valid;
    int64_t text_bytes = 0;
    bool has_nulls = false;
  };

  /// This rank's rows of one round, and where they go.
  struct Round {
    std::vector<Chunk> chunks;
    int64_t first_row;
    std::vector<int64_t> first_bytes;
  };

  void count_round() {
    // Rows, all bytes, then each column's bytes of text and its NULLs.
    std::vector<int64_t> counts(2 + 2 * schema_.size());
    for (const Chunk& chunk : appended_) {
      counts[0] += std::ssize(chunk);
      counts[1] += static_cast<int64_t>(chunk.byte_size());
      for (size_t i = 0; i < schema_.size(); ++i) {
        if (schema_[i].type.is_bytes()) counts[2 + 2 * i] += std::ssize(chunk[i].raw(0, chunk.size()));
        if (!columns_[i].has_nulls) counts[3 + 2 * i] += static_cast<int64_t>(chunk[i].count_nulls());
      }
    }
    const std::vector<Cluster::Share> shares = cluster_.shares(counts);
    if (shares[0].total == 0) return;
    Round round{std::exchange(appended_, {}), rows_ + shares[0].before};
    rows_ += shares[0].total;
    counted_bytes_ += shares[1].total;
    for (size_t i = 0; i < schema_.size(); ++i) {
      round.first_bytes.push_back(columns_[i].text_bytes + shares[2 + 2 * i].before);
      columns_[i].text_bytes += shares[2 + 2 * i].total;
      columns_[i].has_nulls |= shares[3 + 2 * i].total > 0;
    }
    counted_.push_back(std::move(round));
  }

  Dataset create(const std::string& path, Element element, int64_t length) {
    // Every rank takes part in allocating each chunk, so a round has only a few whatever the rank count. The
    // last one then wastes little.
    const auto chunk_bytes =
        std::bit_floor<uint64_t>(std::clamp<int64_t>(length * bytes_of(element) / 4, 16 << 10, 256 << 20));
    return writer_.create_dataset(path, element, length, is_chunked_ ? chunk_bytes / bytes_of(element) : 0);
  }

  void create_column(const Field& field, Stored& column) {
    const std::string path = flat::path_of(field.name);
    const Type type = field.type;
    if (type.is_bytes()) {
      writer_.create_group(path);
      column.offsets = create(path + "/offsets", Element::int64, rows_ + 1);
      column.values = create(path + "/bytes", Element::uint8, column.text_bytes);
    } else {
      column.values = create(path, element_of(type), rows_);
    }
    writer_.set_attribute("type", type_name(type), path);
    if (type.kind == Kind::date) writer_.set_attribute("units", flat::kDateUnits, path);
    if (type.kind == Kind::timestamp) writer_.set_attribute("units", flat::kTimestampUnits, path);
    if (type.kind == Kind::decimal) writer_.set_attribute("scale", type.scale, path);
  }

  /// Makes room in the file for the counted rounds.
  void place() {
    if (placed_rows_ == rows_) return;
    const bool is_first = !placed_rows_;
    std::vector<Dataset> new_masks;
    for (size_t i = 0; i < schema_.size(); ++i) {
      Stored& column = columns_[i];
      const bool is_bytes = schema_[i].type.is_bytes();
      if (is_first) {
        create_column(schema_[i], column);
      } else {
        writer_.grow(column.values, is_bytes ? column.text_bytes : rows_);
        if (is_bytes) writer_.grow(column.offsets, rows_ + 1);
      }
      if (column.valid) {
        writer_.grow(*column.valid, rows_);
      } else if (column.has_nulls) {
        if (!std::exchange(has_valid_group_, true)) writer_.create_group(flat::kValidGroup);
        column.valid = create(flat::kValidGroup + flat::path_of(schema_[i].name), Element::uint8, rows_);
        new_masks.push_back(*column.valid);
      }
    }
    writer_.reserve();
    for (const Dataset mask : new_masks) mark_valid(mask, placed_rows_.value_or(0));
    for (size_t i = 0; is_first && cluster_.is_root() && i < schema_.size(); ++i) {
      if (schema_[i].type.is_bytes())
        writer_.write(columns_[i].offsets, 0, std::string(sizeof(int64_t), '\0'));
    }
    placed_rows_ = rows_;
    placed_ = std::exchange(counted_, {});
  }

  /// Fills this rank's share of the rows that were placed before a column's first NULL.
  void mark_valid(Dataset mask, int64_t rows) {
    const int64_t first = rows * cluster_.rank() / cluster_.size();
    Run run(writer_, mask, Element::uint8, first, staged_);
    run.add<uint8_t>(rows * (cluster_.rank() + 1) / cluster_.size() - first,
                     [](size_t, size_t count, uint8_t* out) { std::fill_n(out, count, 1); });
    run.flush();
  }

  void write_placed() {
    if (placed_.empty()) return;
    for (const Round& round : std::exchange(placed_, {})) {
      for (size_t i = 0; i < schema_.size(); ++i) {
        write_values(round, i);
        if (schema_[i].type.is_bytes()) write_offsets(round, i);
        if (columns_[i].valid) write_mask(round, i);
      }
    }
    writer_.stream_out();
  }

  void write_values(const Round& round, size_t i) {
    const Type type = schema_[i].type;
    const Element element = element_of(type);
    Run run(writer_, columns_[i].values, element, type.is_bytes() ? round.first_bytes[i] : round.first_row,
            staged_);
    for (const Chunk& chunk : round.chunks) {
      if (type.kind == Kind::decimal && element == Element::int64) {
        run.add<int64_t>(chunk.size(), [&](size_t begin, size_t count, int64_t* out) {
          std::copy_n(chunk[i].values<Int128>().begin() + begin, count, out);
        });
      } else {
        run.add(chunk[i].raw(0, chunk.size()));
      }
    }
    run.flush();
  }

  void write_offsets(const Round& round, size_t i) {
    Run run(writer_, columns_[i].offsets, Element::int64, round.first_row + 1, staged_);
    int64_t first_byte = round.first_bytes[i];
    for (const Chunk& chunk : round.chunks) {
      const int32_t* offsets = chunk[i].offsets();
      run.add<int64_t>(chunk.size(),
                       [=, shift = first_byte - offsets[0]](size_t begin, size_t count, int64_t* out) {
                         for (size_t row = 0; row < count; ++row) out[row] = offsets[begin + row + 1] + shift;
                       });
      first_byte += offsets[chunk.size()] - offsets[0];
    }
    run.flush();
  }

  void write_mask(const Round& round, size_t i) {
    Run run(writer_, *columns_[i].valid, Element::uint8, round.first_row, staged_);
    for (const Chunk& chunk : round.chunks) {
      run.add<uint8_t>(chunk.size(), [&](size_t begin, size_t count, uint8_t* out) {
        unpack_validity(chunk[i], begin, count, out);
      });
    }
    run.flush();
  }

  Cluster& cluster_;
  Schema schema_;
  hdf5::Writer writer_;
  std::vector<Stored> columns_;
  ByteSink staged_;

  // Rows go through these in turn.
  std::vector<Chunk> appended_;
  std::vector<Round> counted_;
  std::vector<Round> placed_;

  int64_t rows_ = 0;
  int64_t counted_bytes_ = 0;
  std::optional<int64_t> placed_rows_;
  bool is_chunked_ = false;
  bool has_valid_group_ = false;
};

}  // namespace

OutputPointer write_flat_hdf5(Cluster& cluster, File& file, const OutputPlan& plan) {
  check_names(plan.layout.schema);
  return std::make_unique<FlatFile>(cluster, file.path(), plan.layout);
}

}  // namespace zipper
