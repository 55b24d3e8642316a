package dev.lifeboat.core.source.csv;

/** One field of a file, without its quotes. */
@SuppressWarnings("ArrayRecordComponent") // Never compared or changed, and copying every field would be slow.
record Cell(byte[] bytes, boolean quoted) {
    boolean isBlank() {
        for (byte b : bytes) {
            if (b != ' ' && b != '\t') {
                return false;
            }
        }
        return true;
    }
}
