package dev.lifeboat.core.source.folder;

import com.azure.core.util.Context;
import dev.lifeboat.core.dump.Dump;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.source.Format;
import dev.lifeboat.core.source.input.Input;

/** What MySQL Shell's dumpInstance, dumpSchemas and dumpTables write, in formats 1 and 2. */
public final class ShellFormat implements Format {
    @Override
    public String name() {
        return "shell";
    }

    @Override
    public boolean recognises(Input input) {
        return input.single().isEmpty()
                && input.files().stream().anyMatch(file -> file.name().matches("@\\.(done\\.)?json(\\.dumping)?"));
    }

    @Override
    public Dump open(Input input, Context context, Job job) {
        return new ShellFolder(input, context, job).read();
    }
}
