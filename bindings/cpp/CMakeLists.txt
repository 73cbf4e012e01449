cmake_minimum_required(VERSION 3.16)
project(stillwatch_examples CXX)
set(CMAKE_CXX_STANDARD 17)

find_package(Stillwatch 0.1 REQUIRED)

add_executable(resume resume.cpp)
target_link_libraries(resume Stillwatch::shared)

add_executable(resume_static resume.cpp)
target_link_libraries(resume_static Stillwatch::static)
