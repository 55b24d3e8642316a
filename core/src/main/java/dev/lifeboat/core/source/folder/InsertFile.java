package dev.lifeboat.core.source.folder;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.common.collect.Range;
import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.catalog.RawSql;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.load.Batch;
import dev.lifeboat.core.server.ServerWarning;
import dev.lifeboat.core.server.StatementResult;
import dev.lifeboat.core.source.InsertHead;
import dev.lifeboat.core.source.RowLayout;
import dev.lifeboat.core.source.input.DumpFile;
import dev.lifeboat.core.sql.ByteSearch;
import dev.lifeboat.core.sql.Lexer;
import dev.lifeboat.core.sql.TablePart;
import dev.lifeboat.core.sql.Words;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One of mydumper's files of INSERT statements. They go to the table that the file belongs to, whatever they name. */
final class InsertFile implements DataFile {
    /** MariaDB takes a binary string for the packed form of these, and mydumper writes their text as one. */
    static final Set<String> PACKED_TYPES = Set.of("uuid", "inet4", "inet6");

    private final DumpFile file;
    private final List<TablePart.Column> columns;
    private final SessionState state;
    private final Set<List<String>> columnLists = new HashSet<>();

    /** @param columns empty where the dump has no definition */
    InsertFile(DumpFile file, List<TablePart.Column> columns, SessionState state) {
        this.file = file;
        this.columns = columns;
        this.state = state;
    }

    @Override
    public DumpFile file() {
        return file;
    }

    @Override
    public boolean fills(String column) {
        return columnLists.stream().allMatch(list -> list.stream().anyMatch(column::equalsIgnoreCase));
    }

    @Override
    public List<Range> scan(int bytes, Job job) throws IOException {
        try (InputStream in = file.open(job::advance)) {
            MydumperStatements statements = new MydumperStatements(in);
            List<Range> ranges = new ArrayList<>();
            long from = 0;
            long rows = 0;
            for (byte[] sql = statements.next(); sql != null; sql = statements.next()) {
                job.checkCancelled();
                InsertHead head = head(sql);
                if (head != null) {
                    columnLists.add(fields(head));
                    rows += countRows(sql);
                } else if (!state.follow(sql)) {
                    throw new IOException("it has a statement that is neither SET nor INSERT");
                }
                if (rows > 0 && statements.offset() - from >= bytes) {
                    ranges.add(new Range(from, statements.offset(), rows));
                    from = statements.offset();
                    rows = 0;
                }
            }
            if (rows > 0) {
                ranges.add(new Range(from, statements.offset(), rows));
            }
            return ranges;
        }
    }

    @Override
    public List<RawSql> session() {
        return state.forRows();
    }

    @Override
    public long load(Range range, Batch.Destination destination, Consumer<ServerWarning> warnings) throws IOException {
        try (InputStream in = file.openAt(range.from())) {
            MydumperStatements statements = new MydumperStatements(in);
            long taken = 0;
            while (statements.offset() < range.bytes()) {
                byte[] sql = statements.next();
                if (sql == null) {
                    throw new EOFException("it has become shorter");
                }
                InsertHead head = head(sql);
                if (head != null) {
                    StatementResult outcome = destination.session().execute(redirected(sql, head, destination.table()));
                    RowLayout.warnings(destination.session(), outcome).forEach(warnings);
                    // REPLACE counts a row twice if it displaces one.
                    taken += Math.min(outcome.affectedRows(), countRows(sql));
                }
            }
            return taken;
        }
    }

    private @Nullable InsertHead head(byte[] sql) {
        return InsertHead.parse(new Words(sql, state.dialect())).orElse(null);
    }

    private byte[] redirected(byte[] sql, InsertHead head, ObjectName table) {
        ByteArrayOutputStream out = new ByteArrayOutputStream(sql.length + 256);
        head.write(sql, table.sql().getBytes(state.dialect().charset()), out);
        BitSet packed = packedFields(head);
        int copied = head.rowsStart();
        Lexer lexer = new Lexer(sql, copied, sql.length, state.dialect());
        int depth = 0;
        int field = 0;
        for (Lexer.Kind kind = lexer.nextCode(); !packed.isEmpty() && kind != Lexer.Kind.END; kind = lexer.nextCode()) {
            depth += lexer.is("(") ? 1 : lexer.is(")") ? -1 : 0;
            field = depth == 0 ? 0 : depth == 1 && lexer.is(",") ? field + 1 : field;
            if (depth == 1 && packed.get(field) && (kind == Lexer.Kind.STRING || lexer.is("_BINARY"))) {
                out.write(sql, copied, lexer.start() - copied);
                out.writeBytes((kind == Lexer.Kind.STRING ? " _ascii " : "").getBytes(US_ASCII));
                copied = kind == Lexer.Kind.STRING ? lexer.start() : lexer.end();
            }
        }
        out.write(sql, copied, sql.length - copied);
        return out.toByteArray();
    }

    /** The columns that a row's values go to. */
    private List<String> fields(InsertHead head) {
        List<String> listed = head.columns();
        return listed == null || listed.isEmpty()
                ? columns.stream()
                        .filter(column -> !column.invisible())
                        .map(TablePart.Column::name)
                        .toList()
                : listed;
    }

    private BitSet packedFields(InsertHead head) {
        List<String> order = fields(head);
        BitSet packed = new BitSet();
        columns.stream()
                .filter(column -> PACKED_TYPES.contains(column.type()) && order.contains(column.name()))
                .forEach(column -> packed.set(order.indexOf(column.name())));
        return packed;
    }

    /** Each row ends a line of its own, since line feeds in values are escaped. */
    private static long countRows(byte[] sql) {
        long rows = sql[sql.length - 1] == ')' ? 1 : 0;
        for (int i = 2; (i = ByteSearch.find(sql, i, sql.length, '\n')) < sql.length; i++) {
            if (sql[i - 1] == ')' || (sql[i - 1] == ',' && sql[i - 2] == ')')) {
                rows++;
            }
        }
        return rows;
    }
}
