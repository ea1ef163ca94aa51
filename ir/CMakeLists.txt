landspout_layer(ir USES fmt::fmt)
