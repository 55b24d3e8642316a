package dev.lifeboat.cli;

import dev.lifeboat.core.catalog.RowFilter;
import dev.lifeboat.core.config.Setting;
import dev.lifeboat.core.config.Settings;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Which tables a command takes without their rows. It comes after {@link SelectionMixin}. */
class RowFilterMixin extends SharedOptions {
    @Option(names = "--schema-only", order = 203, description = "Definitions, and no rows.")
    boolean schemaOnly;

    @Option(
            names = "--no-rows",
            paramLabel = "DB.T",
            order = 204,
            description = "This table without its rows. Repeatable; * matches any text.")
    @Nullable
    List<String> noRows;

    /** The same for a backup, whose server can also choose among the rows. */
    static final class WithWhere extends RowFilterMixin {
        @Option(
                names = "--where",
                paramLabel = "DB.T=CONDITION",
                order = 205,
                description = "Only these rows of the table. Repeatable; * matches any text.")
        @Nullable
        List<String> where;

        @Override
        Settings over(Settings lower) {
            return Settings.NONE.with(Setting.WHERE, where).over(super.over(lower));
        }
    }

    /** For reading a backup, to which the profile's filter has been applied already. */
    RowFilter flagsOnly() {
        return over(Settings.NONE).rowFilter();
    }

    @Override
    Settings over(Settings lower) {
        return Settings.NONE
                .with(Setting.SCHEMA_ONLY, schemaOnly ? true : null)
                .with(Setting.NO_ROWS, noRows)
                .over(lower);
    }
}
