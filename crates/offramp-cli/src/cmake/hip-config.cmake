# offramp's answer to find_package(hip).
get_filename_component(hip_ROOT_DIR "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

set(HIP_PLATFORM amd)
set(HIP_COMPILER clang)
set(HIP_RUNTIME rocclr)
foreach(_hip_prefix hip HIP)
  set(${_hip_prefix}_INCLUDE_DIR "${hip_ROOT_DIR}/include")
  set(${_hip_prefix}_INCLUDE_DIRS "${hip_ROOT_DIR}/include")
  set(${_hip_prefix}_LIB_INSTALL_DIR "${hip_ROOT_DIR}/lib")
  set(${_hip_prefix}_BIN_INSTALL_DIR "${hip_ROOT_DIR}/bin")
  set(${_hip_prefix}_HIPCC_EXECUTABLE "${hip_ROOT_DIR}/bin/hipcc")
  set(${_hip_prefix}_HIPCONFIG_EXECUTABLE "${hip_ROOT_DIR}/bin/hipconfig")
  set(${_hip_prefix}_LIBRARIES hip::host hip::device)
endforeach()

if(TARGET hip::host)
  return()
endif()

add_library(hip::amdhip64 INTERFACE IMPORTED)
set_target_properties(hip::amdhip64 PROPERTIES
  INTERFACE_INCLUDE_DIRECTORIES "${hip_INCLUDE_DIR}"
  INTERFACE_LINK_LIBRARIES "${hip_LIB_INSTALL_DIR}/libamdhip64.so")

add_library(hip::host INTERFACE IMPORTED)
set_target_properties(hip::host PROPERTIES
  INTERFACE_COMPILE_DEFINITIONS __HIP_PLATFORM_AMD__=1
  INTERFACE_LINK_LIBRARIES hip::amdhip64)

# It makes C++ files HIP, so the C++ compiler must be hipcc or amdclang++.
add_library(hip::device INTERFACE IMPORTED)
set(_hip_targets ${GPU_TARGETS})
if(NOT _hip_targets)
  set(_hip_targets ${AMDGPU_TARGETS})
endif()
if(NOT _hip_targets)
  set(_hip_targets native)
endif()
list(JOIN _hip_targets "," _hip_targets)
set_target_properties(hip::device PROPERTIES
  INTERFACE_COMPILE_OPTIONS
    "$<$<COMPILE_LANGUAGE:CXX>:-xhip>;$<$<COMPILE_LANGUAGE:CXX>:--offload-arch=${_hip_targets}>"
  INTERFACE_LINK_LIBRARIES hip::host)
