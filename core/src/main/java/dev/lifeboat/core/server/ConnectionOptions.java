package dev.lifeboat.core.server;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.job.Secret;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Works out which server is meant. Flags beat the profile, which beats the option files. A variable of the environment
 * beats the profile but, as for the {@code mysql} client, not an option file.
 *
 * <p>A stored password goes only to the user and the server that it is stored for, whatever overrides those.
 *
 * <p>Options are keyed by the client's names: host, port, socket, protocol, user, password, ssl-mode, ssl-ca, ssl-cert,
 * ssl-key, get-server-public-key, server-public-key-path, compress, defaults-file, defaults-extra-file, no-defaults and
 * login-path. A switch takes "true".
 */
public final class ConnectionOptions {
    private static final List<String> GROUPS =
            List.of("client", "client-server", "client-mariadb", "mysql", "mariadb-client", "lifeboat");
    private static final Map<String, String> VARIABLES =
            Map.of("host", "MYSQL_HOST", "port", "MYSQL_TCP_PORT", "socket", "MYSQL_UNIX_PORT");
    private static final String PASSWORD_VARIABLE = "MYSQL_PWD";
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

    /**
     * A server of the configuration file.
     *
     * @param password asked only if its answer will be sent
     * @param chosenByName whether the user picked this server, so that no variable may override it
     */
    public record Saved(
            Map<String, String> options, @Nullable Supplier<Secret> password, boolean chosenByName) {
        public static final Saved NONE = new Saved(Map.of(), null, false);
    }

    private final Map<String, String> flags;
    private final Saved saved;
    private final Map<String, String> profile;
    private final Map<String, String> environment;
    private final List<Path> systemFiles;
    private final List<Path> usualSockets;
    private final Map<String, String> files = new HashMap<>();

    ConnectionOptions(
            Map<String, String> flags,
            Saved saved,
            Map<String, String> environment,
            List<Path> systemFiles,
            List<Path> usualSockets) {
        this.flags = flags;
        this.saved = saved;
        this.profile = saved.options();
        this.environment = environment;
        this.systemFiles = systemFiles;
        this.usualSockets = usualSockets;
    }

    /** The prompt asks for the password, where an option file has {@code password} without a value */
    public static ServerSettings resolve(
            Map<String, String> flags, Saved saved, Map<String, String> environment, Supplier<Secret> prompt, Job job) {
        return new ConnectionOptions(flags, saved, environment, OptionFiles.SYSTEM, USUAL_SOCKETS).resolve(prompt, job);
    }

    ServerSettings resolve(Supplier<Secret> prompt, Job job) {
        List<OptionFiles.Option> lines = readFiles();
        files.putAll(values(lines.stream()));
        ServerAddress server = address();
        String user = value("user").orElse(System.getProperty("user.name"));
        Tls tls = tls();
        boolean askForKey = value("get-server-public-key").isPresent()
                ? isOn("get-server-public-key")
                : ServerPublicKey.defaultFor(server).ask();
        return new ServerSettings(
                server.host(),
                server.port(),
                server.socket(),
                user,
                flags.containsKey("password")
                        ? new Secret(flags.get("password"))
                        : firstFitting(storedPasswords(lines, prompt), user, server, job),
                tls,
                new ServerPublicKey(askForKey, path("server-public-key-path")),
                isOn("compress")
                        || value("compression-algorithms")
                                .filter(list -> list.contains("z"))
                                .isPresent(),
                null);
    }

    private static Secret firstFitting(List<StoredPassword> passwords, String user, ServerAddress server, Job job) {
        List<String> objections = new ArrayList<>();
        for (StoredPassword password : passwords) {
            Optional<String> objection = password.objection(user, server);
            if (objection.isEmpty()) {
                return password.secret().get();
            }
            objections.add(objection.get());
        }
        objections.stream().findFirst().ifPresent(job::note);
        return new Secret("");
    }

    /** Strongest first. */
    private List<StoredPassword> storedPasswords(List<OptionFiles.Option> lines, Supplier<Secret> prompt) {
        List<StoredPassword> passwords = new ArrayList<>();
        if (saved.password() != null) {
            if (!saved.chosenByName()) {
                passwordOfEnvironment().ifPresent(passwords::add);
            }
            passwords.add(new StoredPassword("the configuration", saved.password(), List.of(savedOwner())));
        }
        for (int i = lines.size() - 1; i >= 0; i--) {
            OptionFiles.Option line = lines.get(i);
            String text = values(Stream.of(line)).get("password");
            if (text != null && line.value() == null && !text.isEmpty()) {
                passwords.add(new StoredPassword("the prompt", prompt, List.of()));
            } else if (text != null) {
                passwords.add(new StoredPassword(
                        "[%s] in %s".formatted(line.group(), line.file()),
                        () -> new Secret(text),
                        owners(line, lines)));
            }
        }
        passwordOfEnvironment().ifPresent(passwords::add);
        return passwords;
    }

    private Optional<StoredPassword> passwordOfEnvironment() {
        ServerAddress server = variable("MYSQL_HOST")
                .map(host -> host.equals("localhost")
                        ? layered(Map.of("host", host)).address()
                        : new ServerAddress(
                                host,
                                variable("MYSQL_TCP_PORT")
                                        .map(ConnectionOptions::port)
                                        .orElseGet(() -> address().port()),
                                null))
                .orElse(null);
        return variable(PASSWORD_VARIABLE)
                .map(text -> new StoredPassword(
                        PASSWORD_VARIABLE, () -> new Secret(text), List.of(new StoredPassword.Owner(null, server))));
    }

