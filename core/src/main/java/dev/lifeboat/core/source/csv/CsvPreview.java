package dev.lifeboat.core.source.csv;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.source.input.DumpFile;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The beginning of a CSV file, as an import would read it.
 *
 * @param header whether a line names the columns
 * @param fields one for each field of a row
 * @param rows the values as they would be loaded or, if there is a {@code refusal}, as the file has them
 * @param tableColumns those of the table that a field can go to
 * @param totalRows 0 if there is a {@code refusal}
 * @param refusal why the file would not load, wherever in it the cause lies
 */
public record CsvPreview(
        String encoding,
        char delimiter,
        boolean header,
        List<Field> fields,
        List<List<@Nullable String>> rows,
        List<String> tableColumns,
        long totalRows,
        @Nullable Failure refusal) {
    private static final int ROWS = 50;

    /** {@code column} is null if the field goes nowhere, or that is not known. */
    public record Field(String heading, @Nullable String column) {}

    /** Checks the whole file, as the import will. */
    public static CsvPreview of(DumpFile content, Session session, ObjectName name, CsvOptions options, Job job) {
        TargetTable table = TargetTable.read(session, name);
        try {
            return new Reading(content, table, options).preview(job);
        } catch (IOException e) {
            throw CsvSource.unreadable(content.name(), e);
        }
    }

    private static final class Reading {
        private final DumpFile content;
        private final TargetTable table;
        private final CsvOptions options;
        private final Map<Long, List<@Nullable String>> valuesByLine = new HashMap<>();
        private long totalRows;

        Reading(DumpFile content, TargetTable table, CsvOptions options) {
            this.content = content;
            this.table = table;
            this.options = options;
        }

        CsvPreview preview(Job job) throws IOException {
            CsvFile file = null;
            try {
                file = new CsvFile(content.name(), content::open, table, options);
                file.check(job, (line, values, offset) -> job.checkCancelled());
                file.read((line, values, offset) -> {
                    job.checkCancelled();
                    if (totalRows++ < ROWS) {
                        valuesByLine.put(line, values);
                    }
                });
                return show(file.layout(), file.encoding(), null);
            } catch (Failure refusal) {
                job.checkCancelled();
                return file == null ? withoutLayout(refusal) : show(file.layout(), file.encoding(), refusal);
            }
        }

        /** It is not known where the fields go, so they are shown from the first line on. */
        private CsvPreview withoutLayout(Failure refusal) throws IOException {
            try (InputStream in = content.open();
                    InputStream again = content.open()) {
                Encoding encoding = Encoding.of(in, options.encoding());
                byte[] head = encoding.open(again).readNBytes(CsvLayoutFinder.HEAD_BYTES);
                return show(new CsvLayoutFinder(head, content.name(), table, options).guess(), encoding, refusal);
            } catch (CharacterCodingException e) {
                throw refusal;
            }
        }

        private CsvPreview show(CsvLayout layout, Encoding encoding, @Nullable Failure refusal) throws IOException {
            List<List<@Nullable String>> rows = new ArrayList<>();
            try (InputStream in = content.open()) {
                CsvReader reader = new CsvReader(encoding.open(in), content.name(), layout.syntax());
                reader.skipLines(layout.skipLines());
                if (layout.header() != null) {
                    reader.next();
                }
                int wanted = refusal == null ? valuesByLine.size() : ROWS;
                for (CsvRow row = reader.next(); row != null && rows.size() < wanted; row = reader.next()) {
                    if (refusal != null || valuesByLine.containsKey(row.line())) {
                        rows.add(cells(layout, row));
                    }
                }
            } catch (Failure | CharacterCodingException unreadable) {
                if (refusal == null) {
                    throw unreadable;
                }
            }
            return new CsvPreview(
                    encoding.name(),
                    (char) layout.syntax().delimiter(),
                    layout.header() != null,
                    layout.slots().stream()
                            .map(slot -> new Field(
                                    slot.heading(),
                                    slot.column() == null ? null : slot.column().name()))
                            .toList(),
                    rows,
                    table.columns().stream().map(TargetColumn::name).toList(),
                    totalRows,
                    refusal);
        }

        private List<@Nullable String> cells(CsvLayout layout, CsvRow row) {
            List<@Nullable String> values = valuesByLine.get(row.line());
            List<@Nullable String> cells = new ArrayList<>();
            int next = 0;
            for (int i = 0; i < layout.slots().size(); i++) {
                if (values != null && layout.slots().get(i).target() != null) {
                    cells.add(values.get(next++));
                } else {
                    cells.add(
                            i < row.cells().size()
                                    ? Encoding.guess(row.cells().get(i).bytes())
                                    : "");
                }
            }
            return cells;
        }
    }
}
