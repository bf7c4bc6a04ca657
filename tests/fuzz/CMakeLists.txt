# libFuzzer programs, built with -DZIPPER_FUZZ=ON and Clang. docs/input.md says how to run them.
foreach(name values delimited json block)
  add_executable(${name}_fuzzer ${name}_fuzzer.cpp)
  target_link_libraries(${name}_fuzzer PRIVATE zipper_formats zipper_store)
  target_link_options(${name}_fuzzer PRIVATE -fsanitize=fuzzer)
endforeach()
