package dev.lifeboat.it.binlog;

import dev.lifeboat.core.binlog.archive.BinlogArchive;
import dev.lifeboat.core.binlog.archive.TimeRange;
import dev.lifeboat.core.binlog.replay.RecoveryTarget;
import dev.lifeboat.core.binlog.replay.ReplayPlan;
import dev.lifeboat.core.binlog.search.LogSearch;
import dev.lifeboat.core.binlog.search.LoggedTransaction;
import dev.lifeboat.core.catalog.Selection;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.load.RestoreOptions;
import dev.lifeboat.core.operations.SearchBinlogs;
import dev.lifeboat.core.recovery.LogReplay;
import dev.lifeboat.core.recovery.RecoveryPoint;
import dev.lifeboat.core.repository.Repository;
import dev.lifeboat.core.repository.RepositorySettings;
import dev.lifeboat.core.transfer.TransferSettings;
import dev.lifeboat.it.fixture.Core;
import dev.lifeboat.it.fixture.DatabaseServer;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Repo;
import dev.lifeboat.it.fixture.Result;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** A server of its own with a binary log and two schemas, and a repository for it. */
final class Shop implements AutoCloseable {
    final Product product;
    final DatabaseServer server;
    final Repo repo = Repo.folder();
    final RepositorySettings settings =
            Core.settings(repo).withTransfer(TransferSettings.DEFAULTS.withChunkSize(256 * Core.KIB));

    Shop(Product product, String... options) {
        this.product = product;
        List<String> all = new ArrayList<>(List.of("--log-bin=binlog", "--binlog-format=ROW"));
        all.addAll(List.of(options));
        this.server = DatabaseServer.start(product, all.toArray(String[]::new));
        server.execute(
                "CREATE DATABASE pitr_shop CHARACTER SET utf8mb4",
                "CREATE DATABASE pitr_other CHARACTER SET utf8mb4",
                "CREATE TABLE pitr_shop.orders (id INT PRIMARY KEY, note LONGBLOB)",
                "CREATE TABLE pitr_other.log (id INT PRIMARY KEY)");
        order(1);
    }

    static Shop withGtids(Product product) {
        return product.isMariaDb()
                ? new Shop(product)
                : new Shop(product, "--gtid-mode=ON", "--enforce-gtid-consistency=ON");
    }

    void order(int id) {
        server.execute("INSERT INTO pitr_shop.orders VALUES (%d, X'005C27FF')".formatted(id));
    }

    void backup(String name, Object... options) {
        Lifeboat.succeed("backup", repo, server, "--name", name, "--series", "shop", List.of(options));
    }

    /** Returns the job, for what it reported. */
    Job archive() {
        return archive(Job.silent());
    }

    Job archive(Job job) {
        Core.archiveBinlogs(Core.root(server), settings, job);
        return job;
    }

    BinlogArchive archived() {
        try (Repository repository = Repository.open(settings, Job.silent())) {
            return BinlogArchive.read(repository);
        }
    }

    /** Runs a statement, and returns the GTID that it was given. */
    String gtidOf(String statement) {
        server.execute(statement);
        return product.isMariaDb()
                ? server.value("SELECT @@gtid_binlog_pos")
                : server.value("SELECT @@global.gtid_executed").replaceFirst(":1-(\\d+).*", ":$1");
    }

    /** Plans a replay, and hands it to {@code use} while the repository is open. */
    void plan(String name, String until, Selection selection, Job job, Consumer<LogReplay> use, String... renames) {
        try (Repository repository = Repository.open(settings, job)) {
            RecoveryPoint point = RecoveryPoint.resolve(
                    repository, name, Optional.empty(), Optional.of(RecoveryTarget.parse(until)), true, job);
            RestoreOptions restore =
                    RestoreOptions.builder().renames(List.of(renames)).build();
            use.accept(LogReplay.plan(point, selection, restore, "root", Optional.of(product.bin()), job)
                    .orElseThrow());
        }
    }

    ReplayPlan.Summary summary(String name, String until, String... schemas) {
        List<ReplayPlan.Summary> summaries = new ArrayList<>();
        Selection selection = Core.schemas(schemas);
        plan(name, until, selection, Job.silent(), logs -> summaries.add(logs.summary()));
        return summaries.get(0);
    }

    /** Archives the log, and returns the transactions that changed rows or definitions while {@code work} ran, triggers aside. */
    List<String> transactionsOf(Runnable work) {
        int before = logged().size();
        work.run();
        List<LoggedTransaction> all = logged();
        return all.subList(before, all.size()).stream()
                .filter(each -> !each.ddl() || !each.statements().get(0).contains("TRIGGER"))
                .map(LoggedTransaction::transaction)
                .toList();
    }

    private List<LoggedTransaction> logged() {
        archive();
        return search(TimeRange.ALL);
    }

    List<LoggedTransaction> search(TimeRange range) {
        List<LoggedTransaction> found = new ArrayList<>();
        SearchBinlogs.run(
                new SearchBinlogs.Options(settings, new LogSearch.Criteria(range, Core.everything(), false, 0)),
                found::add,
                Job.silent());
        return found;
    }

    Result undo(List<String> transactions, Object... options) {
        return Lifeboat.run("undo", transactions, repo, server, "--server-bin", product.bin(), List.of(options));
    }

    Result restore(Object... options) {
        return Lifeboat.run("restore", repo, "--server-bin", product.bin(), List.of(options));
    }

    @Override
    public void close() {
        server.close();
    }
}
