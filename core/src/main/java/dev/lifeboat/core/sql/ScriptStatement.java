package dev.lifeboat.core.sql;

/** A statement of a script, or a command to the client, without its delimiter and the comments before it. */
public final class ScriptStatement {
    /** How a statement came to its end. */
    public enum Ending {
        DELIMITER,
        /** The script ended. The client runs such a statement all the same. */
        END_OF_INPUT,
        /** The script ended inside a string, a name or a comment. */
        CUT
    }

    private final byte[] bytes;
    private final long line;
    private final String command;
    private final Ending ending;

    ScriptStatement(byte[] bytes, long line, String command, Ending ending) {
        this.bytes = bytes;
        this.line = line;
        this.command = command;
        this.ending = ending;
    }

    /** The statement, or a command's argument. It is not copied, since it may be huge: do not change it. */
    public byte[] bytes() {
        return bytes;
    }

    /** Where it starts, counting from 1. */
    public long line() {
        return line;
    }

    /** The long name of a client command in lower case, such as {@code source}; empty for SQL. */
    public String command() {
        return command;
    }

    public Ending ending() {
        return ending;
    }
}
