package dev.lifeboat.cli;

import dev.lifeboat.cli.output.Text;
import dev.lifeboat.cli.output.TransactionList;
import dev.lifeboat.core.binlog.search.LogSearch;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.operations.SearchBinlogs;
import java.io.PrintWriter;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "search", description = "List archived transactions, to find an accident.")
final class BinlogSearchCommand extends Subcommand<LogSearch.Summary> {
    @Mixin
    TimeRangeMixin time;

    @Option(names = "--ddl", order = 3, description = "Only changes of definitions, such as DROP and TRUNCATE.")
    boolean ddl;

    @Option(
            names = "--min-rows",
            paramLabel = "N",
            order = 4,
            description = "Only transactions of at least N rows, and those whose rows the log does not count.")
    long minRows;

    @Mixin
    SelectionMixin selection;

    @Mixin
    RepositoryMixin repository;

    @Mixin
    IdentityMixin identity;

    /** Whether standard output has the list, or a part of it. Until then, a failure's JSON can go there. */
    private boolean listing;

    @Override
    LogSearch.Summary run(Job job) {
        LogSearch.Criteria criteria = new LogSearch.Criteria(time.range(job), selection.flagsOnly(), ddl, minRows);
        try (TransactionList list = new TransactionList(standardOutput(), json)) {
            LogSearch.Summary summary = SearchBinlogs.run(
                    new SearchBinlogs.Options(repository.settings(job), criteria),
                    transaction -> {
                        listing = true;
                        list.add(transaction);
                    },
                    job);
            listing = true;
            list.finish();
            return summary;
        }
    }

    @Override
    Output output() {
        return listing ? Output.DATA : Output.ANSWER;
    }

    @Override
    void print(LogSearch.Summary summary, PrintWriter out) {
        out.printf(
                "Found %s of %s. The archive is complete up to %s.%n",
                Text.number(summary.matched()),
                Units.count(summary.searched(), "transaction"),
                Text.time(summary.archivedUntil()));
    }
}
