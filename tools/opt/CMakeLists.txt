# Shared with the tests that read IR files.
add_library(ir_files STATIC run_line.cpp)
target_link_libraries(ir_files PUBLIC ir fmt::fmt)
landspout_publish_headers(ir_files)

# For contributors, so it is not installed.
add_executable(landspout-opt main.cpp experiment.cpp java_tasks.cpp)
target_link_libraries(landspout-opt PRIVATE ir_files backends landspout landspout_launcher)
