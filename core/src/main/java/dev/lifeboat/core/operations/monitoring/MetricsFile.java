package dev.lifeboat.core.operations.monitoring;

import dev.lifeboat.core.io.TextFiles;
import dev.lifeboat.core.job.Job;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A file in Prometheus's text format, for node_exporter's textfile collector. Commands may share one: each replaces
 * only its own samples, so that a good prune does not hide a failed backup.
 */
public final class MetricsFile {
    private static final String PREFIX = "lifeboat_";
    private static final String LAST_SUCCESS = "last_success_timestamp_seconds";
    private static final Pattern HELP = Pattern.compile("# HELP " + PREFIX + "(\\w+) (.*)");
    private static final Pattern SAMPLE = Pattern.compile("(?s)" + PREFIX + "(\\w+)\\{(.*)} ([-0-9.]+)");
    private static final int LOCK_ATTEMPTS = 100;

    private final Map<String, String> help = new HashMap<>();
    /** Values by metric, then by labels. */
    private final Map<String, Map<String, String>> samples = new TreeMap<>();

    private MetricsFile() {}

    public static synchronized void update(Path file, CommandRun run, List<Gauge> gauges, Job job) {
        Path lockFile = file.resolveSibling("." + file.getFileName() + ".lock");
        try (FileChannel channel = FileChannel.open(lockFile, StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
            for (int attempt = 1; channel.tryLock() == null; attempt++) {
                if (attempt == LOCK_ATTEMPTS) {
                    throw new IOException("another process holds " + lockFile);
                }
                job.sleep(Duration.ofMillis(100));
            }
            MetricsFile metrics = new MetricsFile();
            if (Files.isRegularFile(file)) {
                metrics.read(file);
            }
            metrics.record(run, gauges);
            TextFiles.replace(file, metrics.text(), "rw-r--r--");
        } catch (IOException e) {
            throw TextFiles.cannotWrite(file, e);
        }
    }

    private void read(Path file) {
        for (String line : TextFiles.read(file).lines().toList()) {
            Matcher helpLine = HELP.matcher(line);
            Matcher sample = SAMPLE.matcher(line);
            if (helpLine.matches()) {
                help.put(helpLine.group(1), helpLine.group(2));
            } else if (sample.matches()) {
                samplesOf(sample.group(1)).put(sample.group(2), sample.group(3));
            }
        }
    }

    private void record(CommandRun run, List<Gauge> gauges) {
        String own = String.join(
                ",", label("command", run.command()), label("profile", run.profile()), label("series", run.series()));
        String lastSuccess = samplesOf(LAST_SUCCESS).getOrDefault(own, "0");
        samples.values().forEach(values -> values.keySet().removeIf(labels -> labels.startsWith(own)));

        long finished = run.finished().getEpochSecond();
        List<Gauge> all = new ArrayList<>(gauges);
        all.add(Gauge.of("last_run_timestamp_seconds", "When the last run ended.", finished));
        all.add(Gauge.seconds("last_run_duration_seconds", "How long the last run took.", run.took()));
        all.add(Gauge.of("last_run_exit_code", "The exit code of the last run.", run.exitCode()));
        all.add(Gauge.of("last_run_success", "1 if the last run exited 0.", run.exitCode() == 0 ? 1 : 0));
        all.add(Gauge.of("last_run_omissions", "How many things the last run skipped.", run.omissions()));
        BigDecimal success = run.exitCode() == 0 ? BigDecimal.valueOf(finished) : new BigDecimal(lastSuccess);
        all.add(new Gauge(LAST_SUCCESS, "When a run last exited 0, or 0 if none has.", Map.of(), success));

        for (Gauge gauge : all) {
            StringBuilder labels = new StringBuilder(own);
            gauge.labels().forEach((name, value) -> labels.append(',').append(label(name, value)));
            help.put(gauge.name(), gauge.help());
            samplesOf(gauge.name()).put(labels.toString(), gauge.value().toPlainString());
        }
    }

    private String text() {
        StringBuilder text = new StringBuilder();
        samples.forEach((name, values) -> {
            if (!values.isEmpty()) {
                text.append("# HELP %s%s %s\n".formatted(PREFIX, name, help.getOrDefault(name, name)));
                text.append("# TYPE %s%s gauge\n".formatted(PREFIX, name));
                values.forEach((labels, value) -> text.append("%s%s{%s} %s\n".formatted(PREFIX, name, labels, value)));
            }
        });
        return text.toString();
    }

    private Map<String, String> samplesOf(String name) {
        return samples.computeIfAbsent(name, absent -> new TreeMap<>());
    }

    private static String label(String name, String value) {
        return name + "=\"" + value.replace("\\", "\\\\").replace("\"", "\\\"").replaceAll("\r\n?|\n", "\\\\n") + '"';
    }
}
