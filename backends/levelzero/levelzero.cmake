find_path(LANDSPOUT_LEVEL_ZERO_HEADERS level_zero/ze_api.h REQUIRED DOC "Where the Level Zero headers are")
target_include_directories(backends SYSTEM PRIVATE ${LANDSPOUT_LEVEL_ZERO_HEADERS})
