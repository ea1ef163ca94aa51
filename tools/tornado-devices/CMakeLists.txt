find_package(nlohmann_json REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(tornado-devices ${sources})
target_link_libraries(tornado-devices PRIVATE landspout landspout_launcher nlohmann_json::nlohmann_json)
landspout_publish_headers(tornado-devices)
