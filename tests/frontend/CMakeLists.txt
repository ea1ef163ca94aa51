landspout_java_jar(kernel_checks)

add_test(NAME frontend_kernels
         COMMAND tornado --device=cpu -ea -Dtornado.recover.bailout=false -cp ${kernel_checks_JAR} kernels.Checks)
