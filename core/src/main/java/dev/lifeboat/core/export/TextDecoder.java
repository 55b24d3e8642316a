package dev.lifeboat.core.export;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.lifeboat.core.sql.Dialect;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads a column's bytes as Unicode, and remembers whether it ever had to put a replacement character. */
final class TextDecoder {
    /** Where Java's name for a character set is not the server's, or means something else. */
    private static final Map<String, String> JAVA_NAMES = Map.of(
            "ucs2", "UTF-16BE",
            "utf16", "UTF-16BE",
            "utf16le", "UTF-16LE",
            "utf32", "UTF-32BE",
            "euckr", "x-windows-949");

    private final Charset charset;
    private final CharsetDecoder strict;
    private final boolean latin1;
    private boolean lossy;

    TextDecoder(@Nullable String collation) {
        // MariaDB's newer collations may leave out their character set, which is then a Unicode one.
        String name = collation == null || collation.startsWith("uca") ? "utf8mb4" : collation.replaceFirst("_.*", "");
        Charset known = JAVA_NAMES.containsKey(name)
                ? Charset.forName(JAVA_NAMES.get(name))
                : new Dialect(false, true, name).charset();
        // Latin-1 is what stands in for a set that Java lacks, of which only ASCII can be trusted.
        this.charset = known.equals(ISO_8859_1) ? US_ASCII : known;
        this.strict = charset.newDecoder();
        this.latin1 = name.equals("latin1");
    }

    String decode(byte[] bytes) {
        String text = new String(bytes, charset);
        if (text.indexOf('\uFFFD') < 0) {
            return text;
        }
        if (latin1) {
            // The server maps the five bytes that Windows-1252 leaves out to the control characters of their numbers.
            char[] characters = text.toCharArray();
            for (int i = 0; i < characters.length; i++) {
                characters[i] = characters[i] == '\uFFFD' ? (char) (bytes[i] & 0xFF) : characters[i];
            }
            return new String(characters);
        }
        try {
            return strict.decode(ByteBuffer.wrap(bytes)).toString();
        } catch (CharacterCodingException unmapped) {
            lossy = true;
            return text;
        }
    }

    boolean wasLossy() {
        return lossy;
    }
}
