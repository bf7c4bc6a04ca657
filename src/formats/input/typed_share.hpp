#pragma once

#include <memory>

#include "formats/input/records.hpp"
#include "formats/input/selection.hpp"
#include "formats/input/source.hpp"

namespace zipper {

std::unique_ptr<Source> open_source(InputFormat format, const std::string& path,
                                    const InputSettings& settings);

/// Reads one rank's share of a typed file as the wanted types.
class TypedShare {
 public:
  /// The arguments but `share` must outlive it. The flaws of the rows that `next` returns are added to
  /// `flaws`.
  TypedShare(const Catalog& catalog, const InputSettings& settings, const Selection& selection,
             FileShare share, int64_t chunk_bytes, std::vector<Flaw>& flaws);

  std::optional<InputRows> next();
  /// See `Input::seek`.
  void seek(Origin first, Origin end);
  /// From 0 to 1.
  double progress() const { return progress_; }

 private:
  Column make_column(const Selection::Output& output, const SourceRows& rows);
  Column adjust_zone(const Column& column, bool is_zoned, bool in_utc, const OnBadValue& on_bad) const;

  const InputSettings& settings_;
  const Selection& selection_;
  std::vector<Flaw>& flaws_;
  Origin origin_;
  std::vector<ColumnPlace> places_;
  std::unique_ptr<Source> source_;
  SourceRequest request_;
  double progress_ = 0;
};

}  // namespace zipper