    /** Where the saved server alone leads. Without an address that is this machine, and not any server. */
    private StoredPassword.Owner savedOwner() {
        ConnectionOptions alone = layered(profile);
        return new StoredPassword.Owner(alone.value("user").orElse(null), alone.address());
    }

    /** A file that names no server holds a password for any, as users of the {@code mysql} client expect. */
    private List<StoredPassword.Owner> owners(OptionFiles.Option password, List<OptionFiles.Option> lines) {
        List<OptionFiles.Option> sameFile = lines.stream()
                .filter(line -> line.file().equals(password.file()))
                .toList();
        Map<String, String> group =
                values(sameFile.stream().filter(line -> line.group().equals(password.group())));
        Map<String, String> file = values(sameFile.stream());
        file.putAll(group);
        ServerAddress server = Stream.of(group, file)
                .filter(options -> options.containsKey("host") || options.containsKey("socket"))
                .findFirst()
                .map(options -> layered(options).address())
                .orElseGet(() -> file.containsKey("port")
                                && port(file.get("port")) != address().port()
                        ? layered(file).address()
                        : null);
        StoredPassword.Owner owner = new StoredPassword.Owner(file.getOrDefault("user", files.get("user")), server);
        return isNamedBySaved(password) ? List.of(owner, savedOwner()) : List.of(owner);
    }

    private boolean isNamedBySaved(OptionFiles.Option line) {
        return Stream.of("defaults-file", "defaults-extra-file")
                        .anyMatch(key ->
                                origin(key) == Origin.PROFILE && line.root().equals(path(key)))
                || (origin("login-path") == Origin.PROFILE
                        && isGroup(line, value("login-path").orElseThrow()));
    }

    /** These options over the files and the environment, with no flags and no profile. */
    private ConnectionOptions layered(Map<String, String> options) {
        Map<String, String> variables = new HashMap<>(saved.chosenByName() ? Map.of() : environment);
        variables.put("HOME", environment.getOrDefault("HOME", "~"));
        ConnectionOptions layered = new ConnectionOptions(options, Saved.NONE, variables, systemFiles, usualSockets);
        layered.files.putAll(files);
        return layered;
    }

    private List<OptionFiles.Option> readFiles() {
        Optional<String> loginPath = value("login-path");
        List<String> groups = Stream.concat(GROUPS.stream(), loginPath.stream()).toList();
        List<OptionFiles.Option> options = new OptionFiles(
                        systemFiles,
                        path("defaults-file"),
                        path("defaults-extra-file"),
                        isOn("no-defaults"),
                        environment)
                .read(groups);
        // The mysql client carries on without it, and so may reach another server than was meant.
        if (loginPath.isPresent() && options.stream().noneMatch(option -> isGroup(option, loginPath.get()))) {
            throw Failure.usage(
                    "There is no login path named %s.".formatted(loginPath.get()),
                    "`mysql_config_editor print %s` lists those of this user.".formatted(Option.ALL));
        }
        return options;
    }

    /** The last value of each option. */
    private static Map<String, String> values(Stream<OptionFiles.Option> lines) {
        Map<String, String> values = new HashMap<>();
        lines.forEachOrdered(option -> {
            String name = option.name().equals("password1") ? "password" : option.name();
            if (name.startsWith("skip-") || name.startsWith("disable-")) {
                values.put(name.substring(name.indexOf('-') + 1), name.endsWith("-password") ? "" : "false");
            } else {
                values.put(name.replaceFirst("^enable-", ""), Objects.requireNonNullElse(option.value(), "true"));
            }
        });
        return values;
    }

    private ServerAddress address() {
        String host = value("host").filter(name -> !name.isEmpty()).orElse("localhost");
        int port = value("port").map(ConnectionOptions::port).orElse(ServerSettings.DEFAULT_PORT);
        return new ServerAddress(host, port, socket(host, port));
    }

    /** Carrying on without an option that Lifeboat cannot honour would accept a server that the client refuses. */
    private Tls tls() {
        Tls tls = new Tls(tlsMode(), path("ssl-ca"), path("ssl-cert"), path("ssl-key"));
        for (String unread : List.of("ssl-crl", "ssl-crlpath", "ssl-capath")) {
            if (tls.mode().verifies() && path(unread) != null && !(unread.equals("ssl-capath") && tls.ca() != null)) {
                throw Failure.usage(
                        "An option file sets %s, and Lifeboat cannot check certificates that way.".formatted(unread),
                        "Name the authorities with %s. To do without the option, add '%s =' under [lifeboat]."
                                .formatted(Option.SSL_CA, unread));
            }
        }
        return tls;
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
        boolean socketInsisted =
                protocol.equals("SOCKET") && origin("protocol").compareTo(origin(remote ? "host" : "port")) >= 0;
        if (!socketInsisted && (remote || byPort)) {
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
        return path("ssl-ca") != null || path("ssl-capath") != null
                ? Tls.Mode.VERIFY_CA
                : isOn("ssl") ? Tls.Mode.REQUIRED : Tls.Mode.PREFERRED;
    }

    private Optional<String> value(String name) {
        Optional<String> variable = Optional.ofNullable(VARIABLES.get(name))
                .filter(unused -> !saved.chosenByName())
                .flatMap(this::variable);
        return Optional.ofNullable(flags.get(name))
                .or(() -> profile.containsKey(name) ? variable : Optional.empty())
                .or(() -> Optional.ofNullable(profile.get(name)))
                .or(() -> Optional.ofNullable(files.get(name)))
                .or(() -> variable);
    }

    private Optional<String> variable(String name) {
        return Optional.ofNullable(environment.get(name)).filter(text -> !text.isEmpty());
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
