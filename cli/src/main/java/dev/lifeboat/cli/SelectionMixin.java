package dev.lifeboat.cli;

import dev.lifeboat.core.catalog.Selection;
import dev.lifeboat.core.config.Setting;
import dev.lifeboat.core.config.Settings;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Which schemas and tables a command works on. */
final class SelectionMixin extends SharedOptions {
    @Option(
            names = "--database",
            paramLabel = "DB",
            order = 200,
            description = "Only this schema. Repeatable; * matches any text.")
    @Nullable
    List<String> databases;

    @Option(
            names = "--table",
            paramLabel = "DB.T",
            order = 201,
            description = "Only this table. Repeatable; * matches any text.")
    @Nullable
    List<String> tables;

    @Option(
            names = "--exclude",
            paramLabel = "DB.T",
            order = 202,
            description = "Not this table. Repeatable; * matches any text.")
    @Nullable
    List<String> excludes;

    /** For making a backup: the flags, or else the profile's selection. */
    Selection selection() {
        return settings().selection();
    }

    /** For reading a backup, to which the profile's selection has been applied already. */
    Selection flagsOnly() {
        return over(Settings.NONE).selection();
    }

    /** A schema or table named by a flag replaces all that the profile says of tables; an exclusion, its exclusions. */
    @Override
    Settings over(Settings lower) {
        if (databases == null && tables == null && excludes == null) {
            return lower;
        }
        Settings chosen = databases == null && tables == null
                ? lower
                : lower.with(Setting.DATABASES, databases)
                        .with(Setting.TABLES, tables)
                        .with(Setting.NO_ROWS, null)
                        .with(Setting.WHERE, null);
        return chosen.with(Setting.EXCLUDE, excludes);
    }
}
