#include "base/fail.hpp"
#include "formats/input/source.hpp"

namespace zipper {

[[gnu::weak]] std::unique_ptr<Source> open_parquet(const std::string&) {
  fail(Exit::system, "Parquet is not built in");
}
[[gnu::weak]] std::unique_ptr<Source> open_orc(const std::string&) {
  fail(Exit::system, "ORC is not built in");
}
[[gnu::weak]] std::unique_ptr<Source> open_flat_hdf5(const std::string&) {
  fail(Exit::system, "HDF5 is not built in");
}
[[gnu::weak]] std::unique_ptr<Source> open_batches(std::shared_ptr<arrow::RecordBatchReader>) {
  fail(Exit::system, "record batches are not built in");
}

}  // namespace zipper
