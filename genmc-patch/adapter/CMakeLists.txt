# Builds the recorder with cargo, and links it and the adapter into GenMC.
find_program(GENMC_TRACE_CARGO cargo HINTS $ENV{CARGO_HOME}/bin $ENV{HOME}/.cargo/bin REQUIRED)
option(GENMC_TRACE_WERROR "Treat warnings in the genmc-trace adapter as errors" OFF)

# cargo prunes the lock file, so it works on a copy and the source tree stays as it was written.
set(workspace ${CMAKE_CURRENT_BINARY_DIR}/rust)
file(GLOB_RECURSE rust_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/rust rust/*)
# A copy that an older patch left could clash with a module that has since become a folder.
file(GLOB_RECURSE copies RELATIVE ${workspace} ${workspace}/*.rs)
list(FILTER copies EXCLUDE REGEX "^target/")
list(REMOVE_ITEM copies ${rust_files})
foreach(file IN LISTS copies)
  file(REMOVE ${workspace}/${file})
endforeach()
foreach(file IN LISTS rust_files)
  configure_file(rust/${file} ${workspace}/${file} COPYONLY)
  list(APPEND rust_sources ${CMAKE_CURRENT_SOURCE_DIR}/rust/${file})
endforeach()

set(shim_library ${workspace}/target/release/libgenmc_trace_shim.a)
add_custom_command(
  OUTPUT ${shim_library}
  COMMAND ${GENMC_TRACE_CARGO} build --release --package genmc-trace-shim --features bridge
    --target-dir ${workspace}/target
  COMMAND ${CMAKE_COMMAND} -E touch_nocreate ${shim_library}
  DEPENDS ${rust_sources}
  WORKING_DIRECTORY ${workspace}
  COMMENT "Building the genmc-trace recorder"
  USES_TERMINAL VERBATIM)
add_custom_target(genmc_trace_shim DEPENDS ${shim_library})

# The folder with the release's own header, and the target that has GenMC's interpreter.
if(PROJECT_VERSION VERSION_LESS 0.20)
  set(release v0.13)
  set(host genmc_lib)
else()
  set(release v0.20)
  set(host genmc)
endif()

file(GLOB adapter_sources CONFIGURE_DEPENDS *.cpp exploration/*.cpp)
add_library(genmc_trace_adapter OBJECT ${adapter_sources})
add_dependencies(genmc_trace_adapter genmc_trace_shim)
set_source_files_properties(${adapter_sources} PROPERTIES OBJECT_DEPENDS ${shim_library})
# As one translation unit, the code that runs at every step is inlined across its files.
file(GLOB per_step_sources exploration/*.cpp)
set_source_files_properties(${per_step_sources} PROPERTIES UNITY_GROUP per_step)
set_target_properties(genmc_trace_adapter PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
target_compile_features(genmc_trace_adapter PRIVATE cxx_std_23)
target_compile_definitions(genmc_trace_adapter PRIVATE $<TARGET_PROPERTY:${host},COMPILE_DEFINITIONS>)
target_include_directories(genmc_trace_adapter SYSTEM PRIVATE
  $<TARGET_PROPERTY:${host},INCLUDE_DIRECTORIES> ${workspace}/target/cxxbridge ${workspace}/trace/include
  ${workspace}/shim/include)
target_include_directories(genmc_trace_adapter PRIVATE ${release})
target_compile_options(genmc_trace_adapter PRIVATE -Wall -Wextra $<$<BOOL:${GENMC_TRACE_WERROR}>:-Werror>)

target_sources(${host} PRIVATE $<TARGET_OBJECTS:genmc_trace_adapter>)
set_property(TARGET ${host} APPEND PROPERTY LINK_LIBRARIES ${shim_library})
set_property(TARGET ${host} APPEND PROPERTY INTERFACE_LINK_LIBRARIES ${shim_library})
