package dev.lifeboat.core.sql;

import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Replacements of byte ranges that do not overlap. Everything else stays byte for byte. */
final class Edits {
    @SuppressWarnings("ArrayRecordComponent") // Never compared or shared.
    private record Edit(int from, int to, byte[] replacement) {}

    private final SqlText original;
    private final List<Edit> edits = new ArrayList<>();

    Edits(SqlText original) {
        this.original = original;
    }

    /** Replaces the tokens from {@code first} to {@code last}, and keeps any comment marks between them. */
    Edits replace(int first, int last, String sql) {
        Tokens tokens = original.tokens();
        byte[] replacement = original.dialect().encode(sql);
        if (tokens.inSameComment(first, last)) {
            return replaceBytes(tokens.start(first), tokens.end(last), replacement);
        }
        for (int i = first; i <= last; i++) {
            replaceBytes(tokens.start(i), tokens.end(i), i == first ? replacement : new byte[0]);
        }
        return this;
    }

    Edits insertBefore(int token, String sql) {
        int position = original.tokens().start(token);
        return replaceBytes(position, position, original.dialect().encode(sql));
    }

    Edits replaceBytes(int from, int to, byte[] replacement) {
        edits.add(new Edit(from, to, replacement));
        return this;
    }

    SqlText apply() {
        if (edits.isEmpty()) {
            return original;
        }
        edits.sort(Comparator.comparingInt(Edit::from));
        byte[] sql = original.bytes();
        ByteArrayOutputStream result = new ByteArrayOutputStream(sql.length);
        int copied = 0;
        for (Edit edit : edits) {
            result.write(sql, copied, edit.from() - copied);
            result.writeBytes(edit.replacement());
            copied = edit.to();
        }
        result.write(sql, copied, sql.length - copied);
        return SqlText.of(result.toByteArray(), original.dialect());
    }
}
