package dev.lifeboat.cli.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.base.Strings;
import dev.lifeboat.core.binlog.search.LoggedTransaction;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Units;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.List;
import java.util.StringJoiner;

/** Prints transactions as they are found, one a line: as a table, or as a JSON array. */
public final class TransactionList implements AutoCloseable {
    private static final int STATEMENT_WIDTH = 120;
    private static final int COUNT_WIDTH = 10;
    private static final int TIME_WIDTH = "2026-03-01 14:30:00Z  ".length();
    private static final long FLUSH_NANOS = Duration.ofMillis(200).toNanos();

    private final OutputStream out;
    private final boolean json;
    private boolean empty = true;
    private int nameWidth;
    private long flushed;
    /** Many transactions share a second, and spelling it out is the dearest part of a line. */
    private long second = Long.MIN_VALUE;

    private String secondText = "";

    public TransactionList(OutputStream out, boolean json) {
        this.out = new BufferedOutputStream(out, 64 * Units.KIB);
        this.json = json;
    }

    public void add(LoggedTransaction transaction) {
        if (json) {
            write((empty ? "[\n  " : ",\n  ") + Json.line(transaction));
        } else {
            if (empty) {
                nameWidth = Math.max(
                        "TRANSACTION".length(), transaction.transaction().length() + 2);
                write(line("TIME", "TRANSACTION", List.of("INSERTED", "UPDATED", "DELETED"), "TABLES AND STATEMENT"));
            }
            List<String> counts = List.of(
                    count(transaction.inserted(), transaction),
                    count(transaction.updated(), transaction),
                    count(transaction.deleted(), transaction));
            if (transaction.time().getEpochSecond() != second) {
                second = transaction.time().getEpochSecond();
                secondText = Text.time(transaction.time());
            }
            write(line(secondText, transaction.transaction(), counts, Text.oneLine(describe(transaction))));
        }
        empty = false;
    }

    /** Without this the array stays open, so that nobody takes a search that failed for a whole one. */
    public void finish() {
        if (json) {
            write(empty ? "[]\n" : "\n]\n");
        }
    }

    @Override
    public void close() {
        try {
            out.flush();
        } catch (IOException e) {
            throw unwritable(e);
        }
    }

    /** Its marks, its tables and the start of its first statement. */
    public static String describe(LoggedTransaction transaction) {
        StringJoiner text = new StringJoiner("  ");
        transaction.marks().forEach(mark -> text.add("[" + mark.name().replace('_', ' ') + "]"));
        text.add(transaction.tables().isEmpty() ? "-" : String.join(", ", transaction.tables()));
        if (!transaction.statements().isEmpty()) {
            String first = CharMatcher.whitespace()
                    .trimAndCollapseFrom(transaction.statements().get(0), ' ');
            text.add(Ascii.truncate(first, STATEMENT_WIDTH, "...")
                    + (transaction.statements().size() > 1 ? "; ..." : ""));
        }
        return text.toString();
    }

    private static String count(long rows, LoggedTransaction transaction) {
        return transaction.counted() ? Long.toString(rows) : rows == 0 ? "?" : rows + "+";
    }

    private String line(String time, String name, List<String> counts, String rest) {
        StringBuilder line = new StringBuilder(2 * STATEMENT_WIDTH).append(time);
        line.append(" ".repeat(TIME_WIDTH - time.length())).append(Strings.padEnd(Text.oneLine(name), nameWidth, ' '));
        for (String count : counts) {
            line.append(" ".repeat(Math.max(1, COUNT_WIDTH - count.length()))).append(count);
        }
        return line.append("  ").append(rest).append('\n').toString();
    }

    private void write(String text) {
        try {
            out.write(text.getBytes(UTF_8));
            long now = System.nanoTime();
            if (empty || now - flushed > FLUSH_NANOS) {
                out.flush();
                flushed = now;
            }
        } catch (IOException e) {
            throw unwritable(e);
        }
    }

    private static Failure unwritable(IOException cause) {
        return Failure.failed(
                        Subject.DISK,
                        "Could not write the list to standard output: %s.".formatted(cause.getMessage()),
                        "Check the disk or the program that it leads to.")
                .because(cause);
    }
}
