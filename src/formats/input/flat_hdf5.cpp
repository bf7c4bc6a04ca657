#include "formats/flat_hdf5.hpp"

#include "formats/input/limits.hpp"
#include "formats/input/typed_source.hpp"
#include "hdf5/reader.hpp"

namespace zipper {
namespace {

using hdf5::Element;
using Object = hdf5::Reader::Object;

struct Stored {
  std::optional<hdf5::Array> values;  // For strings, the bytes.
  std::optional<hdf5::Array> offsets;
  std::optional<hdf5::Array> valid;
};

bool is_integer(std::optional<Element> element) {
  return element == Element::int32 || element == Element::int64 || element == Element::uint64;
}

/// Whether `units` counts `unit` from 1970, as in "days" or "days since 1970-01-01 00:00:00".
bool counts(std::string_view units, std::string_view unit) {
  if (!units.starts_with(unit)) return false;
  units.remove_prefix(unit.size());
  return units.empty() || units == " since epoch" || units == " since 1970-01-01" ||
         units == " since 1970-01-01 00:00:00" || units == " since 1970-01-01t00:00:00";
}

/// Reads values of the type `From` into a column of the type `To`.
template <class From, class To>
Buffer read_as(const hdf5::Array& array, int64_t first, size_t count, Element element,
               const OnUnfitValue& on_unfit) {
  std::vector<From> stored(count);
  array.read(first, std::ssize(stored), element, stored.data());
  Buffer values = allocate(count * sizeof(To));
  std::ranges::copy(stored, mutable_data<To>(values));
  for (size_t row = 0; sizeof(To) < sizeof(From) && row < count; ++row) {
    if (static_cast<From>(static_cast<To>(stored[row])) == stored[row]) continue;
    on_unfit(row, std::to_string(stored[row]), "is further off than a date can hold");
  }
  return values;
}

Buffer read_values(const hdf5::Array& array, Type type, int64_t first, size_t count,
                   const OnUnfitValue& on_unfit) {
  const Element element = *array.element();
  if (type.kind == Kind::date && element != Element::int32) {
    return read_as<int64_t, int32_t>(array, first, count, Element::int64, on_unfit);
  }
  if (element == Element::uint64) return read_as<uint64_t, Int128>(array, first, count, element, on_unfit);
  if (type.kind == Kind::decimal && element != Element::int128) {
    return read_as<int64_t, Int128>(array, first, count, Element::int64, on_unfit);
  }
  Buffer values = allocate(count * type.width());
  uint8_t* const out = values->mutable_data();
  array.read(first, static_cast<int64_t>(count), type.kind == Kind::timestamp ? Element::int64 : element,
             out);
  if (type.kind == Kind::boolean)
    std::transform(out, out + count, out, [](uint8_t byte) { return byte != 0; });
  return values;
}

class FlatFile final : public Source {
 public:
  explicit FlatFile(const std::string& path) : path_(path), file_(path) {
    const int64_t version = file_.integer_attribute("/", flat::kVersionAttribute).value_or(flat::kVersion);
    if (version > flat::kVersion) {
      refuse(std::format("it has the format version {}, and this zipper reads up to {}; use a newer zipper",
                         version, flat::kVersion));
    }
    const std::optional<Names> names = file_.text_attribute("/", flat::kColumnsAttribute);
    if (!names) {
      refuse(
          "it has no root attribute 'columns', so it is no flat table. If it belongs to a table's directory, "
          "use 'zipper merge' or 'zipper export' on that");
    }
    if (names->size() > kMaxColumns)
      refuse(std::format("it has more than {}", count_of(kMaxColumns, "column")));
    for (const std::string& name : *names) add_column(name);
  }

  const std::vector<InputColumn>& columns() const override { return columns_; }
  int64_t row_count() const override { return rows_.value_or(0); }
  std::string open_end() const override { return text_of("/", flat::kOpenEndAttribute); }

