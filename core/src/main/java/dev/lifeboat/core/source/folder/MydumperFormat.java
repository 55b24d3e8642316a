package dev.lifeboat.core.source.folder;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.azure.core.util.Context;
import dev.lifeboat.core.dump.Dump;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.source.Format;
import dev.lifeboat.core.source.input.Input;

/** What mydumper writes, from 0.10 on. */
public final class MydumperFormat implements Format {
    @Override
    public String name() {
        return "mydumper";
    }

    @Override
    public boolean recognises(Input input) {
        return input.single().isEmpty()
                && input.files().stream()
                        .anyMatch(file -> file.plainName().endsWith("-schema-create.sql")
                                || (file.name().startsWith("metadata")
                                        && new String(file.head(), ISO_8859_1).contains("Started dump at")));
    }

    @Override
    public Dump open(Input input, Context context, Job job) {
        return new MydumperFolder(input, context, job).read();
    }
}
