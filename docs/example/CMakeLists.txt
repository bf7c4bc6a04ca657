cmake_minimum_required(VERSION 3.25)
project(prices LANGUAGES CXX)

find_package(zipper REQUIRED)
add_executable(prices prices.cpp)
target_link_libraries(prices PRIVATE zipper::zipper)
