landspout_java_jar(kernel_checks)

set(checks --device=cpu -ea -Dtornado.recover.bailout=false -cp ${kernel_checks_JAR} kernels.Checks)
add_test(NAME frontend_kernels COMMAND tornado ${checks})
add_test(NAME frontend_kernels_hotspot COMMAND tornado --hotspot ${checks})
