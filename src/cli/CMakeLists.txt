find_package(CLI11 REQUIRED)
find_package(tomlplusplus REQUIRED)

file(GLOB request_sources CONFIGURE_DEPENDS request/*.cpp)
add_library(zipper_request STATIC ${request_sources})
target_link_libraries(zipper_request PUBLIC zipper_base)

# The build tree has the layout of an installation, so the launcher finds the rank program in the same way.
set(helpers libexec/zipper)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${helpers})
file(CREATE_LINK ${MPIEXEC_EXECUTABLE} ${PROJECT_BINARY_DIR}/${helpers}/mpirun SYMBOLIC)

file(GLOB launcher_sources CONFIGURE_DEPENDS launcher/*.cpp)
list(FILTER launcher_sources EXCLUDE REGEX "main\\.cpp$")
add_library(zipper_cli STATIC ${launcher_sources})
target_link_libraries(zipper_cli PUBLIC zipper_request PRIVATE CLI11::CLI11 tomlplusplus::tomlplusplus)
target_compile_definitions(zipper_cli PRIVATE ZIPPER_HELPERS="../${helpers}")

add_executable(zipper launcher/main.cpp)
target_link_libraries(zipper PRIVATE zipper_cli)
set_target_properties(zipper PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

add_custom_command(TARGET zipper POST_BUILD COMMAND zipper completion > ${PROJECT_BINARY_DIR}/completion.bash)

add_executable(zipper-rank rank/main.cpp)
target_link_libraries(zipper-rank PRIVATE zipper_request zipper_commands HDF5::HDF5)
target_compile_definitions(zipper-rank PRIVATE ZIPPER_VERSION="${PROJECT_VERSION}")
set_target_properties(zipper-rank PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${helpers})
add_dependencies(zipper zipper-rank)
