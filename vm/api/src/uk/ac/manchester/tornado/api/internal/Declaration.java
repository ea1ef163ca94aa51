package uk.ac.manchester.tornado.api.internal;

/** What a graph says about the transfers of one object. */
public record Declaration(Kind kind, int mode, String producer, Object object) {
    public enum Kind {
        TO_DEVICE,
        TO_HOST,
        CONSUME
    }
}
