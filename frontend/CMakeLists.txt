landspout_layer(frontend USES classfile ir)
