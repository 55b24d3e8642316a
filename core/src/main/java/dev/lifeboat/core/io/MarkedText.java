package dev.lifeboat.core.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.Charset;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;
import org.apache.commons.io.input.ReaderInputStream;
import org.jspecify.annotations.Nullable;

/** A file whose byte-order mark, if it has one, has been read. */
public record MarkedText(InputStream content, @Nullable Charset charset) {

    public static MarkedText of(InputStream file) throws IOException {
        BOMInputStream content = BOMInputStream.builder()
                .setInputStream(file)
                .setByteOrderMarks(
                        ByteOrderMark.UTF_8,
                        ByteOrderMark.UTF_16LE,
                        ByteOrderMark.UTF_16BE,
                        ByteOrderMark.UTF_32LE,
                        ByteOrderMark.UTF_32BE)
                .get();
        return new MarkedText(content, content.hasBOM() ? Charset.forName(content.getBOMCharsetName()) : null);
    }

    /**
     * The content in UTF-8 if its mark, or else {@code unmarked}, names another encoding; if not, its bytes as they are.
     * Reads throw {@link CharacterCodingException} where it is not in that encoding.
     */
    public InputStream inUtf8(@Nullable Charset unmarked) throws IOException {
        Charset known = charset == null ? unmarked : charset;
        return known == null || known.equals(UTF_8)
                ? content
                : ReaderInputStream.builder()
                        .setReader(new InputStreamReader(content, known.newDecoder()))
                        .setCharset(UTF_8)
                        .get();
    }
}
