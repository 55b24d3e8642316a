package dev.lifeboat.core.source.folder;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.catalog.RawSql;
import dev.lifeboat.core.catalog.Sequence;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.source.input.DumpFile;
import dev.lifeboat.core.sql.Dialect;
import dev.lifeboat.core.sql.Sql;
import dev.lifeboat.core.sql.SqlText;
import dev.lifeboat.core.sql.Words;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** MariaDB's sequences as dumps spell them. The state is the sequence's one row. */
final class Sequences {
    private static final int STATE_FIELDS = 8;

    private Sequences() {}

    /** From the statement that SHOW CREATE SEQUENCE gives, which names every option. */
    static Sequence created(ObjectName name, SqlText create) {
        String start = option(create, "WITH");
        String cycle = new Words(create.bytes(), create.dialect()).seek("CYCLE") ? "1" : "0";
        return new Sequence(
                name,
                RawSql.of(create.bytes()),
                List.of(
                        start,
                        option(create, "MINVALUE"),
                        option(create, "MAXVALUE"),
                        start,
                        option(create, "BY"),
                        option(create, "CACHE"),
                        cycle,
                        "0"));
    }

    static Sequence at(Sequence sequence, String next) {
        List<String> state = new ArrayList<>(sequence.state());
        state.set(0, next);
        return new Sequence(sequence.name(), sequence.create(), state);
    }

    /** From a file with an INSERT of its row, as mydumper 0.10 writes it. */
    static Sequence inserted(ObjectName name, DumpFile file) {
        Words words = new Words(file.read(Units.MIB), Dialect.DEFAULT);
        words.seek("VALUES");
        List<String> state = new ArrayList<>();
        while (words.accept("(", ",")) {
            state.add(number(words));
        }
        return ofRow(name, words.is(")") ? state : List.of(), file);
    }

    /** From a file with its row as delimited text. */
    static Sequence loaded(ObjectName name, DumpFile file, TextFile.Description format, Job job) {
        List<String> state = new ArrayList<>();
        try {
            new TextFile(
                            file,
                            format,
                            row -> row.forEach(field ->
                                    state.add(number(new Words(field == null ? new byte[0] : field, Dialect.DEFAULT)))))
                    .scan(Units.MIB, job);
        } catch (IOException e) {
            throw Incomplete.file(file, e);
        }
        return ofRow(name, state, file);
    }

    private static Sequence ofRow(ObjectName name, List<String> state, DumpFile file) {
        if (state.size() != STATE_FIELDS) {
            throw Incomplete.file(file, "it does not hold the row of a sequence");
        }
        String create = "CREATE SEQUENCE %s MINVALUE %s MAXVALUE %s START WITH %s INCREMENT BY %s CACHE %s %s"
                .formatted(
                        Sql.name(name.name()),
                        state.get(1),
                        state.get(2),
                        state.get(3),
                        state.get(4),
                        state.get(5),
                        state.get(6).equals("0") ? "NOCYCLE" : "CYCLE");
        return new Sequence(name, RawSql.of(create), state);
    }

    static String number(Words words) {
        String number = (words.accept("-") ? "-" : "") + words.text();
        if (!number.matches("-?\\d{1,20}")) {
            throw Failure.damaged(
                    Subject.INPUT,
                    "A sequence in the dump has '%s' where a number belongs.".formatted(number),
                    Incomplete.REMEDY);
        }
        return number;
    }

    private static String option(SqlText create, String keyword) {
        Words words = new Words(create.bytes(), create.dialect());
        return words.seek(keyword) ? number(words) : "0";
    }
}
