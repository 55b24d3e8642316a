package dev.lifeboat.cli;

import dev.lifeboat.core.config.Setting;
import dev.lifeboat.core.config.Settings;
import dev.lifeboat.core.repository.Compression;
import dev.lifeboat.core.repository.Recipient;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How new objects are compressed and encrypted. */
final class WritingMixin extends SharedOptions {
    @Option(names = "--compress", paramLabel = "zstd[:LEVEL]|none", order = 400, description = "Default: zstd.")
    @Nullable
    String compress;

    @Option(
            names = "--recipient",
            paramLabel = "age1...",
            order = 401,
            description = "Encrypt to this public key. Repeatable.")
    @Nullable
    List<String> recipients;

    @Override
    Settings over(Settings lower) {
        return Settings.NONE
                .with(Setting.COMPRESS, compress == null ? null : Compression.parse(compress))
                .with(
                        Setting.RECIPIENTS,
                        recipients == null
                                ? null
                                : recipients.stream().map(Recipient::new).toList())
                .over(lower);
    }
}
