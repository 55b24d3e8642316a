package dev.lifeboat.core.config;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Units;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One of the hosts that a profile serves.
 *
 * @param port null for that of the profile's server
 */
public record ListedHost(String host, @Nullable Integer port) {
    private static final int MOST_HOSTS = 10_000;
    private static final Pattern RANGE = Pattern.compile("\\{(\\d{1,6})\\.\\.(\\d{1,6})}");
    private static final Pattern ADDRESS =
            Pattern.compile("(?:(\\w[\\w.-]*)|\\[([\\p{XDigit}:.]+)])(?::([1-9]\\d{0,4}))?");

    static Optional<List<ListedHost>> read(Section section, String key) {
        return section.list(key, ListedHost::expand).map(groups -> {
            List<ListedHost> hosts = groups.stream().flatMap(List::stream).toList();
            if (hosts.isEmpty() || hosts.size() > MOST_HOSTS) {
                throw section.error(
                        key,
                        "%s names %s.".formatted(key, Units.count(hosts.size(), "host")),
                        "List from 1 to %,d.".formatted(MOST_HOSTS));
            }
            Set<String> folders = new HashSet<>();
            for (ListedHost host : hosts) {
                if (!folders.add(host.folder().toLowerCase(Locale.ROOT))) {
                    throw section.error(key, "%s names %s twice.".formatted(key, host), "List each host once.");
                }
            }
            return hosts;
        });
    }

    /** As the shell does: {@code db{08..10}} is db08, db09 and db10. */
    private static List<ListedHost> expand(String text) {
        Matcher range = RANGE.matcher(text);
        if (!range.find()) {
            return List.of(parse(text));
        }
        int first = Integer.parseInt(range.group(1));
        int last = Integer.parseInt(range.group(2));
        if (last < first || last - first >= MOST_HOSTS) {
            throw Failure.usage(
                    "%s is empty or too long.".formatted(range.group()),
                    "Count upwards, through at most %,d hosts.".formatted(MOST_HOSTS));
        }
        String digits = "%0" + (range.group(1).startsWith("0") ? range.group(1).length() : 1) + "d";
        return IntStream.rangeClosed(first, last)
                .mapToObj(number -> parse(range.replaceFirst(String.format(Locale.ROOT, digits, number))))
                .toList();
    }

    private static ListedHost parse(String text) {
        Matcher address = ADDRESS.matcher(text.strip());
        if (!address.matches() || (address.group(3) != null && Integer.parseInt(address.group(3)) > 65_535)) {
            throw Failure.usage(
                    "'%s' is not a host.".formatted(text),
                    "Write each like \"db1\", \"db1:3307\", \"[::1]:3307\" or \"db{1..40}.internal\".");
        }
        return new ListedHost(
                Objects.requireNonNullElse(address.group(1), address.group(2)),
                address.group(3) == null ? null : Integer.valueOf(address.group(3)));
    }

    /** The profile as it is for this host alone. */
    Settings within(Settings profile) {
        Settings own = profile.with(Setting.HOSTS, null)
                .with(Setting.HOST_FOLDER, folder())
                .with(Setting.SOCKET, null)
                .with(Setting.HOST, host)
                // An option file's protocol=socket would lead every host to this machine's server.
                .with(
                        Setting.PROTOCOL,
                        host.equals("localhost") && port == null
                                ? profile.get(Setting.PROTOCOL).orElse(null)
                                : "tcp");
        return port == null ? own : own.with(Setting.PORT, port);
    }

    /**
     * Refuses a variable that overrides the address of a listed host. It would do so for each of them, and fill all their
     * repositories from one server.
     */
    static void requireNotOverridden(Settings flags, Settings profile, Map<String, String> environment) {
        if (profile.get(Setting.HOST_FOLDER).isEmpty()
                || flags.get(Setting.HOST).isPresent()) {
            return;
        }
        Map.<String, Setting<?>>of("MYSQL_HOST", Setting.HOST, "MYSQL_TCP_PORT", Setting.PORT)
                .forEach((variable, setting) -> {
                    Optional<String> listed = profile.get(setting).map(Object::toString);
                    Optional<String> other = Environment.variable(environment, variable);
                    if (flags.get(setting).isEmpty()
                            && listed.isPresent()
                            && other.isPresent()
                            && !other.equals(listed)) {
                        throw Failure.usage(
                                "%s is %s, but the chosen host of the profile has %s."
                                        .formatted(variable, other.get(), listed.get()),
                                "Unset the variable, or name the server by an option.");
                    }
                });
    }

    private String folder() {
        return host.replace(':', '_') + (port == null ? "" : "_" + port);
    }

    @Override
    public String toString() {
        return (host.contains(":") ? "[" + host + "]" : host) + (port == null ? "" : ":" + port);
    }
}
