package dev.lifeboat.core.source.csv;

import com.azure.core.util.Context;
import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.dump.Dump;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.load.RestoreOptions;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.source.Format;
import dev.lifeboat.core.source.input.Input;
import java.util.List;

/** Any single file that no other format claims. */
public final class CsvFormat implements Format {
    private final CsvOptions options;

    public CsvFormat(CsvOptions options) {
        this.options = options;
    }

    @Override
    public String name() {
        return "csv";
    }

    @Override
    public boolean recognises(Input input) {
        return input.single().isPresent();
    }

    @Override
    public Dump open(Input input, Context context, Job job) {
        if (input.single().isEmpty()) {
            throw Failure.usage(
                    input.description() + " is a folder.",
                    "Import CSV files one at a time, each with its %s.".formatted(Option.TABLE));
        }
        ObjectName table = context.destination()
                .table()
                .orElseThrow(() -> Failure.usage(
                        "%s is not a dump. If it is CSV, it needs a table to go into.".formatted(input.description()),
                        "Name one that exists with %s DB.T.".formatted(Option.TABLE)));
        if (context.restore().existing() != RestoreOptions.Existing.REFUSE
                || !context.restore().renames().isEmpty()) {
            throw Failure.usage(
                    "A CSV file adds rows to the table that %s names, and replaces or renames nothing."
                            .formatted(Option.TABLE),
                    "Drop %s, %s and %s. To replace the rows, empty the table first."
                            .formatted(Option.OVERWRITE, Option.DROP_FIRST, Option.RENAME));
        }
        TargetTable target;
        try (Session session = context.server().open()) {
            target = TargetTable.read(session, table);
        }
        return new Dump(
                CsvSource.check(input.repeatableFile(job), target, options, context.batchBytes(), job), List.of());
    }
}
