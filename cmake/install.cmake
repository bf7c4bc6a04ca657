include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# The programs keep using the libraries and the mpirun that they were built with.
set(helpers libexec/zipper)
set_target_properties(zipper zipper-rank PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS zipper DESTINATION bin)
install(TARGETS zipper-rank DESTINATION ${helpers})
install(FILES ${PROJECT_BINARY_DIR}/${helpers}/mpirun DESTINATION ${helpers})

install(DIRECTORY jobs slurm DESTINATION ${CMAKE_INSTALL_DATADIR}/zipper USE_SOURCE_PERMISSIONS)
install(DIRECTORY docs USE_SOURCE_PERMISSIONS TYPE DOC)
install(FILES README.md README.zh.md CHANGELOG.md TYPE DOC)
install(FILES ${PROJECT_BINARY_DIR}/completion.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
        RENAME zipper)

# The library: `find_package(zipper)`, then link `zipper::zipper`.
get_directory_property(layers DIRECTORY src BUILDSYSTEM_TARGETS)
add_library(zipper_library INTERFACE)
set_target_properties(zipper_library PROPERTIES EXPORT_NAME zipper)
target_link_libraries(zipper_library INTERFACE zipper_commands)
target_compile_features(zipper_library INTERFACE cxx_std_20)
install(TARGETS zipper_library ${layers} EXPORT zipper_targets ARCHIVE DESTINATION lib/zipper
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/zipper TYPE INCLUDE)

set(package lib/cmake/zipper)
write_basic_package_version_file(zipperConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT zipper_targets NAMESPACE zipper:: FILE targets.cmake DESTINATION ${package})
install(FILES cmake/zipperConfig.cmake cmake/dependencies.cmake ${PROJECT_BINARY_DIR}/zipperConfigVersion.cmake
        DESTINATION ${package})
