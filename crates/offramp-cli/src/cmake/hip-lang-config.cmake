# What CMake links into every target that has a source in its HIP language.
set(hip-lang_VERSION @VERSION@)
if(NOT TARGET hip-lang::device)
  get_filename_component(_hip_root "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
  add_library(hip-lang::device INTERFACE IMPORTED)
  set_target_properties(hip-lang::device PROPERTIES
    INTERFACE_COMPILE_DEFINITIONS __HIP_PLATFORM_AMD__=1
    INTERFACE_INCLUDE_DIRECTORIES "${_hip_root}/include"
    INTERFACE_LINK_LIBRARIES "${_hip_root}/lib/libamdhip64.so")
endif()
set(_CMAKE_HIP_DEVICE_RUNTIME_TARGET hip-lang::device)
