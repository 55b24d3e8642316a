package dev.lifeboat.core.server;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Secret;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Works out which server is meant. Flags beat the profile, which beats the option files. A variable of the environment
 * beats the profile but, as for the {@code mysql} client, not an option file.
 *
 * <p>Both maps are keyed by the client's option names: host, port, socket, protocol, user, password, ssl-mode, ssl-ca,
 * ssl-cert, ssl-key, compress, defaults-file, defaults-extra-file, no-defaults and login-path. A switch takes "true".
 */
public final class ConnectionOptions {
    private static final List<String> GROUPS =
            List.of("client", "client-server", "client-mariadb", "mysql", "mariadb-client", "lifeboat");
    private static final Map<String, String> VARIABLES = Map.of(
            "host", "MYSQL_HOST", "port", "MYSQL_TCP_PORT", "socket", "MYSQL_UNIX_PORT", "password", "MYSQL_PWD");
    private static final List<Path> USUAL_SOCKETS = Stream.of(
                    "/run/mysqld/mysqld.sock", "/var/lib/mysql/mysql.sock", "/tmp/mysql.sock")
            .map(Path::of)
            .toList();

    /** Weakest first. */
    private enum Origin {
        UNSET,
        FILES,
        PROFILE,
        FLAGS
    }

    private final Map<String, String> flags;
    private final Map<String, String> profile;
    private final Map<String, String> environment;
    private final List<Path> systemFiles;
    private final List<Path> usualSockets;
    private final Map<String, String> files = new HashMap<>();
    private boolean filesAskForPassword;

    ConnectionOptions(
            Map<String, String> flags,
            Map<String, String> profile,
            Map<String, String> environment,
            List<Path> systemFiles,
            List<Path> usualSockets) {
        this.flags = flags;
        this.profile = profile;
        this.environment = environment;
        this.systemFiles = systemFiles;
        this.usualSockets = usualSockets;
    }

    /** The prompt asks for the password, where an option file has {@code password} without a value */
    public static ServerSettings resolve(
            Map<String, String> flags,
            Map<String, String> profile,
            Map<String, String> environment,
            Supplier<Secret> prompt,
            Job job) {
        return new ConnectionOptions(flags, profile, environment, OptionFiles.SYSTEM, USUAL_SOCKETS)
                .resolve(prompt, job);
    }

    ServerSettings resolve(Supplier<Secret> prompt, Job job) {
        readFiles(job);
        String host = value("host").filter(name -> !name.isEmpty()).orElse("localhost");
        int port = value("port").map(ConnectionOptions::port).orElse(ServerSettings.DEFAULT_PORT);
        boolean ask = filesAskForPassword && !flags.containsKey("password") && !profile.containsKey("password");
        Tls tls = new Tls(tlsMode(), path("ssl-ca"), path("ssl-cert"), path("ssl-key"));
        if (value("ssl-crl")
                .or(() -> value("ssl-crlpath"))
                .or(() -> value("ssl-capath"))
                .isPresent()) {
            job.warn("Lifeboat does not read ssl-capath, ssl-crl or ssl-crlpath, which an option file sets.");
        }
        return new ServerSettings(
                host,
                port,
                socket(host, port),
                value("user").orElse(System.getProperty("user.name")),
                ask ? prompt.get() : new Secret(value("password").orElse("")),
                tls,
                isOn("compress")
                        || value("compression-algorithms")
                                .filter(list -> list.contains("z"))
                                .isPresent());
    }

    private void readFiles(Job job) {
        Optional<String> loginPath = value("login-path");
        List<String> groups = Stream.concat(GROUPS.stream(), loginPath.stream()).toList();
        List<OptionFiles.Option> options = new OptionFiles(
                        systemFiles,
                        path("defaults-file"),
                        path("defaults-extra-file"),
                        isOn("no-defaults"),
                        environment)
                .read(groups, job);
        // The mysql client carries on without it, and so may reach another server than was meant.
        if (loginPath.isPresent() && options.stream().noneMatch(option -> isGroup(option, loginPath.get()))) {
            throw Failure.usage(
                    "There is no login path named %s.".formatted(loginPath.get()),
                    "`mysql_config_editor print --all` lists those of this user.");
        }
        for (OptionFiles.Option option : options) {
            String name = option.name().equals("password1") ? "password" : option.name();
            String value = option.value();
            if (name.equals("password")) {
                filesAskForPassword = value == null;
            }
            if (name.startsWith("skip-") || name.startsWith("disable-")) {
                files.put(name.substring(name.indexOf('-') + 1), name.endsWith("-password") ? "" : "false");
            } else {
                files.put(name.replaceFirst("^enable-", ""), value == null ? "true" : value);
            }
        }
    }

