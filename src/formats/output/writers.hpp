#pragma once

// The kinds of `Output`. Each function is collective.

#include <functional>

#include "base/file.hpp"
#include "formats/output/plan.hpp"

namespace zipper {

using OutputPointer = std::unique_ptr<Output>;

/// Fills the empty `file`, which every rank has open and which outlives the result, in the plan's format. Its
/// `commit` makes the content whole: syncing and renaming are the caller's business.
OutputPointer write_file(Cluster& cluster, File& file, const OutputPlan& plan);

// What `write_file` chooses from.
OutputPointer write_text(Cluster& cluster, File& file, const OutputPlan& plan);
OutputPointer write_flat_hdf5(Cluster& cluster, File& file, const OutputPlan& plan);
OutputPointer write_parquet(Cluster& cluster, File& file, const OutputPlan& plan);
OutputPointer write_orc(Cluster& cluster, File& file, const OutputPlan& plan);

/// Text that rank 0 writes to a pipe or device, or with an empty `path` to standard output.
OutputPointer write_stream(Cluster& cluster, const std::string& path, const OutputPlan& plan);
/// Aligned rows on standard output.
OutputPointer write_terminal(Cluster& cluster, const OutputPlan& plan);
/// A directory of part files.
OutputPointer write_parts(Cluster& cluster, const OutputOptions& options, const OutputPlan& plan);

/// The output that `open` gives, behind one that first turns the two date columns into text where the plan
/// asks for that.
OutputPointer with_spelled_dates(OutputPlan plan,
                                 const std::function<OutputPointer(const OutputPlan&)>& open);

}  // namespace zipper
