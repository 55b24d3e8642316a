package dev.lifeboat.core.operations.monitoring;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.Map;
import java.util.TreeMap;

/** A figure from a command's result, for the metrics file. {@code name} lacks the {@code lifeboat_} prefix. */
public record Gauge(String name, String help, Map<String, String> labels, BigDecimal value) {
    public static Gauge of(String name, String help, long value) {
        return new Gauge(name, help, Map.of(), BigDecimal.valueOf(value));
    }

    public static Gauge seconds(String name, String help, Duration time) {
        return new Gauge(name, help, Map.of(), BigDecimal.valueOf(time.toMillis(), 3));
    }

    public Gauge labelled(String label, String text) {
        Map<String, String> more = new TreeMap<>(labels);
        more.put(label, text);
        return new Gauge(name, help, more, value);
    }
}
