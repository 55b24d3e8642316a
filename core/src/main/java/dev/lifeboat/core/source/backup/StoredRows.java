package dev.lifeboat.core.source.backup;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lifeboat.core.catalog.Column;
import dev.lifeboat.core.catalog.Table;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.load.Batch;
import dev.lifeboat.core.load.policy.LoadWarnings;
import dev.lifeboat.core.rows.RowDecoder;
import dev.lifeboat.core.rows.RowDigest;
import dev.lifeboat.core.rows.RowFormat;
import dev.lifeboat.core.rows.Versioning;
import dev.lifeboat.core.server.Capability;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.sql.Sql;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Iterator;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Rows of a backup, which go in through LOAD DATA or, where that is forbidden, as INSERT statements. */
final class StoredRows implements Batch.Rows {
    private static final int STATEMENT_BYTES = Units.MIB;

    private final Table table;
    private final RowFormat format;
    private final LoadWarnings warnings;
    private final Supplier<InputStream> text;
    private final long rows;

    StoredRows(Table table, LoadWarnings warnings, Supplier<InputStream> text, long rows) {
        this.table = table;
        this.format = RowFormat.of(table);
        this.warnings = warnings;
        this.text = text;
        this.rows = rows;
    }

    @Override
    public long load(Batch.Destination destination) throws IOException {
        if (table.history() && !destination.session().version().has(Capability.INSERTS_HISTORY)) {
            return currentRows().load(destination);
        }
        boolean loadsData = destination.canLoadData() && !hasBlankGeometry();
        long loaded;
        try (InputStream in = text.get()) {
            loaded = loadsData
                    ? warnings.check(
                            destination.session(),
                            destination
                                    .session()
                                    .load(
                                            format.loadData("rows", destination.table(), destination.mayHaveTriggers()),
                                            in))
                    : insert(destination, new RowDecoder(in));
        }
        if (loaded != rows) {
            throw Failure.failed(
                    Subject.SERVER,
                    "The server took %,d of %s.".formatted(loaded, Units.count(rows, "row")),
                    "Look for the reason in the server's error log.");
        }
        return loaded;
    }

    @Override
    public Iterator<Batch.Rows> split(long maxBytes) {
        InputStream in = new BufferedInputStream(text.get());
        return new Iterator<>() {
            private long left = rows;

            @Override
            public boolean hasNext() {
                return left > 0;
            }

            @Override
            public Batch.Rows next() {
                ByteArrayOutputStream part = new ByteArrayOutputStream();
                long count = 0;
                try {
                    for (; count < left && part.size() < maxBytes; count++) {
                        copyRow(in, part);
                    }
                    left -= count;
                    if (left == 0) {
                        in.close();
                    }
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
                byte[] bytes = part.toByteArray();
                return new StoredRows(table, warnings, () -> new ByteArrayInputStream(bytes), count);
            }
        };
    }

    private StoredRows currentRows() throws IOException {
        Versioning versioning = new Versioning(table);
        try (InputStream in = text.get()) {
            byte[] current = versioning.currentRows(in);
            return new StoredRows(
                    versioning.withoutHistory(),
                    warnings,
                    () -> new ByteArrayInputStream(current),
                    RowDigest.of(current, 0, current.length).rows());
        }
    }

    private static void copyRow(InputStream in, ByteArrayOutputStream out) throws IOException {
        for (int b = 0; b != '\n'; out.write(b)) {
            b = in.read();
            if (b < 0) {
                throw Failure.damaged(
                        Subject.STORAGE,
                        "A chunk has fewer rows than the index says.",
                        "Run `lifeboat verify` on the backup.");
            }
        }
    }

    private boolean hasBlankGeometry() throws IOException {
        if (format.columns().stream().map(Column::type).noneMatch(Column::isGeometry)) {
            return false;
        }
        try (InputStream in = text.get()) {
            RowDecoder decoder = new RowDecoder(in);
            List<byte @Nullable []> fields = decoder.next();
            while (fields != null && format.blankGeometries(fields).isEmpty()) {
                fields = decoder.next();
            }
            return fields != null;
        }
    }

    private long insert(Batch.Destination destination, RowDecoder decoder) throws IOException {
        Session session = destination.session();
        BitSet leftOut = new BitSet();
        RowFormat filled = format;
        String head = format.insertInto(destination.table());
        int room = session.maxStatementBytes() - head.getBytes(UTF_8).length;
        StringBuilder values = new StringBuilder();
        StringBuilder row = new StringBuilder();
        long loaded = 0;
        for (List<byte @Nullable []> fields = decoder.next(); fields != null; fields = decoder.next()) {
            BitSet blank = format.blankGeometries(fields);
            if (!blank.equals(leftOut)) {
                loaded += send(session, head, values);
                leftOut = blank;
                filled = format.without(blank);
                head = filled.insertInto(destination.table());
            }
            for (int i = blank.length(); (i = blank.previousSetBit(i - 1)) >= 0; ) {
                fields.remove(i);
            }
            long size = fields.stream()
                    .mapToLong(field -> field == null ? 0 : field.length)
                    .sum();
            row.setLength(0);
            if (size < Math.min(room, STATEMENT_BYTES)) {
                filled.appendValues(fields, row);
            }
            if (row.isEmpty() || values.length() + row.length() >= Math.min(room, STATEMENT_BYTES)) {
                loaded += send(session, head, values);
            }
            if (row.isEmpty() || row.length() >= room) {
                loaded += insertInPieces(session, head, filled, fields);
            } else {
                values.append(values.isEmpty() ? "" : ",").append(row);
            }
        }
        return loaded + send(session, head, values);
    }

    /** Inserts the rows that have gathered, if any, and empties the list. */
    private long send(Session session, String head, StringBuilder values) {
        long loaded = values.isEmpty() ? 0 : warnings.check(session, session.execute(head + values));
        values.setLength(0);
        return loaded;
    }

    /** A row too long for one statement is gathered in variables, each of which may be as long as a packet. */
    private long insertInPieces(Session session, String head, RowFormat filled, List<byte @Nullable []> fields) {
        int piece = Math.min(session.maxStatementBytes() / 2 - 64, 4 * Units.MIB);
        StringJoiner values = new StringJoiner(",", "(", ")");
        StringJoiner release = new StringJoiner(", ", "SET ", "").setEmptyValue("DO 0");
        for (int i = 0; i < fields.size(); i++) {
            Column column = filled.columns().get(i);
            byte[] field = fields.get(i);
            if (field == null || field.length < 256) {
                values.add(filled.value(i, field));
                continue;
            }
            if (field.length > session.maxStatementBytes()) {
                throw Failure.failed(
                        Subject.SERVER,
                        "A value of %s in the column %s is longer than max_allowed_packet, and LOAD DATA LOCAL is off."
                                .formatted(Units.size(field.length), column.name()),
                        "Turn local_infile on, or raise max_allowed_packet.");
            }
            String variable = "@lifeboat" + i;
            session.execute("SET " + variable + " = X''");
            for (int from = 0; from < field.length; from += piece) {
                byte[] part = Arrays.copyOfRange(field, from, Math.min(from + piece, field.length));
                warnings.check(
                        session,
                        session.execute("SET %1$s = CONCAT(%1$s, %2$s)".formatted(variable, Sql.literal(part))));
            }
            values.add(RowFormat.fromBinary(column, variable));
            release.add(variable + " = NULL");
        }
        long loaded = warnings.check(session, session.execute(head + values));
        session.execute(release.toString());
        return loaded;
    }
}
