package dev.lifeboat.core.interchange.csv;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Units;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.apache.commons.io.input.ReaderInputStream;
import org.jspecify.annotations.Nullable;

/**
 * A file's character encoding. One that a byte-order mark, the bytes of UTF-16 or the user names is turned into UTF-8
 * on the way in. Any other file is UTF-8 or Windows-1252, and each field that is not ASCII shows which.
 */
final class Encoding {
    static final String REMEDY =
            "Give its --encoding, such as utf-8, windows-1252 or shift_jis, or save it again as UTF-8.";

    private static final Charset WINDOWS = Charset.forName("windows-1252");
    private static final Charset UTF_32LE = Charset.forName("UTF-32LE");
    private static final Charset UTF_32BE = Charset.forName("UTF-32BE");
    /** Western words have an accent here and there. A run of them is another script in its own encoding. */
    private static final Pattern FOREIGN_SCRIPT =
            Pattern.compile("[^\\x00-\\x7F\\u00A0\\u2022\\u2026\\u2013\\u2014]{5}|[\\u00C0-\\u00FF]{4}|\\uFFFD");

    private final @Nullable Charset known;
    private final int markLength;
    private final CharsetDecoder utf8 = UTF_8.newDecoder();
    private boolean sawUtf8;
    private boolean sawWindows;

    private Encoding(@Nullable Charset known, int markLength) {
        this.known = known;
        this.markLength = markLength;
    }

    /** @param head the file's first bytes */
    static Encoding of(byte[] head, @Nullable String named) {
        Charset chosen = named == null ? null : charset(named);
        for (Charset charset : List.of(UTF_8, UTF_32LE, UTF_32BE, UTF_16LE, UTF_16BE)) {
            byte[] mark = "\uFEFF".getBytes(charset);
            if (head.length >= mark.length && Arrays.equals(head, 0, mark.length, mark, 0, mark.length)) {
                return new Encoding(charset, mark.length);
            }
        }
        boolean orderUnsaid = chosen == null || chosen.name().equals("UTF-16");
        Charset wide = orderUnsaid ? unmarkedUtf16(head) : null;
        return new Encoding(wide == null ? chosen : wide, 0);
    }

    /** The same for another reading of the file. */
    Encoding fresh() {
        return new Encoding(known, markLength);
    }

    /** Its reads throw {@link CharacterCodingException} where the file is not in its encoding. */
    InputStream open(InputStream file) throws IOException {
        file.skipNBytes(markLength);
        if (known == null || known.equals(UTF_8)) {
            return file;
        }
        return ReaderInputStream.builder()
                .setReader(new InputStreamReader(file, known.newDecoder()))
                .setCharset(UTF_8)
                .get();
    }

    String decode(byte[] field) {
        if (isAscii(field)) {
            return new String(field, ISO_8859_1);
        }
        String text;
        try {
            text = utf8.decode(ByteBuffer.wrap(field)).toString();
            sawUtf8 = true;
        } catch (CharacterCodingException notUtf8) {
            text = new String(field, WINDOWS);
            sawWindows = true;
            if (known != null || FOREIGN_SCRIPT.matcher(text).find()) {
                throw Misfit.ambiguous(known == null ? "is neither UTF-8 nor Windows-1252" : "is not UTF-8", REMEDY);
            }
        }
        if (sawUtf8 && sawWindows) {
            throw Misfit.ambiguous(
                    "is not in the encoding of the text before it: the file has both UTF-8 and something else", REMEDY);
        }
        return text;
    }

    /** For messages and for matching names: it never fails, and proves nothing. */
    static String guess(byte[] field) {
        String text = new String(field, UTF_8);
        return text.indexOf('\uFFFD') < 0 ? text : new String(field, WINDOWS);
    }

    /** As far as the file has been read. */
    String name() {
        return (known != null ? known : sawWindows ? WINDOWS : UTF_8).name();
    }

    private static boolean isAscii(byte[] field) {
        int bits = 0;
        for (byte b : field) {
            bits |= b;
        }
        return bits >= 0;
    }

    private static @Nullable Charset unmarkedUtf16(byte[] head) {
        int[] zeros = new int[2];
        int length = Math.min(head.length, 4 * Units.KIB);
        for (int i = 0; i < length; i++) {
            zeros[i % 2] += head[i] == 0 ? 1 : 0;
        }
        if (Math.max(zeros[0], zeros[1]) <= length / 8 || Math.min(zeros[0], zeros[1]) > length / 32) {
            return null;
        }
        return zeros[1] > zeros[0] ? UTF_16LE : UTF_16BE;
    }

    private static Charset charset(String name) {
        String lower = name.toLowerCase(Locale.ROOT);
        try {
            // As in MySQL, and as in every program that writes such files, Latin-1 means Windows-1252.
            Charset charset = lower.startsWith("utf8") ? UTF_8 : Charset.forName(name);
            return charset.equals(ISO_8859_1) ? WINDOWS : charset;
        } catch (IllegalArgumentException e) {
            throw Failure.usage(
                            "'%s' is not an encoding.".formatted(name),
                            "Use a name such as utf-8, windows-1252, utf-16 or shift_jis.")
                    .because(e);
        }
    }
}
