#include "base/fail.hpp"
#include "formats/output/writers.hpp"

namespace zipper {
OutputPointer write_parquet(Cluster&, File&, const OutputPlan&) { fail(Exit::system, "not built yet"); }
OutputPointer write_orc(Cluster&, File&, const OutputPlan&) { fail(Exit::system, "not built yet"); }
OutputPointer write_terminal(Cluster&, const OutputPlan&) { fail(Exit::system, "not built yet"); }
OutputPointer write_parts(Cluster&, const OutputOptions&, const OutputPlan&) { fail(Exit::system, "not built yet"); }
}  // namespace zipper
