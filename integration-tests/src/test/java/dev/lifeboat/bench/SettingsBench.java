package dev.lifeboat.bench;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lifeboat.it.fixture.Command;
import dev.lifeboat.it.fixture.DatabaseServer;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Scratch;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * What each setting that a restore changes is worth. One restore with all of them and one without that setting run at the
 * same time on two servers, since the machine's speed drifts by more than most settings gain. Arguments, all optional: the
 * {@link Dataset} (1), the target's {@link Product} (MYSQL), and the settings to try. {@code NAME=VALUE} tries one that a restore does not change.
 */
public final class SettingsBench {
    /** They are changed for other reasons than speed, or do nothing for InnoDB. */
    private static final Set<String> NOT_TRIED = Set.of(
            "event_scheduler",
            "foreign_key_checks",
            "max_allowed_packet",
            "sql_log_bin",
            "aria_sort_buffer_size",
            "myisam_sort_buffer_size");

    private record Cost(double seconds, double serverCpu) {}

    private final Product product;
    private final Path repo = Scratch.folderOnDisk();
    private final Map<String, String> tuned = new LinkedHashMap<>();

    private SettingsBench(Dataset data, Product product) {
        this.product = product;
        try (DatabaseServer source = data.server(product.isMariaDb() ? Product.MARIADB : Product.MYSQL)) {
            Lifeboat.asShipped("backup", "-r", repo, source).succeed();
        }
        try (DatabaseServer target = DatabaseServer.startOnDisk(product)) {
            for (JsonNode setting :
                    restore(target).with("--dry-run", "--json").succeed().json().findPath("settings")) {
                tuned.put(setting.path("name").asText(), setting.path("tuned").asText());
            }
        }
        tuned.remove("sql_log_bin");
    }

    public static void main(String[] arguments) {
        Dataset data = Dataset.parse(arguments.length > 0 ? arguments[0] : "1");
        Product product = arguments.length > 1 ? Product.valueOf(arguments[1]) : Product.MYSQL;
        Report.heading("Restoring %s into %s without one setting, against the same with all".formatted(data, product));
        SettingsBench bench = new SettingsBench(data, product);
        if (arguments.length > 2) {
            List.of(arguments).subList(2, arguments.length).forEach(bench::leaveOut);
        } else {
            bench.compare("nothing", bench.tuned, bench.tuned);
            bench.tuned.keySet().stream()
                    .filter(name -> !NOT_TRIED.contains(name))
                    .forEach(bench::leaveOut);
        }
    }

    private void leaveOut(String setting) {
        String[] parts = setting.split("=", 2);
        Map<String, String> all = new LinkedHashMap<>(tuned);
        if (parts.length == 2) {
            all.put(parts[0], parts[1]);
        }
        Map<String, String> fewer = new LinkedHashMap<>(all);
        if (fewer.remove(parts[0]) == null) {
            throw new IllegalArgumentException("This restore does not change %s. Give NAME=VALUE.".formatted(setting));
        }
        compare(setting, all, fewer);
    }

    private void compare(String setting, Map<String, String> settings, Map<String, String> fewer) {
        try (DatabaseServer with = server(settings);
                DatabaseServer without = server(fewer)) {
            CompletableFuture<Cost> running = CompletableFuture.supplyAsync(() -> measure(with));
            Cost less = measure(without);
            Cost all = running.join();
            Report.changes(setting, less.serverCpu() / all.serverCpu(), less.seconds() / all.seconds());
        }
    }

    private DatabaseServer server(Map<String, String> settings) {
        DatabaseServer server = DatabaseServer.startOnDisk(product);
        settings.forEach((name, value) -> server.execute("SET GLOBAL %s = %s".formatted(name, value)));
        return server;
    }

    private Cost measure(DatabaseServer target) {
        double before = Loads.cpuSeconds(target);
        Measurement run = Measurement.of(restore(target).with("--tuning", "none", "--binlog", "off"));
        return new Cost(run.seconds(), Loads.cpuSeconds(target) - before);
    }

    private Command restore(DatabaseServer target) {
        return Lifeboat.asShipped("restore", "-r", repo, "latest", target);
    }
}
