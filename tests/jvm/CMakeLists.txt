include(${PROJECT_SOURCE_DIR}/cmake/Java.cmake)

landspout_java_jar(jvm_corpus FOLDER corpus FLAGS -parameters)

landspout_java_jar(jvm_cases FOLDER cases)

add_library(jvm_corpus_natives SHARED natives.cpp)
target_link_libraries(jvm_corpus_natives PRIVATE jni_headers Threads::Threads)
set_target_properties(jvm_corpus_natives PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

set(java ${LANDSPOUT_JDK}/bin/java)
set(our_vm -XXaltjvm=$<TARGET_FILE_DIR:jvm>)
set(corpus -ea --enable-native-access=ALL-UNNAMED -Djava.library.path=${CMAKE_CURRENT_BINARY_DIR}
           -cp ${jvm_corpus_JAR}:${LANDSPOUT_API_JAR})

# Passes if `java` with these arguments prints the same, and ends alike, on HotSpot and on our VM with `flag`.
function(add_comparison name flag)
  add_test(NAME jvm.${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/compare.sh ${java} ${our_vm} ${flag} ${ARGN})
  set_tests_properties(jvm.${name} PROPERTIES TIMEOUT 300 ENVIRONMENT "JAVA_TOOL_OPTIONS=-Dfrom.environment='a b'")
endfunction()

add_comparison(corpus -Xmixed ${corpus} Corpus)
add_comparison(corpus_interpreted -Xint ${corpus} Corpus)
add_comparison(corpus_quick -XX:+QuickOnly -XX:CompileThreshold=2 ${corpus}
               Corpus Bytecodes Failures Library Invocation Threads Exits Loops Intrinsics Inlining)
add_comparison(corpus_collecting_often -XX:CollectEvery=64 ${corpus} Corpus Bytecodes Library Invocation Natives)
add_comparison(corpus_compiled -Xcomp ${corpus} Corpus Bytecodes Failures)
add_comparison(corpus_compiled_collecting_often -XX:CollectEvery=64 -Xbatch -XX:CompileThreshold=1024 ${corpus}
               Corpus Library Invocation Threads VirtualThreads Unloading)
add_comparison(corpus_offloading -Dtornado.offloadCalls=true ${corpus} Corpus)
add_comparison(side_exits -XX:CompileThreshold=256 -Xbatch ${corpus} Corpus Exits Loops Intrinsics Inlining)
add_comparison(small_heap -Xmixed -Xmx48m ${corpus} Exhaustion)
foreach(ending return exit halt throw signal)
  add_comparison(ending_by_${ending} -Xmixed ${corpus} Endings ${ending})
endforeach()
add_comparison(missing_main_class -Xmixed ${corpus} NoSuchClass)

# Each of these prints `ok`, with the options that its second line names.
file(GLOB cases CONFIGURE_DEPENDS cases/*.java)
foreach(file ${cases})
  cmake_path(GET file STEM name)
  file(STRINGS ${file} options REGEX "^// options:")
  string(REGEX MATCHALL "-[^ ]+" options "${options}")
  add_test(NAME jvm.${name} COMMAND ${java} ${our_vm} ${options} -cp ${jvm_cases_JAR}:${LANDSPOUT_API_JAR} ${name})
  set_tests_properties(jvm.${name} PROPERTIES TIMEOUT 300 PASS_REGULAR_EXPRESSION "(^|\n)ok\n$")
endforeach()

add_test(NAME jvm.javac COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/compare_javac.sh ${java} ${our_vm}
                                ${CMAKE_CURRENT_SOURCE_DIR}/corpus/Bytecodes.java ${CMAKE_CURRENT_SOURCE_DIR}/corpus/Out.java)

add_test(NAME jvm.offloaded_calls COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/compare_offloaded.sh $<TARGET_FILE:tornado>
                                          ${jvm_corpus_JAR})

# A compiler that has stopped compiling still gives the right output.
add_test(NAME jvm.compiles COMMAND ${java} ${our_vm} -Xbatch -XX:CompileThreshold=1024 -XX:+PrintCompilation ${corpus}
                                   Corpus Loops)
set_tests_properties(jvm.compiles PROPERTIES FAIL_REGULAR_EXPRESSION "refused|SECTION FAILED" PASS_REGULAR_EXPRESSION
  "left Loops.fill at Loops.fill@[0-9]+: wrong guess.*compiled Loops.nestWithLocalsOfEveryType@[0-9]+ in [0-9]+ us: 0x")

function(add_refusal name message)
  add_test(NAME jvm.refuses_${name} COMMAND ${java} ${our_vm} ${ARGN} ${corpus} Endings return)
  set_tests_properties(jvm.refuses_${name} PROPERTIES PASS_REGULAR_EXPRESSION ${message})
endfunction()

add_refusal(agents "does not support Java agents. run with --hotspot" -javaagent:agent.jar)
add_refusal(attaching "tools that attach.*run with --hotspot.*IOException" -Djdk.attach.allowAttachSelf ${corpus} Attacher)
add_refusal(bad_sizes "Invalid size in -Xmx12q" -Xmx12q)
add_refusal(unknown_options "Unrecognized option: -Xnonsense" -Xnonsense)
