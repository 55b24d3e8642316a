package dev.lifeboat.core.source.script;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.job.Workers;
import dev.lifeboat.core.source.input.Compressors;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.Pipe;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.io.input.BoundedInputStream;

/**
 * Fails if the bytes that are written to it are an SQL dump, compressed or not, which lacks its {@link EndMarkers}.
 *
 * <p>It goes by lines and not by statements, because splitting statements rightly needs a server's help with the
 * character set and the SQL mode. Dump programs give each marker a line, and escape the line breaks in rows.
 */
public final class DumpEnding extends OutputStream {
    private static final String NAME = "The input";
    private static final int HEAD_BYTES = 64;
    private static final Pattern STARTS_AS_DUMP =
            Pattern.compile("(\u00ef\u00bb\u00bf)?\\s*(--|/\\*|mysqldump: |mariadb-dump: )");
    private static final Pattern SET = Pattern.compile("((/\\*!\\d+ )?SET .*);");

    private final Pipe pipe;
    private final OutputStream sink;
    private final Workers reader;
    private final EndMarkers markers = new EndMarkers();
    private final byte[] line = new byte[EndMarkers.LONGEST_SET];
    private int lineLength;
    private byte lastByte;
    private volatile boolean reading = true;

    public DumpEnding(Job job) throws IOException {
        this.pipe = Pipe.open();
        this.sink = Channels.newOutputStream(pipe.sink());
        this.reader = new Workers("dump-ending", job);
        reader.start(() -> {
            try {
                read(Channels.newInputStream(pipe.source()));
            } finally {
                reading = false;
                pipe.source().close();
            }
        });
    }

    @Override
    public void write(int value) throws IOException {
        write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int start, int length) throws IOException {
        try {
            if (reading) {
                sink.write(bytes, start, length);
            }
        } catch (IOException e) {
            // The reader hangs up once it knows the answer.
            if (reading) {
                throw e;
            }
        }
    }

    /** Says that the input has ended, and fails if it is a dump that has not. */
    public void finish() throws IOException {
        sink.close();
        reader.join();
    }

    @Override
    public void close() throws IOException {
        sink.close();
        reader.close();
    }

    private void read(InputStream stored) throws IOException {
        boolean isDump = false;
        AtomicBoolean ranOut = new AtomicBoolean();
        InputStream watched = BoundedInputStream.builder()
                .setInputStream(stored)
                .setPropagateClose(false)
                .setAfterRead(count -> ranOut.set(count < 0))
                .get();
        // A decoder that gives up closes its source, which the writer must not notice before the answer is known.
        try (InputStream text = Compressors.expand(NAME, watched)) {
            isDump = STARTS_AS_DUMP
                    .matcher(new String(Compressors.peek(text, HEAD_BYTES), ISO_8859_1))
                    .lookingAt();
            if (isDump) {
                requireEnding(text);
            }
        } catch (Failure failure) {
            // Any other bytes may be stored, also those that only start as a compressed file does, unless it was cut.
            if (isDump || ranOut.get()) {
                throw failure;
            }
        }
    }

    private void requireEnding(InputStream text) throws IOException {
        byte[] block = new byte[64 * Units.KIB];
        for (int count = text.read(block); count >= 0; count = text.read(block)) {
            scan(block, count);
        }
        boolean midStatement = lineLength > 0 && line[0] != '-' && lastByte != ';';
        endLine();
        Optional<String> fault = markers.broken().map("it lacks the closing line \"%s\""::formatted);
        if (fault.isPresent() || (midStatement && markers.isFromProgram())) {
            throw Failure.damaged(
                    Subject.INPUT,
                    "The input is an SQL dump that was cut short: %s."
                            .formatted(fault.orElse("it ends inside a statement")),
                    "Look in the log of the program that wrote it, and make the dump again.");
        }
    }

    private void scan(byte[] block, int count) {
        int start = 0;
        while (start < count) {
            int end = start;
            while (end < count && block[end] != '\n') {
                end++;
            }
            int kept = Math.min(end - start, line.length - lineLength);
            System.arraycopy(block, start, line, lineLength, kept);
            lineLength += kept;
            if (end < count) {
                endLine();
            }
            start = end + 1;
        }
        lastByte = count > 0 ? block[count - 1] : lastByte;
    }

    private void endLine() {
        if (lineLength > 0 && (line[0] == '-' || line[0] == '/' || line[0] == 'S')) {
            String text = new String(line, 0, lineLength, ISO_8859_1).strip();
            Matcher set = SET.matcher(text);
            if (set.matches()) {
                markers.setting(set.group(1));
            } else {
                markers.remark(text);
            }
        }
        lineLength = 0;
    }
}
