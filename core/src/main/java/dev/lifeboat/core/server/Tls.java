package dev.lifeboat.core.server;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Option;
import java.nio.file.Path;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** How a connection is encrypted. The files are PEM, as the {@code mysql} client takes them. */
public record Tls(
        Mode mode,
        @Nullable Path ca,
        @Nullable Path certificate,
        @Nullable Path key) {
    public static final Tls PREFERRED = new Tls(Mode.PREFERRED, null, null, null);
    public static final Tls DISABLED = new Tls(Mode.DISABLED, null, null, null);

    /** The values of {@code --ssl-mode}, weakest first. */
    public enum Mode {
        DISABLED,
        PREFERRED,
        REQUIRED,
        VERIFY_CA,
        VERIFY_IDENTITY;

        public static Mode parse(String text) {
            try {
                return valueOf(text.strip().toUpperCase(Locale.ROOT).replace('-', '_'));
            } catch (IllegalArgumentException e) {
                throw Failure.usage(
                                "'%s' is not a TLS mode.".formatted(text),
                                "Use DISABLED, PREFERRED, REQUIRED, VERIFY_CA or VERIFY_IDENTITY.")
                        .because(e);
            }
        }

        public boolean verifies() {
            return this == VERIFY_CA || this == VERIFY_IDENTITY;
        }
    }

    public Tls {
        if (key != null && certificate == null) {
            throw Failure.usage(
                    "A client key was given without its certificate.", "Add %s.".formatted(Option.SSL_CERT));
        }
    }
}