    private boolean isGroup(OptionFiles.Option option, String name) {
        return option.group().equalsIgnoreCase(name)
                || option.group().equalsIgnoreCase(name + environment.getOrDefault("MYSQL_GROUP_SUFFIX", ""));
    }

    /** Null for TCP. Where a socket and an address are both given, the stronger origin wins. */
    private @Nullable Path socket(String host, int port) {
        String protocol = value("protocol").orElse("").toUpperCase(Locale.ROOT);
        if (!List.of("", "TCP", "SOCKET").contains(protocol)) {
            throw Failure.usage("Cannot connect with the protocol %s.".formatted(protocol), "Use TCP or SOCKET.");
        }
        Path given = path("socket");
        Origin socket = origin("socket");
        boolean remote = !host.equals("localhost") && origin("host").compareTo(socket) >= 0;
        boolean byPort = origin("port").compareTo(socket) > 0
                && (origin("port") != Origin.FILES || port != ServerSettings.DEFAULT_PORT);
        if (protocol.equals("TCP") && origin("protocol").compareTo(socket) >= 0) {
            return null;
        }
        if (!protocol.equals("SOCKET") && (remote || byPort)) {
            return null;
        }
        return given != null
                ? given
                : usualSockets.stream()
                        .filter(Files::exists)
                        .findFirst()
                        .orElseGet(() -> protocol.equals("SOCKET") ? usualSockets.get(0) : null);
    }

    /** MySQL's spelling first, then what MariaDB's switches and a CA file imply. */
    private Tls.Mode tlsMode() {
        Optional<Tls.Mode> stated = value("ssl-mode").map(Tls.Mode::parse);
        if (stated.isPresent()) {
            return stated.get();
        }
        if (value("ssl").isPresent() && !isOn("ssl") && origin("ssl-ca").compareTo(Origin.FILES) <= 0) {
            return Tls.Mode.DISABLED;
        }
        if (isOn("ssl-verify-server-cert")) {
            return Tls.Mode.VERIFY_IDENTITY;
        }
        return path("ssl-ca") != null ? Tls.Mode.VERIFY_CA : isOn("ssl") ? Tls.Mode.REQUIRED : Tls.Mode.PREFERRED;
    }

    private Optional<String> value(String name) {
        Optional<String> variable =
                Optional.ofNullable(VARIABLES.get(name)).map(environment::get).filter(text -> !text.isEmpty());
        return Optional.ofNullable(flags.get(name))
                .or(() -> profile.containsKey(name) ? variable : Optional.empty())
                .or(() -> Optional.ofNullable(profile.get(name)))
                .or(() -> Optional.ofNullable(files.get(name)))
                .or(() -> variable);
    }

    private Origin origin(String name) {
        if (flags.containsKey(name)) {
            return Origin.FLAGS;
        }
        if (profile.containsKey(name)) {
            return Origin.PROFILE;
        }
        return value(name).isPresent() ? Origin.FILES : Origin.UNSET;
    }

    private boolean isOn(String name) {
        return value(name).filter(text -> text.matches("(?i)1|on|true")).isPresent();
    }

    private @Nullable Path path(String name) {
        return value(name)
                .filter(text -> !text.isEmpty())
                .map(text -> text.startsWith("~/") ? environment.getOrDefault("HOME", "~") + text.substring(1) : text)
                .map(Path::of)
                .orElse(null);
    }

    private static int port(String text) {
        if (!text.matches("\\d{1,5}")) {
            throw Failure.usage("'%s' is not a port.".formatted(text), "Give a number from 1 to 65535.");
        }
        int port = Integer.parseInt(text);
        return port == 0 ? ServerSettings.DEFAULT_PORT : port;
    }
}
