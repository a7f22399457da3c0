# A user's project, built by check.sh against an installed copy.
cmake_minimum_required(VERSION 3.18)
project(consumer LANGUAGES C)
find_package(samebits 0.1 REQUIRED)
add_executable(with_shared consumer.c)
target_link_libraries(with_shared samebits::samebits)
add_executable(with_static consumer.c)
target_link_libraries(with_static samebits::samebits_static)
