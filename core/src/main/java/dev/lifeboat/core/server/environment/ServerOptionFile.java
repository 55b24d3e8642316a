package dev.lifeboat.core.server.environment;

import dev.lifeboat.core.server.Capability;
import dev.lifeboat.core.server.ServerVersion;
import dev.lifeboat.core.sql.Sql;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A backup's environment as an option file that starts a server on any machine. */
public final class ServerOptionFile {
    /** Its name in a restored data directory. */
    public static final String NAME = "lifeboat-my.cnf";

    /** Paths, ports, identity, the server's place in replication, and what is switched on only for a repair. */
    private static final Pattern OF_THE_HOST = Pattern.compile(
            ".*(dir|directory|_file|_filename|_path|_basename|socket|address|_host)|(.*_)?port|log_bin_index"
                    + "|server_(id|uuid)|gtid_domain_id|hostname|log_error|relay_log(_index)?|skip_networking|large_pages|locked_in_memory"
                    + "|(report|replicate|wsrep|group_replication|ssl|admin_ssl|mysqlx|rpl_semi_sync|ndb)_.*|secure_file_priv"
                    + "|(super_|innodb_)?read_only|offline_mode|innodb_force_recovery|skip_grant_tables|plugin_load.*");

    private static final Pattern PATH = Pattern.compile("(?s)(FILE:)?\\.{0,2}/.*");

    /** They keep a server from the network, and mean the same on any machine. */
    private static final Pattern CONFINING =
            Pattern.compile("skip_networking=ON|(mysqlx_)?bind_address=(,?(127\\.0\\.0\\.1|::1|localhost))+");

    private final ServerEnvironment environment;
    private final StringBuilder text = new StringBuilder();

    private ServerOptionFile(ServerEnvironment environment) {
        this.environment = environment;
    }

    /** For a server that may not hold the backup yet. */
    public static String of(ServerEnvironment environment) {
        return new ServerOptionFile(environment).write(false);
    }

    /** For a server on restored files. {@code options} are those that Lifeboat opened them with, and come last. */
    public static String forFiles(ServerEnvironment environment, Path datadir, List<String> options) {
        ServerOptionFile file = new ServerOptionFile(environment);
        file.write(true);
        file.text.append('\n');
        file.comment("The files were restored with these. Those that they do not depend on are comments.");
        options.forEach(file::option);
        return file.text + line("--datadir=" + datadir) + "\n";
    }

    private String write(boolean restored) {
        comment(
                environment.recorded()
                        ? "The settings of the source, version %s, that differ from the defaults."
                                .formatted(environment.version())
                        : "The backup does not record its server's settings. Add them here.");
        if (environment.recorded()
                && !ServerVersion.parse(environment.version()).has(Capability.SETTING_ORIGINS)) {
            comment("That version does not say which those are, so only the ones that Lifeboat compares are here.");
            comment("Add the others, such as the memory sizes, from its own option file.");
        }
        SystemZone zone = environment.systemZone();
        if (zone != null) {
            comment("Its system's time zone was %1$s. Give this machine the same, or start the server with TZ=%1$s."
                    .formatted(zone.name()));
        }
        text.append("[mysqld]\n");
        List<String> ofTheHost = new ArrayList<>();
        List<String> ofKeys = new ArrayList<>();
        List<String> ofZones = new ArrayList<>();
        List<String> portable = new ArrayList<>();
        plugins().forEach(line -> (KnownSettings.concernsKeys(line) ? ofKeys : portable).add(line));
        for (ServerEnvironment.ChangedSetting setting : environment.settings()) {
            String name = setting.name();
            boolean namedZone = name.equals("time_zone") && !setting.value().matches("SYSTEM|[+-].*");
            List<String> section = KnownSettings.concernsKeys(name)
                    ? ofKeys
                    : isOfTheHost(setting)
                            ? ofTheHost
                            : namedZone && !(restored && environment.namedZones() != null) ? ofZones : portable;
            lineOf(setting).ifPresent(section::add);
        }
        portable.forEach(line -> text.append(line).append('\n'));
        section(
                "A server starts with a named zone only once it has the zones. Restore first, then uncomment this.",
                ofZones);
        section("These belong to the old host. Adapt and uncomment those that you need.", ofTheHost);
        section("These need the source's encryption keys, which no backup holds.", ofKeys);
        section("These are secret, and were not saved.", environment.secrets());
        section(
                "No option installs a component. Run these once, unless the server has them.",
                environment.components().stream()
                        .map(urn -> "INSTALL COMPONENT " + Sql.quoted(urn) + ";")
                        .toList());
        return text.toString();
    }