  void start(SourceRequest request) override {
    request_ = std::move(request);
    next_row_ = request_.first_row;
    int64_t row_bytes = 0;
    for (const size_t column : request_.columns) {
      const Stored& stored = stored_[column];
      row_bytes += stored.offsets ? 4 + stored.values->length() / std::max<int64_t>(row_count(), 1)
                                  : static_cast<int64_t>(columns_[column].type->width());
    }
    step_rows_ = request_.chunk_bytes / row_bytes + 1;
  }

  std::optional<SourceRows> next() override {
    int64_t count = std::min(step_rows_, request_.end_row - next_row_);
    if (count <= 0) return std::nullopt;
    const std::vector<std::span<const int64_t>> offsets = read_offsets(count);
    const auto text_bytes = [&] {
      int64_t bytes = 0;
      for (const std::span<const int64_t> at : offsets) bytes += at.empty() ? 0 : at[count] - at[0];
      return bytes;
    };
    while (count > 1 && text_bytes() > 2 * request_.chunk_bytes) count /= 2;
    if (text_bytes() > INT32_MAX) refuse(std::format("row {} holds more than 2 GiB", next_row_ + 1));
    SourceRows rows{.first_row = next_row_};
    for (size_t i = 0; i < offsets.size(); ++i)
      rows.values.columns.push_back(read_column(request_.columns[i], count, offsets[i]));
    next_row_ += count;
    return rows;
  }

 private:
  [[noreturn]] void refuse(const std::string& problem) const {
    fail(Exit::refused, "{}: {}", printable(path_), problem);
  }

  std::string text_of(const std::string& object, const std::string& attribute) const {
    return file_.text_attribute(object, attribute).value_or(Names{""})[0];
  }

  void expect_rows(const std::string& path, int64_t rows) {
    if (rows < 0 || rows_.value_or(rows) != rows) {
      refuse(
          std::format("{} is for {}, but the table has {}", quote(path), count_of(rows, "row"), row_count()));
    }
    rows_ = rows;
  }

  void add_column(const std::string& name) {
    InputColumn& column = columns_.emplace_back(InputColumn{.name = name});
    Stored& stored = stored_.emplace_back();
    const std::string path = flat::path_of(name);
    const Object object = name.empty() ? Object::none : file_.find(path);
    if (object == Object::none)
      refuse(std::format("its attribute 'columns' names {}, which it does not hold", quote(name)));
    if (object == Object::dataset) {
      stored.values = file_.open(path);
      describe_fixed(path, stored.values->element(), column);
    } else if (file_.find(path + "/offsets") == Object::none && file_.find(path + "/bytes") == Object::none) {
      column.unreadable = "is nested";
    } else {
      stored.offsets = file_.open(path + "/offsets");
      stored.values = file_.open(path + "/bytes");
      if (!is_integer(stored.offsets->element()) ||
          (!stored.values->holds_bytes() && stored.values->length() > 0)) {
        refuse(std::format("{} must hold a list of integers as 'offsets', and one of uint8 as 'bytes'",
                           quote(path)));
      }
      column.type = text_of(path, "type") == type_name(Kind::binary) ? Kind::binary : Kind::string;
    }
    if (!column.type) return;
    expect_rows(path, stored.offsets ? stored.offsets->length() - 1 : stored.values->length());
    const std::string mask = flat::kValidGroup + path;
    if (file_.find(mask) == Object::none) return;
    stored.valid = file_.open(mask);
    if (!stored.valid->holds_bytes()) refuse(std::format("{} must hold one byte a row", quote(mask)));
    expect_rows(mask, stored.valid->length());
  }

  void describe_fixed(const std::string& path, std::optional<Element> element, InputColumn& column) const {
    const std::string units = fold_name(text_of(path, "units"));
    const std::optional<int64_t> scale = file_.integer_attribute(path, "scale");
    const bool is_signed = element == Element::int32 || element == Element::int64;
    if (!element) {
      column.unreadable =
          "is not a list of numbers or booleans (strings go in a group of 'offsets' and 'bytes')";
    } else if (is_signed && (counts(units, "days") || counts(units, "microseconds"))) {
      column.type = counts(units, "days") ? Kind::date : Kind::timestamp;
    } else if (units.find(" since ") != std::string::npos) {
      column.unreadable = std::format(
          "has the units {}, and is not integer days or microseconds since 1970-01-01", quote(units));
    } else if (element == Element::boolean || element == Element::float64) {
      column.type = element == Element::boolean ? Kind::boolean : Kind::float64;
    } else if (is_signed && !scale) {
      column.type = element == Element::int32 ? Kind::int32 : Kind::int64;
    } else {
      column.type = decimal_type(path, *element, scale.value_or(0));
    }
  }

