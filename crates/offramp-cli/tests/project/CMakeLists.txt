cmake_minimum_required(VERSION 3.18)
project(simulate LANGUAGES CXX CUDA)
find_package(CUDAToolkit 11 REQUIRED)

add_library(forces STATIC forces.cu bodies.cu)
set_target_properties(forces PROPERTIES CUDA_SEPARABLE_COMPILATION ON CUDA_STANDARD 17)
target_compile_definitions(forces PRIVATE GRAVITY=10)
target_compile_options(forces PRIVATE -Wall)

add_library(square SHARED square.cu)

add_executable(simulate main.cpp)
target_link_libraries(simulate forces square CUDA::cudart_static)

add_executable(devices devices.cpp)
target_link_libraries(devices CUDA::cudart)
