add_subdirectory(modules)
add_subdirectory(tornado-test)