  /// The precision is in the attribute `type`; without that, it is enough for any value.
  Type decimal_type(const std::string& path, Element element, int64_t scale) const {
    if (scale < 0 || scale > kMaxDecimalPrecision)
      refuse(std::format("{} has the scale {}", quote(path), scale));
    const std::string name = text_of(path, "type");
    const int most_digits = element == Element::int128   ? kMaxDecimalPrecision
                            : element == Element::uint64 ? 20
                                                         : 19;
    for (int digits = std::max<int>(scale, 1); digits <= kMaxDecimalPrecision; ++digits) {
      if (type_name(Type::decimal(digits, scale)) == name) return Type::decimal(digits, scale);
    }
    return Type::decimal(std::max<int>(most_digits, scale), scale);
  }

  /// For each requested column of strings, the `count + 1` offsets from the next row on.
  std::vector<std::span<const int64_t>> read_offsets(int64_t count) {
    std::vector<std::span<const int64_t>> all;
    offsets_.resize(request_.columns.size());
    for (const size_t column : request_.columns) {
      const Stored& stored = stored_[column];
      std::vector<int64_t>& offsets = offsets_[all.size()];
      if (stored.offsets) {
        offsets.resize(count + 1);
        stored.offsets->read(next_row_, count + 1, Element::int64, offsets.data());
        uint64_t signs = offsets[0];
        for (int64_t row = 0; row < count; ++row) {
          signs |= offsets[row + 1] | (static_cast<uint64_t>(offsets[row + 1]) - offsets[row]);
        }
        if (signs >> 63 != 0 || offsets[count] > stored.values->length()) {
          refuse(
              std::format("the offsets of the column {} do not rise within its bytes; write the file again",
                          quote(columns_[column].name)));
        }
      }
      all.emplace_back(offsets);
    }
    return all;
  }

  Column read_column(size_t column, size_t count, std::span<const int64_t> offsets) const {
    const Stored& stored = stored_[column];
    const Type type = *columns_[column].type;
    std::vector<uint8_t> valid(stored.valid ? count : 0);
    if (stored.valid) stored.valid->read_bytes(next_row_, std::ssize(valid), valid.data());
    for (uint8_t& byte : valid) byte = byte != 0 ? 1 : 0;
    const OnUnfitValue on_unfit = [&](size_t row, const std::string& value, const std::string& problem) {
      if (valid.empty() || valid[row] != 0) refuse_in(request_, next_row_, column)(row, value, problem);
    };
    if (!type.is_bytes()) {
      return adopt(
          {type, count, pack_validity(valid), read_values(*stored.values, type, next_row_, count, on_unfit)},
          on_unfit);
    }
    const int64_t first = offsets[0];
    Buffer bytes = allocate(offsets[count] - first);
    stored.values->read_bytes(first, bytes->size(), bytes->mutable_data());
    Buffer narrow = allocate((count + 1) * sizeof(int32_t));
    std::ranges::transform(offsets.first(count + 1), mutable_data<int32_t>(narrow),
                           [=](int64_t at) { return at - first; });
    return adopt({type, count, pack_validity(valid), std::move(bytes), std::move(narrow)}, on_unfit);
  }

  std::string path_;
  hdf5::Reader file_;
  std::vector<InputColumn> columns_;
  std::vector<Stored> stored_;
  std::optional<int64_t> rows_;

  SourceRequest request_;
  int64_t step_rows_ = 1;
  int64_t next_row_ = 0;
  std::vector<std::vector<int64_t>> offsets_;
};

}  // namespace

std::unique_ptr<Source> open_flat_hdf5(const std::string& path) { return std::make_unique<FlatFile>(path); }

}  // namespace zipper
