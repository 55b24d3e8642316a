import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** Writes lib/classlist, the classes worth archiving, by watching the program start. Arguments: its folder, a scratch folder. */
public final class StartupClasses {
    private StartupClasses() {}

    public static void main(String[] args) throws IOException, InterruptedException {
        Path home = Path.of(args[0]);
        Path scratch = Path.of(args[1]);
        Set<String> classes = new LinkedHashSet<>();
        HttpServer bucket = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        Map<String, byte[]> objects = new TreeMap<>();
        bucket.createContext("/", exchange -> answer(exchange, objects));
        bucket.start();
        try {
            String endpoint = "http://127.0.0.1:" + bucket.getAddress().getPort();
            classes.addAll(loadedBy(home, scratch, "put", "-r", "s3://bucket", "--s3-endpoint", endpoint, "a"));
            classes.addAll(loadedBy(home, scratch, "put", "-r", "repo", "a"));
            classes.addAll(loadedBy(home, scratch, "get", "-r", "repo", "a"));
        } finally {
            bucket.stop(0);
        }
        // There is no server to watch the driver with, so its jars go in whole.
        try (DirectoryStream<Path> jars = Files.newDirectoryStream(
                home.resolve("lib"), "{lifeboat-core,lifeboat-cli,mysql-connector,Hikari}*.jar")) {
            for (Path jar : jars) {
                classes.addAll(classesIn(jar));
            }
        }
        Files.write(home.resolve("lib/classlist"), classes);
    }

    private static List<String> loadedBy(Path home, Path scratch, String... arguments)
            throws IOException, InterruptedException {
        List<String> command =
                new ArrayList<>(List.of(home.resolve("bin/lifeboat").toString()));
        command.addAll(List.of(arguments));
        command.add("--quiet");
        ProcessBuilder run = new ProcessBuilder(command)
                .directory(scratch.toFile())
                .redirectInput(home.resolve("bin/lifeboat").toFile())
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .redirectError(scratch.resolve("errors").toFile());
        run.environment().keySet().retainAll(Set.of("PATH", "JAVA_HOME"));
        run.environment()
                .putAll(Map.of(
                        "HOME", scratch.toString(),
                        "LIFEBOAT_JAVA_OPTS", "-XX:TieredStopAtLevel=1 -XX:DumpLoadedClassList=loaded",
                        "AWS_ACCESS_KEY_ID", "none",
                        "AWS_SECRET_ACCESS_KEY", "none",
                        "AWS_REGION", "us-east-1",
                        "AWS_EC2_METADATA_DISABLED", "true"));
        if (run.start().waitFor() != 0) {
            throw new IOException(command + " failed: " + Files.readString(scratch.resolve("errors")));
        }
        // Ids number the classes of one run, and would clash between runs.
        return Files.readAllLines(scratch.resolve("loaded")).stream()
                .filter(line -> !line.contains(" source: "))
                .map(line -> line.replaceFirst(" id: \\d+$", ""))
                .toList();
    }

    private static List<String> classesIn(Path jar) throws IOException {
        try (ZipFile zip = new ZipFile(jar.toFile())) {
            return zip.stream()
                    .map(ZipEntry::getName)
                    .filter(name -> name.endsWith(".class") && !name.matches(".*(-|/xdevapi/|/x/).*"))
                    .map(name -> name.substring(0, name.lastIndexOf('.')))
                    .toList();
        }
    }

    /** Just enough of S3 for one put. */
    private static void answer(HttpExchange exchange, Map<String, byte[]> objects) throws IOException {
        try (exchange) {
            String key = exchange.getRequestURI().getPath().replaceFirst("^/bucket/?", "");
            byte[] body = objects.get(key);
            if (exchange.getRequestMethod().equals("PUT")) {
                objects.put(key, exchange.getRequestBody().readAllBytes());
                body = new byte[0];
            } else if (key.isEmpty()) {
                body = listing(objects, exchange.getRequestURI().getQuery().replaceFirst(".*prefix=([^&]*).*", "$1"));
            }
            exchange.sendResponseHeaders(body == null ? 404 : 200, body == null || body.length == 0 ? -1 : body.length);
            if (body != null && body.length > 0) {
                exchange.getResponseBody().write(body);
            }
        }
    }

    private static byte[] listing(Map<String, byte[]> objects, String prefix) {
        StringBuilder xml = new StringBuilder("<ListBucketResult><IsTruncated>false</IsTruncated>");
        objects.forEach((key, bytes) -> {
            if (key.startsWith(prefix)) {
                xml.append("<Contents><Key>%s</Key><Size>%d</Size><LastModified>%s</LastModified></Contents>"
                        .formatted(key, bytes.length, Instant.now()));
            }
        });
        return xml.append("</ListBucketResult>").toString().getBytes(StandardCharsets.UTF_8);
    }
}
