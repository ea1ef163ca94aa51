# The Java API: src/ and the expansion of templates/, compiled into one modular jar.
find_program(LANDSPOUT_PYTHON python3 HINTS /usr/bin REQUIRED DOC "A Python 3 that has Jinja2")

# EjmlUtil is compiled against EJML, which we do not ship.
find_path(LANDSPOUT_EJML ejml-simple.jar PATHS /usr/share/java REQUIRED DOC "The folder of EJML's jars")
set(ejml_options ${CMAKE_CURRENT_BINARY_DIR}/ejml.txt)
file(CONFIGURE OUTPUT ${ejml_options} CONTENT [[
--class-path "${LANDSPOUT_EJML}/ejml-simple.jar:${LANDSPOUT_EJML}/ejml-core.jar" --add-reads tornado.api=ALL-UNNAMED
]])

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.java)
file(GLOB_RECURSE templates CONFIGURE_DEPENDS templates/*.j2)
set(expanded ${CMAKE_CURRENT_BINARY_DIR}/expanded)

add_custom_command(
  OUTPUT ${expanded}/sources.txt
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${expanded}
  COMMAND ${LANDSPOUT_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/expand_templates.py ${expanded}
  DEPENDS expand_templates.py ${templates} ${sources}
  COMMENT "Expanding the API's templates"
  VERBATIM)

# Inline string concatenation spares every program the start-up of invokedynamic's machinery.
landspout_compile_jar(tornado_api ${LANDSPOUT_API_JAR} SOURCES @${expanded}/sources.txt
                      FLAGS ${LANDSPOUT_FOR_JDK_21} @${ejml_options} -Xlint:-path -XDstringConcat=inline
                      DEPENDS ${expanded}/sources.txt)