    private Stream<String> plugins() {
        boolean switched = environment.plugins().containsKey("mysql_native_password")
                && ServerVersion.parse(environment.version()).has(Capability.NATIVE_PASSWORD_IS_OPTIONAL);
        return Stream.concat(
                environment.plugins().values().stream()
                        .filter(library -> library.matches("\\w+\\.so"))
                        .distinct()
                        .map(library -> "plugin_load_add = " + library),
                switched ? Stream.of("mysql_native_password = ON") : Stream.empty());
    }

    private static boolean isOfTheHost(ServerEnvironment.ChangedSetting setting) {
        if (CONFINING.matcher(setting.name() + "=" + setting.value()).matches()) {
            return false;
        }
        boolean noStopwords =
                setting.name().equals("ft_stopword_file") && setting.value().isEmpty();
        return PATH.matcher(setting.value()).matches()
                || (OF_THE_HOST.matcher(setting.name()).matches() && !noStopwords);
    }

    private Optional<String> lineOf(ServerEnvironment.ChangedSetting setting) {
        ServerVersion version = ServerVersion.parse(environment.version());
        String name = setting.name();
        if (name.equals("log_bin")) {
            return Optional.of(setting.value().equals("ON") ? name : "skip_log_bin")
                    .map(line -> version.has(Capability.DEFAULT_SERVER_ID) ? line : "# " + line + ", with a server_id");
        }
        // The server refuses an option that it does not know, and a plugin or component may not be there yet.
        boolean mayBeUnknown = name.contains(".") || (setting.setAtRunTime() && !KnownSettings.isKnown(name));
        return Optional.of(name.equals("time_zone") ? "default_time_zone" : name)
                .filter(option -> option.matches("[\\w.]+"))
                .map(option -> (mayBeUnknown ? "loose_" : "") + option + " = " + quoted(setting.value()));
    }

    /** A command line's option, as an option file spells it. */
    public static String line(String option) {
        String[] parts = option.replaceFirst("^--", "").split("=", 2);
        return parts[0].replace('-', '_') + (parts.length == 2 ? " = " + quoted(parts[1]) : "");
    }

    private void option(String option) {
        String[] parts = option.split("=", 2);
        if (parts.length == 2 && KnownSettings.isSecret(parts[0].replace('-', '_'), parts[1])) {
            comment(line(parts[0]) + " is secret. Add it here.");
        } else if (KnownSettings.bindsFiles(line(parts[0]).replaceFirst("^loose_", ""))) {
            text.append(line(option)).append('\n');
        } else {
            // What suits a load, such as not flushing the redo log, must not reach production unasked.
            comment(line(option));
        }
    }

    private void section(String heading, List<String> lines) {
        if (!lines.isEmpty()) {
            text.append('\n');
            comment(heading);
            lines.forEach(this::comment);
        }
    }

    private void comment(String line) {
        text.append("# ").append(line.replaceAll("\\p{Cntrl}", " ")).append('\n');
    }

    private static String quoted(String value) {
        return value.matches("[\\w.,:/+=-]+")
                ? value
                : '"'
                        + value.replace("\\", "\\\\")
                                .replace("\"", "\\\"")
                                .replace("\n", "\\n")
                                .replace("\r", "\\r")
                        + '"';
    }
}
