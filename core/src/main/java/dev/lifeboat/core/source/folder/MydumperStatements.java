package dev.lifeboat.core.source.folder;

import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.sql.ByteSearch;
import dev.lifeboat.core.sql.Dialect;
import dev.lifeboat.core.sql.Lexer;
import dev.lifeboat.core.sql.ScriptSplitter;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Cuts one of mydumper's files into statements. Each ends at a semicolon directly before a line feed, and only there. */
final class MydumperStatements {
    private final InputStream in;
    private byte[] buffer = new byte[64 * Units.KIB];
    private int start;
    private int limit;
    private long offset;

    MydumperStatements(InputStream in) {
        this.in = in;
    }

    /** Where the next statement starts. */
    long offset() {
        return offset;
    }

    /** The next one without its end, or null after the last. Throws if the file ends inside one. */
    byte @Nullable [] next() throws IOException {
        int searched = 1;
        do {
            for (int i = start + searched; (i = ByteSearch.find(buffer, i, limit, '\n')) < limit; i++) {
                if (buffer[i - 1] == ';') {
                    byte[] statement = Arrays.copyOfRange(buffer, start, i - 1);
                    offset += i + 1 - start;
                    start = i + 1;
                    return statement;
                }
            }
            searched = Math.max(limit - start, 1);
        } while (fill());
        // An editor may have dropped the last line break.
        if (limit > start && buffer[limit - 1] == ';' && endsInCode()) {
            byte[] statement = Arrays.copyOfRange(buffer, start, limit - 1);
            offset += limit - start;
            start = limit;
            return statement;
        }
        Lexer rest = new Lexer(buffer, start, limit, Dialect.DEFAULT);
        if (rest.nextCode() != Lexer.Kind.END || rest.inVersionedComment()) {
            throw new EOFException("it ends in the middle of a statement");
        }
        return null;
    }

    /** Whether the last semicolon ends a statement, and is not in a string or in a body that was cut. */
    private boolean endsInCode() {
        Lexer lexer = new Lexer(buffer, start, limit, Dialect.DEFAULT);
        while (lexer.nextCode() != Lexer.Kind.END && !lexer.is("BEGIN")) {
            if (lexer.end() == limit) {
                return lexer.is(";") && !lexer.inVersionedComment();
            }
        }
        return false;
    }

    private boolean fill() throws IOException {
        System.arraycopy(buffer, start, buffer, 0, limit - start);
        limit -= start;
        start = 0;
        if (limit == buffer.length) {
            if (limit >= ScriptSplitter.MAX_STATEMENT_BYTES) {
                throw new IOException("it has a statement of more than " + Units.size(limit));
            }
            buffer = Arrays.copyOf(buffer, 2 * limit);
        }
        int read = in.readNBytes(buffer, limit, buffer.length - limit);
        limit += read;
        return read > 0;
    }
}
