package dev.lifeboat.core.source.csv;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.ibm.icu.text.CharsetDetector;
import com.ibm.icu.text.CharsetMatch;
import dev.lifeboat.core.io.MarkedText;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.job.Units;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A file's character encoding. One that a byte-order mark or the user names, or that ICU finds to be UTF-16, is turned
 * into UTF-8 on the way in. Any other file is UTF-8 or Windows-1252, and each field that is not ASCII shows which. A file
 * that ICU takes for something else needs its encoding named, since related encodings differ in only a few letters.
 */
final class Encoding {
    static final String REMEDY = "Give its %s, such as utf-8, windows-1252 or shift_jis, or save it again as UTF-8."
            .formatted(Option.ENCODING);

    private static final Charset WINDOWS = Charset.forName("windows-1252");
    private static final Set<String> WESTERN = Set.of("ISO-8859-1", "windows-1252");
    private static final int CONFIDENT = 50;
    private static final int SAMPLE_BYTES = 8 * Units.KIB;
    /** Text that cannot be Western, which matters in a file that is too short for the detector. */
    private static final Pattern FOREIGN_SCRIPT =
            Pattern.compile("[^\\x00-\\x7F\\u00A0\\u2022\\u2026\\u2013\\u2014]{5}|[\\u00C0-\\u00FF]{4}|\\uFFFD");

    private final @Nullable Charset known;
    private final ByteArrayOutputStream notUtf8 = new ByteArrayOutputStream();
    private final CharsetDecoder utf8 = UTF_8.newDecoder();
    private boolean sawUtf8;
    private boolean sawWindows;

    private Encoding(@Nullable Charset known) {
        this.known = known;
    }

    static Encoding of(InputStream file, @Nullable String named) throws IOException {
        Charset chosen = named == null ? null : charset(named);
        MarkedText text = MarkedText.of(file);
        if (text.charset() != null || (chosen != null && !chosen.equals(UTF_16))) {
            return new Encoding(text.charset() == null ? chosen : text.charset());
        }
        return new Encoding(detect(text.content().readNBytes(SAMPLE_BYTES))
                .filter(name -> name.startsWith("UTF-16"))
                .map(Charset::forName)
                .orElse(chosen));
    }

    /** The same for another reading of the file. */
    Encoding fresh() {
        return new Encoding(known);
    }

    /** Its reads throw {@link CharacterCodingException} where the file is not in its encoding. */
    InputStream open(InputStream file) throws IOException {
        return MarkedText.of(file).inUtf8(known);
    }

    /** Call it when every field has been decoded, since the first accent may come late. */
    void requireNoOther(String file) {
        detect(notUtf8.toByteArray()).filter(name -> !WESTERN.contains(name)).ifPresent(name -> {
            throw Failure.usage(
                    "%s is neither UTF-8 nor Windows-1252. It looks like %s.".formatted(file, name), REMEDY);
        });
    }

    String decode(byte[] field) {
        if (isAscii(field)) {
            return new String(field, ISO_8859_1);
        }
        String text;
        try {
            text = utf8.decode(ByteBuffer.wrap(field)).toString();
            sawUtf8 = true;
        } catch (CharacterCodingException e) {
            if (notUtf8.size() < SAMPLE_BYTES) {
                notUtf8.write(field, 0, Math.min(field.length, SAMPLE_BYTES));
                notUtf8.write(' ');
            }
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

    private static Optional<String> detect(byte[] sample) {
        return Optional.ofNullable(
                        sample.length == 0
                                ? null
                                : new CharsetDetector().setText(sample).detect())
                .filter(match -> match.getConfidence() >= CONFIDENT)
                .map(CharsetMatch::getName);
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
