import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.DirectoryStream;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.Handle;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/**
 * Writes lib/classlist, the classes and lambdas worth archiving. It watches the program store a stream, and reads the
 * rest from class files, since a build has no server to watch it with. Arguments: its folder, a scratch folder.
 */
public final class StartupClasses {
    /**
     * What talking to a server takes: Lifeboat itself, the driver, and TLS. Azure's jars are signed, which keeps them and
     * our classes that extend them out of an archive.
     */
    private static final Pattern WHOLE_PACKAGES = Pattern.compile(String.join(
            "|",
            "dev/lifeboat/(?!gui/|core/storage/azure/).*",
            "com/mysql/cj/(?!xdevapi/|x/|protocol/x/|jdbc/ha/|admin/|otel/|jdbc/integration/).*",
            "(com/zaxxer/hikari(/pool|/util)?|org/newsclub/net/unix|net/jpountz/xxhash|picocli)/[^/]*",
            "(java/util(/stream|/regex)?|sun/nio/cs|com/google/common/base)/[^/]*",
            "(java/security(/cert|/spec|/interfaces)?|javax/crypto(/spec)?|javax/net/ssl)/[^/]*",
            "(sun/security/(ssl|ec|ec/ed|ec/point|rsa|x509|provider|util|util/math.*)|com/sun/crypto/provider)/[^/]*"));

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
            Files.writeString(
                    scratch.resolve("profiles.toml"),
                    "[repositories.a]\nlocation = 'repo'\n[profiles.a]\nrepository = 'a'\n");
            classes.addAll(loadedBy(home, scratch, "keygen", "--output", "key"));
            String recipient = Files.readString(scratch.resolve("key")).replaceFirst("(?s).*(age1\\w+).*", "$1");
            classes.addAll(loadedBy(home, scratch, "put", "-r", "sealed", "--recipient", recipient, "a"));
            classes.addAll(loadedBy(home, scratch, "get", "-r", "sealed", "--identity", "key", "a"));
            classes.addAll(loadedBy(home, scratch, "list", "--config", "profiles.toml", "--profile", "a", "--json"));
        } finally {
            bucket.stop(0);
        }
        try (Stream<Path> modules = Files.list(Path.of(URI.create("jrt:/")));
                DirectoryStream<Path> jars = Files.newDirectoryStream(home.resolve("lib"), "*.jar")) {
            for (Path module : modules.filter(path -> path.toString().matches(".*/(java.base|jdk.crypto.ec)"))
                    .toList()) {
                addWholePackages(module, classes);
            }
            for (Path jar : jars) {
                try (FileSystem files = FileSystems.newFileSystem(jar)) {
                    addWholePackages(files.getPath("/"), classes);
                }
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

    private static void addWholePackages(Path root, Set<String> classes) throws IOException {
        try (Stream<Path> files = Files.walk(root)) {
            for (Path file : files.sorted().toList()) {
                String name = root.relativize(file).toString();
                if (name.endsWith(".class")
                        && !name.contains("-")
                        && WHOLE_PACKAGES.matcher(name).matches()) {
                    addClass(Files.readAllBytes(file), classes);
                }
            }
        }
    }

    /** With the classes that it calls and the lambdas that it makes, where those are many. */
    private static void addClass(byte[] file, Set<String> classes) {
        ClassReader reader = new ClassReader(file);
        String name = reader.getClassName();
        classes.add(name);
        if (!name.matches("(dev/lifeboat|com/mysql|org/newsclub)/.*|java/util/(Comparator|stream/Collectors)")) {
            return;
        }
        MethodVisitor calls = new MethodVisitor(Opcodes.ASM9) {
            @Override
            public void visitMethodInsn(int opcode, String owner, String method, String type, boolean onInterface) {
                if (owner.matches("(java|com/google/common|org/apache/commons)/.*")) {
                    classes.add(owner);
                }
            }

            @Override
            public void visitInvokeDynamicInsn(String method, String type, Handle factory, Object... arguments) {
                // Java 17 crashes on a lambda whose interface it cannot archive, such as one of picocli's.
                if (factory.getName().equals("metafactory")
                        && type.matches(".*\\)L(java|dev/lifeboat|com/mysql|org/newsclub)/.*")) {
                    classes.addAll(lambda(name, method, type, arguments));
                }
            }
        };
        reader.accept(
                new ClassVisitor(Opcodes.ASM9) {
                    @Override
                    public MethodVisitor visitMethod(
                            int access, String method, String type, String generic, String[] thrown) {
                        return calls;
                    }
                },
                ClassReader.SKIP_DEBUG | ClassReader.SKIP_FRAMES);
    }

    /** A lambda and the method handles that make it, as {@code -XX:DumpLoadedClassList} would list them. */
    private static List<String> lambda(String caller, String method, String type, Object... arguments) {
        Handle body = (Handle) arguments[1];
        String kind = switch (body.getTag()) {
            case Opcodes.H_INVOKEVIRTUAL -> "REF_invokeVirtual";
            case Opcodes.H_INVOKESTATIC -> "REF_invokeStatic";
            case Opcodes.H_INVOKESPECIAL -> "REF_invokeSpecial";
            case Opcodes.H_NEWINVOKESPECIAL -> "REF_newInvokeSpecial";
            default -> "REF_invokeInterface";
        };
        String proxy = "@lambda-proxy %s %s %s %s %s %s %s %s %s"
                .formatted(
                        caller,
                        method,
                        type,
                        arguments[0],
                        kind,
                        body.getOwner(),
                        body.getName(),
                        body.getDesc(),
                        arguments[2]);
        String captured = basicTypes(Type.getArgumentTypes(type));
        List<String> lines = new ArrayList<>(List.of(
                proxy,
                form("DirectMethodHandle$Holder newInvokeSpecial", "L" + captured, "L"),
                form("DirectMethodHandle$Holder invokeSpecial", "LL" + captured, "V"),
                form("Invokers$Holder linkToTargetMethod", captured + "L", "L")));
        String taken = basicTypes(Type.getArgumentTypes(body.getDesc()));
        String returned = basicTypes(Type.getReturnType(body.getDesc()));
        if (body.getTag() == Opcodes.H_INVOKESTATIC) {
            lines.add(form("DirectMethodHandle$Holder invokeStatic", "L" + taken, returned));
        } else if (body.getTag() == Opcodes.H_INVOKEVIRTUAL) {
            lines.add(form("DirectMethodHandle$Holder invokeSpecial", "LL" + taken, returned));
        }
        return lines;
    }

    /** The runtime writes a run of three or more like types as one and a count. */
    private static String form(String method, String taken, String returned) {
        String counted = Pattern.compile("(.)\\1{2,}")
                .matcher(taken)
                .replaceAll(run -> "$1" + run.group().length());
        return "@lambda-form-invoker [LF_RESOLVE] java.lang.invoke.%s %s_%s".formatted(method, counted, returned);
    }

    private static String basicTypes(Type... types) {
        return Stream.of(types)
                .map(type ->
                        type.getDescriptor().substring(0, 1).replace('[', 'L').replaceFirst("[ZBCS]", "I"))
                .collect(Collectors.joining());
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
