package dev.lifeboat.core.interchange.script;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lifeboat.core.job.Failure;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.Optional;
import org.apache.commons.io.input.ReaderInputStream;

/** A script's bytes as a server can read them. PowerShell saves a program's output as UTF-16, which none can. */
final class ScriptText {
    private static final int PROBE_BYTES = 4;

    private ScriptText() {}

    static InputStream of(String name, InputStream content) {
        try {
            InputStream bytes = new BufferedInputStream(content);
            bytes.mark(PROBE_BYTES);
            Optional<Charset> wide = wideEncoding(bytes.readNBytes(PROBE_BYTES));
            bytes.reset();
            if (wide.isEmpty()) {
                return bytes;
            }
            InputStreamReader text = new InputStreamReader(bytes, wide.get().newDecoder()) {
                @Override
                public int read(char[] chars, int start, int length) throws IOException {
                    try {
                        return super.read(chars, start, length);
                    } catch (CharacterCodingException e) {
                        throw Failure.damaged(
                                        "%s starts as UTF-16, but is damaged or cut short.".formatted(name),
                                        "Make the dump again with --result-file instead of a redirection.")
                                .because(e);
                    }
                }
            };
            return ReaderInputStream.builder().setReader(text).setCharset(UTF_8).get();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** By a byte-order mark or, since a script starts with ASCII, by where its zeros are. */
    private static Optional<Charset> wideEncoding(byte[] head) {
        String hex = HexFormat.of().formatHex(head);
        if (hex.matches("fffe.*|(?!00)..00(?!00)..00")) {
            return Optional.of(StandardCharsets.UTF_16LE);
        }
        return hex.matches("feff.*|00(?!00)..00(?!00)..") ? Optional.of(StandardCharsets.UTF_16BE) : Optional.empty();
    }
}
