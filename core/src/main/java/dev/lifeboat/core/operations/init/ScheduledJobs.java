package dev.lifeboat.core.operations.init;

import dev.lifeboat.core.config.Environment;
import dev.lifeboat.core.io.ShellWords;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.server.environment.KnownSettings;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Writes the jobs of a profile for systemd or for cron. It switches none of them on. */
final class ScheduledJobs {
    private static final String PREFIX = "lifeboat-" + Profile.NAME;

    /** What programs and cloud clients are found by. */
    private static final List<String> INHERITED = List.of(
            "PATH",
            "JAVA_HOME",
            "LIFEBOAT_JAVA_OPTS",
            "AWS_PROFILE",
            "AWS_CONFIG_FILE",
            "AWS_SHARED_CREDENTIALS_FILE",
            "AWS_CA_BUNDLE",
            "AWS_EC2_METADATA_DISABLED",
            "GOOGLE_APPLICATION_CREDENTIALS",
            "STORAGE_EMULATOR_HOST",
            "NO_GCE_CHECK",
            "NO_PROXY",
            "no_proxy",
            "TMPDIR");

    private static final Pattern NAMES_A_FILE = Pattern.compile(".*_(HOME|FILE|BUNDLE|CREDENTIALS)|TMPDIR");

    /** {@code calendar} is empty for a job that systemd keeps running. */
    private record Entry(String name, String calendar, String cron, List<String> words) {}

    private final Init.Options options;
    private final NewFiles files;
    private final List<Entry> entries = new ArrayList<>();
    private final String user = System.getProperty("user.name");
    private final Map<String, String> variables = new TreeMap<>();

    ScheduledJobs(Init.Options options, boolean archives, NewFiles files) {
        this.options = options;
        this.files = files;
        INHERITED.forEach(name -> Environment.variable(options.environment(), name)
                .ifPresent(value -> variables.put(name, inherited(name, value))));
        requirePlain("The path of the program", options.program().toString());
        requirePlain("The path given with " + Option.OUTPUT, files.path("").toString());
        add("backup", "01:15", "15 1 * * *", "backup");
        if (archives) {
            add("archive", "", "*/5 * * * *", "binlog", "archive");
        }
        if (options.copyTo().isPresent()) {
            add("copy", "05:15", "15 5 * * *", "copy", "--all");
            add("prune-copy", "06:45", "45 6 * * *", "prune", "--repo=@" + Profile.SECOND_REPOSITORY);
        }
        add("prune", "06:15", "15 6 * * *", "prune");
        add("drill", "Sun 07:15", "15 7 * * 0", "drill");
        add("check", "*:45", "45 * * * *", "check");
    }

    /** Returns the shell commands that switch the jobs on. */
    List<String> write() {
        if (options.scheduler() == Init.Scheduler.CRON) {
            Path file = files.write(PREFIX + ".cron", crontab());
            return List.of(
                    "sudo install -m 644 %s /etc/cron.d/%s".formatted(ShellWords.quote(file.toString()), PREFIX));
        }
        List<String> units = new ArrayList<>();
        for (Entry entry : entries) {
            String unit = PREFIX + "-" + entry.name();
            files.write(unit + ".service", service(entry));
            if (!entry.calendar().isEmpty()) {
                files.write(unit + ".timer", timer(entry));
            }
            units.add(unit + (entry.calendar().isEmpty() ? ".service" : ".timer"));
        }
        return List.of(
                "sudo install -m 644 %s-* /etc/systemd/system/"
                        .formatted(ShellWords.quote(files.path(PREFIX).toString())),
                "sudo systemctl daemon-reload",
                "sudo systemctl enable --now " + String.join(" ", units));
    }

    /** A job starts in another folder than this shell, and everyone may read its unit. */
    private String inherited(String name, String value) {
        if (KnownSettings.isSecret(name, value)) {
            throw Failure.usage(
                    "%s holds a password, and every user may read the files of the jobs.".formatted(name),
                    "Take it out. Java reads options from a file that is named as @FILE.");
        }
        String text = NAMES_A_FILE.matcher(name).matches()
                ? Path.of(value).toAbsolutePath().toString()
                : value;
        requirePlain(name, text);
        if (options.scheduler() == Init.Scheduler.CRON && text.contains("\"")) {
            throw Failure.usage(
                    "%s has a double quote, which cron cannot take.".formatted(name), "Change it or unset it.");
        }
        return text;
    }

    /** A line break would start another job, and the makes of cron disagree on backslashes. */
    private void requirePlain(String subject, String text) {
        if (text.matches("(?s).*\\p{Cntrl}.*") || (options.scheduler() == Init.Scheduler.CRON && text.contains("\\"))) {
            throw Failure.usage(
                    subject + " has a control character or a backslash, which the scheduler cannot take.",
                    "Use one without.");
        }
    }

    private void add(String name, String calendar, String cron, String... command) {
        List<String> words = new ArrayList<>(List.of(options.program().toString()));
        words.addAll(List.of(command));
        words.addAll(List.of("--config", files.path(Profile.FILE).toString(), "--profile", Profile.NAME));
        entries.add(new Entry(name, calendar, cron, words));
    }

    private String crontab() {
        StringBuilder text = new StringBuilder(
                "# For /etc/cron.d. A job that goes well prints nothing, so cron mails only trouble.\n");
        variables.forEach((name, value) -> text.append("%s=\"%s\"\n".formatted(name, value)));
        for (Entry entry : entries) {
            String command = ShellWords.join(entry.words());
            text.append("%s %s %s %s\n".formatted(entry.cron(), user, command.replace("%", "\\%"), Option.QUIET));
        }
        return text.toString();
    }

    private String service(Entry entry) {
        boolean lasting = entry.calendar().isEmpty();
        String command = Stream.concat(entry.words().stream(), lasting ? Stream.of("--follow") : Stream.empty())
                .map(word -> quoted(word.replace("$", "$$")))
                .collect(Collectors.joining(" "));
        return """
                [Unit]
                Description=Lifeboat %s of the profile %s
                Wants=network-online.target
                After=network-online.target mysql.service mariadb.service

                [Service]
                User=%s
                %sExecStart=%s
                NoNewPrivileges=yes
                KillMode=mixed
                %s""".formatted(
                entry.name(),
                Profile.NAME,
                user,
                variables.entrySet().stream()
                        .map(variable -> "Environment=" + quoted(variable.getKey() + "=" + variable.getValue()) + "\n")
                        .collect(Collectors.joining()),
                command,
                lasting
                        ? "Restart=on-failure\nRestartSec=30s\nRestartPreventExitStatus=2\nSuccessExitStatus=143\n\n[Install]\nWantedBy=multi-user.target\n"
                        : "Type=oneshot\nTimeoutStartSec=23h\n");
    }

    private static String timer(Entry entry) {
        return """
                [Unit]
                Description=Schedule of the Lifeboat %s of the profile %s

                [Timer]
                OnCalendar=%s
                Persistent=yes

                [Install]
                WantedBy=timers.target
                """.formatted(entry.name(), Profile.NAME, entry.calendar());
    }

    /** As systemd reads a word. */
    private static String quoted(String word) {
        return word.matches("[\\w@=:,./+-]+")
                ? word
                : '"' + word.replace("\\", "\\\\").replace("\"", "\\\"").replace("%", "%%") + '"';
    }
}
