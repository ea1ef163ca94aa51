# LANDSPOUT_DEVICE_ENVIRONMENT gives a test an OpenCL and a Level Zero device on a machine without a GPU: PoCL 7, and
# on top of it tests/levelzero_driver under the validation layer. Without PoCL 7 it leaves the machine's own devices.
find_file(LANDSPOUT_POCL_ICD pocl.icd HINTS ${PROJECT_SOURCE_DIR}/.deps/pocl/etc/OpenCL/vendors NO_DEFAULT_PATH)
set(LANDSPOUT_DEVICE_ENVIRONMENT POCL_CACHE_DIR=${PROJECT_BINARY_DIR}/tests/pocl-cache)
if(LANDSPOUT_POCL_ICD)
  list(APPEND LANDSPOUT_DEVICE_ENVIRONMENT
    OCL_ICD_VENDORS=${LANDSPOUT_POCL_ICD}
    ZE_ENABLE_ALT_DRIVERS=${PROJECT_BINARY_DIR}/tests/levelzero_driver/liblevelzero_driver.so
    ZE_ENABLE_VALIDATION_LAYER=1
    ZE_ENABLE_PARAMETER_VALIDATION=1)
endif()

# Runs a test's OpenCL kernels in Oclgrind, and fails it if they race or leave their arrays.
find_library(LANDSPOUT_OCLGRIND_ICD oclgrind-rt-icd PATH_SUFFIXES oclgrind)
function(landspout_check_races test)
  set_tests_properties(${test} PROPERTIES
    ENVIRONMENT "OCL_ICD_VENDORS=${LANDSPOUT_OCLGRIND_ICD};OCLGRIND_DATA_RACES=1"
    FAIL_REGULAR_EXPRESSION "data race|Invalid (read|write|memory)|divergence|SKIPPED")
endfunction()
