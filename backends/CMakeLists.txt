landspout_layer(backends USES ir PRIVATE fmt::fmt Threads::Threads ${CMAKE_DL_LIBS})
