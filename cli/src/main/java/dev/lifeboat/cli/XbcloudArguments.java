package dev.lifeboat.cli;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.server.OptionFiles;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** xbcloud's options and words, in MySQL's syntax. No message repeats a value, since it may be a key. */
final class XbcloudArguments {
    enum Verb {
        PUT("Upload"),
        GET("Download"),
        DELETE("Delete");

        final String noun;

        Verb(String noun) {
            this.noun = noun;
        }
    }

    private static final Pattern SWITCH =
            Pattern.compile("md5|insecure|verbose|help|version|no-defaults|azure-development-storage");
    private static final Pattern WITH_VALUE = Pattern.compile(
            "storage|parallel|cacert|header|timeout|max-retries|max-backoff|(curl|http)-retriable-errors"
                    + "|fifo-(streams|dir|timeout)|defaults-(extra-)?file|s3-(bucket-lookup|api-version)"
                    + "|azure-(storage-account|container-name|access-key|endpoint|tier-class)"
                    + "|(s3|google)-(bucket|access-key|secret-key|session-token|storage-class|region|endpoint)");
    private static final Pattern PREFIXED_SWITCH =
            Pattern.compile("(skip|disable|enable)-(md5|insecure|verbose|azure-development-storage)");
    private static final Map<String, String> SHORT =
            Map.of("-?", "--help", "-V", "--version", "-v", "--verbose", "-c", "--defaults-file");

    private final Map<String, List<String>> values = new HashMap<>();
    private final List<String> words = new ArrayList<>();

    private XbcloudArguments() {}

    static XbcloudArguments parse(List<String> arguments) {
        XbcloudArguments parsed = new XbcloudArguments();
        Deque<String> rest = new ArrayDeque<>(arguments);
        while (!rest.isEmpty()) {
            String word = rest.removeFirst();
            word = SHORT.getOrDefault(word, word.matches("-c.+") ? "--defaults-file=" + word.substring(2) : word);
            if (word.equals("--")) {
                parsed.words.addAll(rest);
                rest.clear();
            } else if (word.startsWith("--")) {
                parsed.takeOption(word.substring(2).split("=", 2), rest);
            } else if (word.startsWith("-") && word.length() > 1) {
                throw unknown(word.substring(0, 2));
            } else {
                parsed.words.add(word);
            }
        }
        return parsed;
    }

    static Failure unsupported(String what) {
        return Failure.usage(
                "%s is not supported by this xbcloud.".formatted(what),
                "It has --storage=s3, google and azure, over standard input and output. For more, use Percona's.");
    }

    OptionFiles optionFiles(Map<String, String> environment) {
        return new OptionFiles(
                OptionFiles.SYSTEM,
                value("defaults-file").map(Path::of).orElse(null),
                value("defaults-extra-file").map(Path::of).orElse(null),
                isOn("no-defaults"),
                environment);
    }

    /** These arguments on top of the files' {@code [xbcloud]} group. */
    XbcloudArguments over(OptionFiles files, Job job) {
        XbcloudArguments merged = new XbcloudArguments();
        for (OptionFiles.Option option : files.read(List.of("xbcloud"))) {
            if (!merged.set(option.name(), option.value())) {
                job.warn("Ignoring %s in the [xbcloud] group, which is not supported.".formatted(option.name()));
            }
        }
        values.forEach((name, given) -> given.forEach(value -> merged.set(name, value)));
        merged.words.addAll(words);
        return merged;
    }

    Optional<Verb> verb() {
        return Stream.of(Verb.values())
                .filter(verb -> !words.isEmpty() && verb.name().equalsIgnoreCase(words.get(0)))
                .findFirst();
    }

    /** The words after the verb. */
    List<String> operands() {
        return words.stream().skip(1).toList();
    }

    List<String> values(String name) {
        return values.getOrDefault(name, List.of());
    }

    /** The last one given. An empty one, as from an unset shell variable, counts as none. */
    Optional<String> value(String name) {
        return values(name).stream().reduce((earlier, later) -> later).filter(value -> !value.isEmpty());
    }

    boolean isOn(String name) {
        String value = value(name).orElse("0").toLowerCase(Locale.ROOT);
        if (!value.matches("1|on|true|0|off|false")) {
            throw Failure.usage("--%s is a switch.".formatted(name), "Give it no value, or 1 or 0.");
        }
        return value.matches("1|on|true");
    }

    Optional<Integer> number(String name) {
        return value(name).map(text -> {
            if (!text.matches("\\d{1,9}")) {
                throw Failure.usage("--%s takes a whole number.".formatted(name), "Give one from 0 to 999999999.");
            }
            return Integer.valueOf(text);
        });
    }

    private void takeOption(String[] nameAndValue, Deque<String> rest) {
        String spelled = nameAndValue[0].replace('_', '-');
        String name = spelled.replaceFirst("^loose-", "");
        String value = nameAndValue.length == 2
                ? nameAndValue[1]
                : WITH_VALUE.matcher(name).matches() ? rest.pollFirst() : null;
        if (set(name, value) || spelled.startsWith("loose-")) {
            return;
        }
        if (name.startsWith("swift-")) {
            throw unsupported("Swift (--%s)".formatted(name));
        }
        throw unknown("--" + name.split("\\s", 2)[0]);
    }

    /** False for an option that is not ours. */
    private boolean set(String name, @Nullable String value) {
        Matcher prefixed = PREFIXED_SWITCH.matcher(name);
        if (prefixed.matches()) {
            return set(prefixed.group(2), prefixed.group(1).equals("enable") ? "1" : "0");
        }
        if (WITH_VALUE.matcher(name).matches()) {
            if (value == null) {
                throw Failure.usage("--%s needs a value.".formatted(name), "Write it as --%s=VALUE.".formatted(name));
            }
        } else if (!SWITCH.matcher(name).matches()) {
            return false;
        }
        values.computeIfAbsent(name, unused -> new ArrayList<>()).add(Objects.requireNonNullElse(value, "1"));
        return true;
    }

    private static Failure unknown(String option) {
        return Failure.usage("Unknown option %s.".formatted(option), "Run xbcloud --help.");
    }
}
