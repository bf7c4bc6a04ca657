// Each rank merges its own Arrow rows into one table, and scans its share back.
//   mpirun -n 3 ./prices TABLE

#include <arrow/builder.h>
#include <arrow/record_batch.h>

#include <iostream>
#include <zipper/session.hpp>

namespace {

/// Items from `first_id` on, all at one price.
zipper::InputOptions prices(int64_t first_id, size_t count, int64_t cents) {
  arrow::Int64Builder ids, amounts;
  for (size_t item = 0; item < count; ++item) {
    const bool fits = ids.Append(first_id++).ok() && amounts.Append(cents).ok();
    if (!fits) throw std::bad_alloc();
  }
  const auto schema = arrow::schema({{"id", arrow::int64()}, {"cents", arrow::int64()}});
  const auto rows = arrow::RecordBatch::Make(schema, static_cast<int64_t>(count),
                                             {ids.Finish().ValueOrDie(), amounts.Finish().ValueOrDie()});
  return {.batches = arrow::RecordBatchReader::Make({rows}).ValueOrDie()};
}

void run(const std::string& table, int rank) {
  zipper::Session session(MPI_COMM_WORLD);
  const int64_t first_id = int64_t{rank} * 100;
  session.run(zipper::Init{.table = table,
                           .input = prices(first_id, 100, 250),
                           .settings = {.key = {"id"}},
                           .batch = {.date = "2024-01-01"}});
  session.run(
      zipper::Merge{.table = table, .input = prices(first_id, 10, 199), .batch = {.date = "2024-01-02"}});

  int64_t rows = 0;
  const auto count = [&](const std::shared_ptr<arrow::RecordBatch>& batch) { rows += batch->num_rows(); };
  session.run(zipper::Export{.table = table, .output = {.sink = count}});
  MPI_Allreduce(MPI_IN_PLACE, &rows, 1, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
  if (rank == 0) std::cout << rows << " rows\n";
}

}  // namespace

int main(int argc, char** argv) {
  int threading = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
  int rank = 0, code = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  try {
    run(argc > 1 ? argv[1] : "prices.table", rank);
  } catch (const zipper::Error& error) {
    // Every rank gets the same error.
    if (rank == 0) std::cerr << error.what() << '\n';
    code = static_cast<int>(error.code());
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  MPI_Finalize();
  return code;
}
