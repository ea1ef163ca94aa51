find_path(LANDSPOUT_OPENCL_HEADERS CL/cl.h REQUIRED DOC "Where the OpenCL headers are")
target_include_directories(backends SYSTEM PRIVATE ${LANDSPOUT_OPENCL_HEADERS})
