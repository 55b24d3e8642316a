package dev.lifeboat.core.source.folder;

import com.azure.core.util.Context;
import dev.lifeboat.core.dump.Dump;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.source.Format;
import dev.lifeboat.core.source.csv.CsvOptions;
import dev.lifeboat.core.source.input.DumpFile;
import dev.lifeboat.core.source.input.Input;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** What {@code mysqldump --tab} writes: for one schema, a .sql file for each table and view, and a .txt file of rows. */
public final class TabFormat implements Format {
    private final CsvOptions options;

    public TabFormat(CsvOptions options) {
        this.options = options;
    }

    @Override
    public String name() {
        return "tab";
    }

    @Override
    public boolean recognises(Input input) {
        Set<String> names = input.files().stream().map(DumpFile::plainName).collect(Collectors.toSet());
        return input.single().isEmpty()
                && names.stream()
                        .anyMatch(name -> name.endsWith(".txt") && names.contains(name.replaceFirst("txt$", "sql")));
    }

    @Override
    public Dump open(Input input, Context context, Job job) {
        return new Dump(new TabFolder(input, context, options, job).read(), List.of());
    }
}
