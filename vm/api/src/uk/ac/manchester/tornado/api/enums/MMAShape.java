package uk.ac.manchester.tornado.api.enums;

import java.util.Locale;

/** The sizes of a tensor-core product of an M x K and a K x N matrix. */
public enum MMAShape {
    M16N8K16,
    M16N8K32;

    public String getPtxName() {
        return name().toLowerCase(Locale.ROOT);
    }
}
