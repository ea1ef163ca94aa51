landspout_gtest(classfile_tests classfile)
target_compile_definitions(classfile_tests PRIVATE JDK_IMAGE="${LANDSPOUT_JDK}/lib/modules")
