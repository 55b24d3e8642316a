package dev.lifeboat.bench;

import dev.lifeboat.core.job.Units;
import dev.lifeboat.it.fixture.Command;
import dev.lifeboat.it.fixture.DatabaseServer;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Loopback;
import dev.lifeboat.it.fixture.Minio;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Repo;
import dev.lifeboat.it.fixture.Scratch;
import dev.lifeboat.it.fixture.Tools;
import dev.lifeboat.it.fixture.Toxiproxy;
import eu.rekawek.toxiproxy.model.ToxicDirection;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Streams a real mariabackup stream to and from MinIO, beside aws, rclone and mc. Arguments, all optional: the scale of
 * the database, the number of rounds, and which of {@code loopback}, {@code link}, {@code memory}, {@code untuned}
 * and {@code clients} to run.
 */
public final class StreamBench {
    private static final double SCALE_FOR_1_GB = 2;
    private static final int ONE_WAY_MILLIS = 45;
    private static final int KILOBYTES_PER_SECOND = 8000;
    private static final int LONGER = 10;
    private static final String LIFEBOAT = "lifeboat --compress none";
    private static final String LIFEBOAT_DEFAULT = "lifeboat (zstd, its default)";
    private static final String TUNED_RCLONE = "rclone, 16 x 10 MB";
    private static final String AWS = "aws";

    private final Minio minio;
    private final String bucket;
    private final Path stream;
    private final long bytes;
    private final int rounds;

    private StreamBench(Minio minio, Path stream, int rounds) throws IOException {
        this.minio = minio;
        this.bucket = minio.newBucket();
        this.stream = stream;
        this.bytes = Files.size(stream);
        this.rounds = rounds;
    }

    public static void main(String[] args) throws Exception {
        double scale = args.length > 0 ? Double.parseDouble(args[0]) : SCALE_FOR_1_GB;
        int rounds = args.length > 1 ? Integer.parseInt(args[1]) : 3;
        List<String> parts = args.length > 2
                ? List.of(args).subList(2, args.length)
                : List.of("loopback", "link", "memory", "untuned", "clients");
        if (parts.contains("clients")) {
            S3ClientBench.run(scale / SCALE_FOR_1_GB, rounds);
            if (parts.size() == 1) {
                System.exit(0);
            }
        }
        if (!Files.exists(Lifeboat.PROGRAM.resolveSibling("../lib/lifeboat.jsa"))) {
            System.out.println("This build has no class-data archive, so it starts more slowly than the shipped one.");
        }
        Path stream = Scratch.folder().resolve("stream");
        try (DatabaseServer server = Dataset.films(scale).server(Product.MARIADB)) {
            Command.of(
                            Product.MARIADB.program("mariabackup"),
                            "--no-defaults",
                            "--backup",
                            "--stream=xbstream",
                            "--user=root")
                    .with("--socket=" + server.socket(), "--datadir=" + server.datadir())
                    .stdout(stream)
                    .succeed();
        }
        try (Minio minio = Minio.start()) {
            StreamBench bench = new StreamBench(minio, stream, rounds);
            Report.atLeast("size of the stream, GB", bench.bytes / 1e9, 1);
            if (parts.contains("loopback")) {
                bench.loopback();
            }
            if (parts.contains("link")) {
                overLongLink(minio, bench::upload);
                overLongLink(minio, bench::download);
            }
            if (parts.contains("memory")) {
                bench.memory();
            }
            if (parts.contains("untuned")) {
                overLongLink(minio, bench::untuned);
            }
        }
        System.exit(0);
    }

    private void loopback() {
        Report.heading("Upload over loopback");
        int port = minio.port();
        Map<String, Supplier<Command>> contenders = new LinkedHashMap<>();
        contenders.put(AWS, () -> piped(aws(port, "-", object())));
        contenders.put("rclone", () -> piped(rclone(port)));
        contenders.put("mc", () -> piped(minio.mc("pipe", "--quiet", "test/" + bucket + "/object")));
        contenders.put(LIFEBOAT, () -> piped(put(port, "--compress", "none")));
        Map<String, Measurement> results = race(contenders, this::emptyBucket);
        once(LIFEBOAT_DEFAULT, piped(put(port)));
        Measurement ours = results.get(LIFEBOAT);
        double lead = Stream.of(AWS, "rclone", "mc")
                .mapToDouble(peer -> ours.timesAsFastAs(results.get(peer)))
                .min()
                .orElseThrow();
        Report.atLeast("times the best peer", lead, 1.2);
        Report.atMost("RSS, MB", ours.rssMb(), 185);
    }

    static void overLongLink(Minio minio, IntConsumer measure) throws IOException {
        try (Toxiproxy.Link link = Toxiproxy.to(minio.port())) {
            for (ToxicDirection direction : ToxicDirection.values()) {
                link.proxy().toxics().latency("latency-" + direction, direction, ONE_WAY_MILLIS);
                link.proxy().toxics().bandwidth("bandwidth-" + direction, direction, KILOBYTES_PER_SECOND);
            }
            measure.accept(link.port());
        }
    }

    private void untuned(int port) {
        Report.heading("Upload over the long link, peers at their defaults");
        once(AWS, piped(aws(port, "-", object())));
        once("rclone", piped(rclone(port)));
    }

