// The yardstick for start-up time.

#include <mpi.h>

int main() {
  MPI_Init(nullptr, nullptr);
  return MPI_Finalize();
}
