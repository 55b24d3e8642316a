package dev.lifeboat.bench;

import dev.lifeboat.core.storage.s3.ChunkUploader;
import dev.lifeboat.core.storage.s3.ChunkUploader.Variant;
import dev.lifeboat.it.fixture.Command;
import dev.lifeboat.it.fixture.Minio;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Whether the store's own HTTP client and signer are worth keeping: each against the SDK's, all else being equal. */
record S3ClientBench(Minio minio, String bucket, int rounds) {
    private static final int CHUNKS_IN_1_GB = 96;

    static void run(double gigabytes, int rounds) throws IOException {
        int chunks = (int) Math.ceil(gigabytes * CHUNKS_IN_1_GB);
        try (Minio minio = Minio.start()) {
            S3ClientBench bench = new S3ClientBench(minio, minio.newBucket(), rounds);
            bench.compare("loopback", minio.port(), chunks, 4);
            StreamBench.overLongLink(minio, port -> bench.compare("the long link", port, (chunks + 1) / 2, 16));
        }
    }

    private void compare(String way, int port, int chunks, int parallel) {
        Report.heading(
                "Our S3 client and signer against the SDK's, over %s, %d requests at once".formatted(way, parallel));
        Map<String, Supplier<Command>> contenders = new LinkedHashMap<>();
        for (Variant variant : Variant.values()) {
            contenders.put(
                    variant.name(),
                    () -> Command.of(Path.of(System.getProperty("java.home"), "bin/java"), "-XX:+UseSerialGC")
                            .with("-cp", absoluteClassPath(), ChunkUploader.class.getName())
                            .with(variant, "s3://" + bucket, chunks, parallel)
                            .env(minio.environment(port)));
        }
        Map<String, Measurement> results = StreamBench.race(
                contenders, rounds, (long) chunks * ChunkUploader.CHUNK, () -> StreamBench.empty(minio, bucket));
        Measurement ours = results.get(Variant.OURS.name());
        Report.atLeast(
                "BulkHttpClient, times the SDK's client",
                ours.timesAsFastAs(results.get(Variant.SDK_CLIENT.name())),
                1);
        Report.atLeast(
                "Md5SignedBodies, times the SDK's signer",
                ours.timesAsFastAs(results.get(Variant.SDK_SIGNER.name())),
                1);
    }

    /** A child starts in another folder. */
    private static String absoluteClassPath() {
        return Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .map(entry -> Path.of(entry).toAbsolutePath().toString())
                .collect(Collectors.joining(File.pathSeparator));
    }
}
