package dev.lifeboat.cli;

import dev.lifeboat.core.config.Setting;
import dev.lifeboat.core.config.Settings;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.repository.Compression;
import dev.lifeboat.core.repository.Recipient;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How new objects are compressed and encrypted. */
final class WritingMixin extends SharedOptions {
    @Option(
            names = "--compress",
            paramLabel = "zstd[:LEVEL]|none",
            order = 400,
            description = "Default: zstd, at level 2 for logical backups and 1 for the rest.")
    @Nullable
    String compress;

    @Option(
            names = "--recipient",
            paramLabel = "age1...",
            order = 401,
            description = "Encrypt to this public key. Repeatable.")
    @Nullable
    List<String> recipients;

    @Option(names = "--no-encrypt", order = 402, description = "Store in the clear, even beside encrypted backups.")
    boolean noEncrypt;

    @Override
    Settings over(Settings lower) {
        if (noEncrypt && (recipients != null || !lower.list(Setting.RECIPIENTS).isEmpty())) {
            throw Failure.usage(
                    "--no-encrypt contradicts the recipients that were given, as an option or in the profile.",
                    "Leave out one or the other.");
        }
        return Settings.NONE
                .with(Setting.NO_ENCRYPT, noEncrypt ? true : null)
                .with(Setting.COMPRESS, compress == null ? null : Compression.parse(compress))
                .with(
                        Setting.RECIPIENTS,
                        recipients == null
                                ? null
                                : recipients.stream().map(Recipient::new).toList())
                .over(lower);
    }
}
