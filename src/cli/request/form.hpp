#pragma once

// The description of a command's options, which serves the parser, job files, help and completion alike.

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "cli/request/request.hpp"

namespace zipper::cli {

enum class Shape {
  flag,
  value,
  list,   ///< Names with commas between them.
  pairs,  ///< `NAME:VALUE`, repeated; a table in a job file.
  words,  ///< Paths or keys, an argument each.
};

struct Option {
  std::string name;         ///< Without dashes. It is also the key in a job file.
  std::string placeholder;  ///< Such as `FILE`; `a|b` lists the choices.
  std::string help;
  std::string group;
  Shape shape = Shape::value;
  std::function<void(const Names& values)> assign;
  std::string alias;  ///< Another spelling on the command line only, with its dashes.
  char separator = ':';
  bool is_positional = false;
  bool is_required = false;
  /// A job file sets it only in the command's own section, as the shared key means something else here.
  bool needs_section = false;

  Option& positional() { return is_positional = true, *this; }
  Option& required() { return is_required = true, *this; }
  Option& in_section_only() { return needs_section = true, *this; }
  Option& also(std::string spelling) { return alias = std::move(spelling), *this; }
  Option& separated_by(char between) { return separator = between, *this; }

  /// How messages name it: `--date`, or `TABLE`.
  std::string label() const { return is_positional ? placeholder : "--" + name; }
  /// The values in one argument, or in one string of a job file. Throws `Exit::usage` for a malformed pair.
  Names split(const std::string& text) const;
};

/// Ties options to the fields of one command, which must outlive it. The field's type gives the shape.
class Form {
 public:
  /// Starts a heading in the help.
  void group(std::string heading) { group_ = std::move(heading); }

  Option& flag(std::string name, bool& field, std::string help);
  /// For a string, an integer, a double, `Names` or `Pairs`, optional or not.
  template <class Field>
  Option& add(std::string name, std::string placeholder, Field& field, std::string help) {
    const std::string label = "--" + name;
    return push(std::move(name), std::move(placeholder), std::move(help), shape_of(field),
                [&field, label](const Names& values) { read(label, values, field); });
  }
  Option& words(std::string name, std::string placeholder, Names& field, std::string help);
  /// For bytes, written as `512M` or `1.5GiB`.
  Option& size(std::string name, int64_t& bytes, std::string help);

  const std::vector<Option>& options() const { return options_; }
  std::vector<Option>& options() { return options_; }
  const Option* find(std::string_view name) const;

  /// Rows go to standard output while this field is empty or `-`.
  const std::string* rows_path = nullptr;
  /// Roughly the bytes of text that the command will handle, once its fields are set. Unset for a command
  /// that gains nothing from a second rank.
  std::function<int64_t()> work_bytes;

 private:
  Option& push(std::string name, std::string placeholder, std::string help, Shape shape,
               std::function<void(const Names&)> assign);

  static Shape shape_of(const auto&) { return Shape::value; }
  static Shape shape_of(const Names&) { return Shape::list; }
  static Shape shape_of(const std::optional<Names>&) { return Shape::list; }
  static Shape shape_of(const Pairs&) { return Shape::pairs; }

  static void read(const std::string&, const Names& values, std::string& field) { field = values.at(0); }
  static void read(const std::string&, const Names& values, Names& field) { field = values; }
  static void read(const std::string& label, const Names& values, Pairs& field);
  static void read(const std::string& label, const Names& values, int64_t& field);
  static void read(const std::string& label, const Names& values, double& field);
  template <class T>
  static void read(const std::string& label, const Names& values, std::optional<T>& field) {
    read(label, values, field.emplace());
  }

  std::vector<Option> options_;
  std::string group_ = "Options";
};

}  // namespace zipper::cli
