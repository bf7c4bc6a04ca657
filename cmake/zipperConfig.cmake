# Gives the target zipper::zipper. The libraries are static, so their dependencies are found here too: first in
# the environment that `./run install` made, if there is one.
enable_language(C)
set(zipper_saved_prefix_path "${CMAKE_PREFIX_PATH}")
get_filename_component(zipper_environment "${CMAKE_CURRENT_LIST_DIR}/../../../libexec/zipper/env" ABSOLUTE)
list(PREPEND CMAKE_PREFIX_PATH "${zipper_environment}")
include("${CMAKE_CURRENT_LIST_DIR}/dependencies.cmake")
set(CMAKE_PREFIX_PATH "${zipper_saved_prefix_path}")
include("${CMAKE_CURRENT_LIST_DIR}/targets.cmake")
