# The mathematical functions of libclc, without the other 5 MB. Their tables move from constant to global memory, where
# threads that read different entries do not take turns.
find_file(LANDSPOUT_LIBCLC nvptx64--.bc PATHS /usr/lib /usr/lib64 /usr/share ${LLVM_LIBRARY_DIR}
  ${LLVM_INSTALL_PREFIX}/share PATH_SUFFIXES clc REQUIRED DOC "libclc's bitcode for NVPTX")

set(mangled_names)
foreach(function exp expm1 log log10 log1p sin cos tan asin acos atan sinh cosh tanh cbrt pow atan2 hypot fmod)
  string(LENGTH ${function} length)
  foreach(parameters f d ff dd)
    list(APPEND mangled_names _Z${length}${function}${parameters})
  endforeach()
endforeach()
list(JOIN mangled_names , mangled_names)

set(libclc_subset ${CMAKE_CURRENT_BINARY_DIR}/libclc.bc)
add_custom_command(OUTPUT ${libclc_subset} DEPENDS ${LANDSPOUT_LIBCLC} VERBATIM
  COMMAND ${LLVM_TOOLS_BINARY_DIR}/opt -S -passes=internalize,globaldce -internalize-public-api-list=${mangled_names}
    ${LANDSPOUT_LIBCLC} -o libclc.ll
  COMMAND sed -i "s/addrspace(4)/addrspace(1)/g" libclc.ll
  COMMAND ${LLVM_TOOLS_BINARY_DIR}/llvm-as libclc.ll -o ${libclc_subset})
set_source_files_properties(cuda/math.cpp PROPERTIES OBJECT_DEPENDS ${libclc_subset}
  COMPILE_DEFINITIONS LANDSPOUT_LIBCLC_SUBSET="${libclc_subset}")
