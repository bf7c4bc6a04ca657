find_package(GTest REQUIRED)

# One test program for each folder of src. With RANKS it runs under mpirun at 1, 2, 3 and 5 ranks.
function(zipper_test folder)
  cmake_parse_arguments(ARG "RANKS" "" "" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*_test.cpp)
  add_executable(${folder}_test ${sources})
  target_include_directories(${folder}_test PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(${folder}_test PRIVATE zipper_${folder} GTest::gmock ${ARG_UNPARSED_ARGUMENTS})
  if(NOT ARG_RANKS)
    target_link_libraries(${folder}_test PRIVATE GTest::gtest_main)
    add_test(NAME ${folder} COMMAND ${folder}_test)
    set_tests_properties(${folder} PROPERTIES TIMEOUT 600)
    return()
  endif()
  target_link_libraries(${folder}_test PRIVATE ranks_main)
  foreach(ranks 1 2 3 5)
    add_test(NAME ${folder}_on_${ranks}_ranks
             COMMAND ${MPIEXEC_EXECUTABLE} -n ${ranks} --oversubscribe --bind-to none $<TARGET_FILE:${folder}_test>)
    set_tests_properties(${folder}_on_${ranks}_ranks PROPERTIES TIMEOUT 600 ENVIRONMENT "${one_host}")
  endforeach()
endfunction()

set(one_host OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,sm
             OMPI_MCA_mpi_yield_when_idle=1 UCX_MEM_EVENTS=no)

add_library(ranks_main STATIC support/ranks.cpp)
target_link_libraries(ranks_main PUBLIC zipper_cluster GTest::gtest)

zipper_test(column)

zipper_test(cluster RANKS)

zipper_test(hdf5 RANKS)

zipper_test(history)
zipper_test(store RANKS)
zipper_test(table)

zipper_test(formats RANKS)
target_compile_definitions(formats_test PRIVATE ZIPPER_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

add_library(faults MODULE faults/faults.cpp)
target_link_libraries(faults PRIVATE ${CMAKE_DL_LIBS})
# It is loaded into mpirun too, which has no sanitizer's runtime.
target_compile_options(faults PRIVATE -fno-sanitize=all)
target_link_options(faults PRIVATE -fno-sanitize=all)

zipper_test(cli)

# The tests build this outside the tree. It is named here for the linter.
add_executable(library_example EXCLUDE_FROM_ALL ../docs/example/prices.cpp)
target_link_libraries(library_example PRIVATE zipper_commands)

add_library(zipper_model STATIC model/changes.cpp model/naive_table.cpp model/questions.cpp model/source.cpp
                                model/subject.cpp)
target_include_directories(zipper_model PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(zipper_model PUBLIC zipper_commands PRIVATE nlohmann_json::nlohmann_json)
zipper_test(model RANKS)

# Only Clang can link the fuzzers. They are named here for the linter.
file(GLOB fuzzer_sources CONFIGURE_DEPENDS fuzz/*.cpp)
add_library(fuzzer_objects OBJECT EXCLUDE_FROM_ALL ${fuzzer_sources})
target_link_libraries(fuzzer_objects PRIVATE zipper_commands)
