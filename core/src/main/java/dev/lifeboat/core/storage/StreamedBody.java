package dev.lifeboat.core.storage;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import org.apache.hc.core5.http.io.entity.AbstractHttpEntity;

/**
 * A request's body. A server that refuses it in mid-flight answers and hangs up, so a failed write only ends the
 * sending: the answer, if there is one, says more than "connection reset" and may show that retrying is pointless.
 */
final class StreamedBody extends AbstractHttpEntity {
    private final Payload content;
    private boolean cutOff;

    StreamedBody(Payload content) {
        super((String) null, null);
        this.content = content;
    }

    boolean wasCutOff() {
        return cutOff;
    }

    @Override
    public long getContentLength() {
        return content.size();
    }

    @Override
    public InputStream getContent() {
        return content.open();
    }

    @Override
    public void writeTo(OutputStream socket) throws IOException {
        cutOff = false;
        OutputStream watched = new OutputStream() {
            @Override
            public void write(int value) throws IOException {
                socket.write(value);
            }

            @Override
            public void write(byte[] bytes, int start, int count) throws IOException {
                cutOff = true;
                socket.write(bytes, start, count);
                cutOff = false;
            }
        };
        try {
            Blocks.copy(getContent(), watched, Long.MAX_VALUE);
        } catch (IOException e) {
            if (!cutOff) {
                throw e;
            }
        }
    }

    /** A proxy's challenge needs the body again. */
    @Override
    public boolean isRepeatable() {
        return true;
    }

    @Override
    public boolean isStreaming() {
        return false;
    }

    @Override
    public void close() {}
}
