package dev.lifeboat.core.source.script;

import dev.lifeboat.core.io.MarkedText;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import org.apache.commons.io.input.ProxyInputStream;

/** A script's bytes as a server can read them. PowerShell saves a program's output as UTF-16, which none can. */
final class ScriptText {

    private ScriptText() {}

    static InputStream of(String name, InputStream content) {
        try {
            return new ProxyInputStream(MarkedText.of(content).inUtf8(null)) {
                @Override
                protected void handleIOException(IOException e) throws IOException {
                    if (e instanceof CharacterCodingException) {
                        throw Failure.damaged(
                                        Subject.INPUT,
                                        "%s starts as UTF-16, but is damaged or cut short.".formatted(name),
                                        "Make the dump again with --result-file instead of a redirection.")
                                .because(e);
                    }
                    throw e;
                }
            };
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