    private void upload(int port) {
        Report.heading("Upload over a long link: 45 ms each way, 8 MB/s a connection");
        Map<String, Supplier<Command>> contenders = new LinkedHashMap<>();
        contenders.put(
                TUNED_RCLONE, () -> piped(rclone(port).with("--s3-upload-concurrency=16", "--s3-chunk-size=10M")));
        contenders.put(LIFEBOAT, () -> piped(put(port, "--compress", "none")));
        Map<String, Measurement> results = race(contenders, this::emptyBucket);
        once(LIFEBOAT_DEFAULT, piped(put(port)));
        Report.atLeast("times the tuned rclone", results.get(LIFEBOAT).timesAsFastAs(results.get(TUNED_RCLONE)), 1.5);
        Report.atMost("RSS, MB", results.get(LIFEBOAT).rssMb(), 417);
    }

    private void download(int port) {
        Report.heading("Download over the long link");
        aws(minio.port(), stream.toString(), object()).succeed();
        piped(put(minio.port(), "--compress", "none")).succeed();
        piped(Lifeboat.asShipped("put", repo(minio.port()), "packed")).succeed();
        Map<String, Supplier<Command>> contenders = new LinkedHashMap<>();
        contenders.put(AWS, () -> compared(aws(port, object(), "-")));
        contenders.put(LIFEBOAT, () -> compared(Lifeboat.asShipped("get", repo(port), "backup")));
        Map<String, Measurement> results = race(contenders, () -> {});
        once(LIFEBOAT_DEFAULT, compared(Lifeboat.asShipped("get", repo(port), "packed")));
        Report.atLeast("times aws", results.get(LIFEBOAT).timesAsFastAs(results.get(AWS)), 3.5);
    }

    private void memory() throws InterruptedException {
        Report.heading("Memory for a stream ten times as long, over loopback");
        if (stream.toFile().getUsableSpace() < (LONGER + 1) * bytes) {
            System.out.println(
                    "Not measured: it needs " + Units.size((LONGER + 1) * bytes) + " free in " + stream.getParent());
            return;
        }
        Measurement shorter = once(LIFEBOAT, piped(put(minio.port(), "--compress", "none")));
        Path pipe = stream.resolveSibling("pipe");
        Command.of("mkfifo", pipe).succeed();
        Thread writer = new Thread(() -> RepeatedStream.write(stream, LONGER, pipe));
        writer.setDaemon(true);
        writer.start();
        Measurement longer =
                Measurement.of(put(minio.port(), "--compress", "none").stdin(pipe));
        writer.join();
        Report.row(LIFEBOAT + ", ten times", longer, LONGER * bytes);
        // The leeway is for two chunks and the compiler's work, which differ between any two runs.
        Report.atMost("RSS, long over short", longer.rssMb() / shorter.rssMb(), 1.15);
        Report.atMost("RSS of the long one, MB", longer.rssMb(), 185);
        emptyBucket();
    }

    /** For what no speed target rests on: three runs of each would double the benchmark's time. */
    private Measurement once(String name, Command command) {
        Measurement run = Report.row(name + ", one run", Measurement.of(command), bytes);
        emptyBucket();
        return run;
    }

    private Map<String, Measurement> race(Map<String, Supplier<Command>> contenders, Runnable afterEach) {
        return race(contenders, rounds, bytes, afterEach);
    }

    /** The contenders take turns, so that a slow spell of the machine hits them alike. */
    static Map<String, Measurement> race(
            Map<String, Supplier<Command>> contenders, int rounds, long bytes, Runnable afterEach) {
        Map<String, List<Measurement>> runs = new LinkedHashMap<>();
        for (int round = 0; round < rounds; round++) {
            contenders.forEach((name, command) -> {
                runs.computeIfAbsent(name, unused -> new ArrayList<>()).add(Measurement.of(command.get()));
                afterEach.run();
            });
        }
        Map<String, Measurement> medians = new HashMap<>();
        runs.forEach((name, list) -> medians.put(name, Report.row(name, Measurement.median(list), bytes)));
        return medians;
    }

    private Command put(int port, String... options) {
        return Lifeboat.asShipped("put", repo(port), "backup", List.of(options));
    }

    private Command aws(int port, String from, String to) {
        return Command.of(Tools.program("aws"), "--endpoint-url", Loopback.url(port), "s3", "cp", "--quiet", from, to)
                .env(minio.environment(port));
    }

    private Command rclone(int port) {
        return Command.of(Tools.program("rclone"), "rcat", ":s3:" + bucket + "/object")
                .with(
                        "--s3-provider=Minio",
                        "--s3-env-auth",
                        "--s3-no-check-bucket",
                        "--s3-endpoint=" + Loopback.url(port))
                .env(minio.environment(port));
    }

    /** Through a pipe, as from the backup program. */
    private Command piped(Command upload) {
        return upload.under("bash", "-o", "pipefail", "-c", "cat \"$0\" | \"$@\"", stream);
    }

    private Command compared(Command download) {
        return download.under("bash", "-o", "pipefail", "-c", "\"$@\" | cmp - \"$0\"", stream);
    }

    private Repo repo(int port) {
        return new Repo("s3://" + bucket + "/repo", minio.environment(port));
    }

    private String object() {
        return "s3://" + bucket + "/object";
    }

    private void emptyBucket() {
        empty(minio, bucket);
    }

    static void empty(Minio minio, String bucket) {
        minio.mc("rm", "--recursive", "--force", "test/" + bucket).succeed();
        minio.emptyTrash();
    }
}
