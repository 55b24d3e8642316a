package dev.lifeboat.core.dump;

import dev.lifeboat.core.catalog.Column;
import dev.lifeboat.core.catalog.Table;
import dev.lifeboat.core.rows.RowDigest;
import dev.lifeboat.core.rows.RowEncoder;
import dev.lifeboat.core.rows.RowFormat;
import dev.lifeboat.core.server.RowStream;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.wire.LongRow;
import dev.lifeboat.core.sql.Sql;
import java.util.StringJoiner;

/** Reads rows through one session and hands them on as stored text, in batches that end where a row ends. */
public final class RowScanner {
    /** Takes a batch. The array is reused afterwards. */
    public interface Sink {
        void accept(byte[] text, int length, RowDigest digest);

        /** The last batch ended with a row that its content marks out. Chunks that end there do so in any backup. */
        default void atCutPoint() {}
    }

    /** Also takes a long row in parts, so that no memory needs to hold it. */
    public interface PartSink extends Sink {
        /** More of the same row follows. Its last part comes as a batch, with the whole row's digest. */
        void acceptPart(byte[] text, int length);
    }

    private static final int CUT_POINTS_PER_CHUNK = 4;
    private static final byte EXACT = '1';

    private final Session session;
    private final int batchBytes;
    private final RowEncoder encoder = new RowEncoder();

    RowScanner(Session session, int batchBytes) {
        this.session = session;
        this.batchBytes = batchBytes;
    }

    /**
     * Reads the rows of {@code FROM from}.
     *
     * @return how many of them hold a JSON value that its text does not carry exactly
     */
    long scan(Table table, String from, Sink sink) {
        RowFormat format = RowFormat.of(table);
        int fields = format.fields();
        String check = jsonCheck(format);
        boolean checked = !check.isEmpty();
        long inexact = 0;
        encoder.reset();
        try (RowStream rows = session.stream("SELECT " + format.selectList() + check + " FROM " + from)) {
            PartSink parts = sink instanceof PartSink both ? both : null;
            while (true) {
                LongRow longRow = parts == null ? null : rows.nextIfLong();
                if (parts != null && longRow != null) {
                    inexact += addLong(longRow, fields, checked, parts) ? 0 : 1;
                } else if (rows.next()) {
                    encoder.add(rows, fields);
                    if (checked && (rows.isNull(fields) || rows.buffer()[rows.offset(fields)] != EXACT)) {
                        inexact++;
                    }
                } else {
                    break;
                }
                if (encoder.isAtCutPoint(batchBytes / CUT_POINTS_PER_CHUNK)) {
                    flush(sink);
                    sink.atCutPoint();
                } else if (encoder.isFull() || encoder.length() >= batchBytes) {
                    flush(sink);
                }
            }
        }
        flush(sink);
        return inexact;
    }

    /** Returns whether its text is exact. */
    private boolean addLong(LongRow row, int fields, boolean checked, PartSink sink) {
        flush(sink);
        encoder.add(row, fields, sink::acceptPart);
        byte[] check = new byte[checked ? (int) Math.max(row.nextValue(), 0) : 0];
        row.read(check, 0, check.length);
        row.end();
        return !checked || (check.length > 0 && check[0] == EXACT);
    }

    private void flush(Sink sink) {
        byte[] text = encoder.text();
        int length = encoder.length();
        if (length > 0) {
            sink.accept(text, length, encoder.reset());
        }
    }

    /** One more column, which is 1 if every JSON value of the row comes back from its text. */
    private String jsonCheck(RowFormat format) {
        StringJoiner checks = new StringJoiner(" AND ", ", ", "").setEmptyValue("");
        for (Column column : format.columns()) {
            if (column.type().equals("json")) {
                checks.add(JsonRoundTrip.isExact(Sql.name(column.name()), session.version()));
            }
        }
        return checks.toString();
    }
}
