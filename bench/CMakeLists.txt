find_package(benchmark REQUIRED)

add_executable(zipper_micro micro/steps.cpp)
target_link_libraries(zipper_micro PRIVATE zipper_commands benchmark::benchmark)

add_executable(empty_mpi micro/empty_mpi.cpp)
target_link_libraries(empty_mpi PRIVATE MPI::MPI_CXX)
