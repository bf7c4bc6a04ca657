# One library for each folder. A folder may include only the folders that it links.
function(zipper_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
  add_library(zipper_${name} STATIC ${sources})
  target_include_directories(zipper_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src>
                                                   $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  target_link_libraries(zipper_${name} PUBLIC ${ARGN})
endfunction()

zipper_layer(base PkgConfig::utf8proc)

zipper_layer(column zipper_base Arrow::arrow_shared simdjson::simdjson PkgConfig::xxhash)

zipper_layer(cluster zipper_column MPI::MPI_CXX Boost::mpi Boost::serialization)

zipper_layer(hdf5 zipper_cluster HDF5::HDF5)

zipper_layer(formats zipper_hdf5 Parquet::parquet_shared orc::orc simdjson::simdjson Iconv::Iconv)

zipper_layer(history zipper_column)

zipper_layer(store zipper_hdf5 PkgConfig::zstd nlohmann_json::nlohmann_json)

zipper_layer(table zipper_history zipper_store)

zipper_layer(wide zipper_table zipper_formats CURL::libcurl)

zipper_layer(generate zipper_formats)

zipper_layer(commands zipper_generate zipper_wide)
