landspout_layer(classfile)
