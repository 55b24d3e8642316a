package dev.lifeboat.it.physical;

import dev.lifeboat.it.fixture.Command;
import dev.lifeboat.it.fixture.Database;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;

/** Sits between Lifeboat and a donor, and lets a test act as the first message of one of CLONE's stages passes. */
final class StageProxy implements AutoCloseable, Command.Target {
    private final Database donor;
    private final int stage;
    private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final List<Socket> sockets = new CopyOnWriteArrayList<>();
    private final CountDownLatch reached = new CountDownLatch(1);
    private final CountDownLatch resumed = new CountDownLatch(1);
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private volatile Socket receiving;

    StageProxy(Database donor, int stage) throws IOException {
        this.donor = donor;
        this.stage = stage;
        inBackground(() -> {
            while (true) {
                Socket client = listener.accept();
                Socket server = new Socket(InetAddress.getLoopbackAddress(), donor.port());
                client.setTcpNoDelay(true);
                server.setTcpNoDelay(true);
                sockets.addAll(List.of(client, server));
                inBackground(() -> {
                    try (server) {
                        return client.getInputStream().transferTo(server.getOutputStream());
                    }
                });
                inBackground(() -> passAnswers(server, client));
            }
        });
    }

    /** Whether the copy has come to the stage, where it then stands still. */
    boolean isReached() {
        return reached.getCount() == 0;
    }

    void resume() {
        resumed.countDown();
    }

    /** Drops the one connection that carries the copy. */
    void cut() throws IOException {
        receiving.close();
    }

    @Override
    public List<String> arguments() {
        return Stream.concat(donor.via(listener.getLocalPort()).arguments().stream(), Stream.of("--ssl-mode=DISABLED"))
                .toList();
    }

    @Override
    public void close() throws IOException {
        listener.close();
        threads.shutdownNow();
        for (Socket socket : sockets) {
            socket.close();
        }
    }

    private Void passAnswers(Socket server, Socket client) throws IOException, InterruptedException {
        try (client) {
            DataInputStream in = new DataInputStream(new BufferedInputStream(server.getInputStream()));
            while (true) {
                int header = in.readInt();
                ByteBuffer packet = ByteBuffer.allocate(4 + (Integer.reverseBytes(header) & 0xFFFFFF))
                        .putInt(header);
                in.readFully(packet.array(), 4, packet.remaining());
                // A descriptor of InnoDB's, of the length and type of a state.
                if (packet.capacity() == 53
                        && packet.getShort(4) == 0x020C
                        && packet.getInt(15) == 3
                        && packet.getInt(19) == stage) {
                    receiving = client;
                    reached.countDown();
                    resumed.await();
                }
                client.getOutputStream().write(packet.array());
            }
        }
    }

    /** The work ends with an exception when either end has gone, which is what these tests are about. */
    private void inBackground(Callable<?> work) {
        threads.execute(new FutureTask<>(work));
    }
}
