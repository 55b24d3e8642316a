package dev.lifeboat.cli;

import dev.lifeboat.cli.output.Text;
import dev.lifeboat.cli.output.TextTable;
import dev.lifeboat.cli.output.TransactionList;
import dev.lifeboat.core.compare.undo.UndoReport;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.operations.Undo;
import dev.lifeboat.core.repository.Layout;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "undo", description = "Reverse transactions, and keep later changes.")
final class UndoCommand extends Subcommand<Undo.Result> {
    @Parameters(
            arity = "1..*",
            paramLabel = "TRANSACTION",
            description = "A GTID or FILE:POSITION, as `binlog search` prints it.")
    List<String> transactions = new ArrayList<>();

    @Option(names = "--apply", order = 1, description = "Make the changes. Without this, the server is only read.")
    boolean apply;

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FILE",
            order = 2,
            description = "Write every change as SQL, and every conflict as a comment, to this new file.")
    @Nullable
    Path file;

    @Option(
            names = "--limit",
            paramLabel = "N",
            order = 3,
            description = "List this many changes, and as many conflicts. Default: 20, and 1000 with --json.")
    @Nullable
    Long limit;

    @Option(
            names = "--from-backup",
            paramLabel = "NAME",
            order = 4,
            description = "The backup to start from. Default: the newest before the transactions.")
    String backup = Layout.LATEST;

    @Option(
            names = "--other-server",
            order = 5,
            description = "Go on although no GTID shows that this server got the transactions, as after a move.")
    boolean otherServer;

    @Mixin
    RepositoryMixin repository;

    @Mixin
    SeriesMixin series;

    @Mixin
    IdentityMixin identity;

    @Mixin
    ServerMixin server;

    @Mixin
    WorkspaceMixin workspace;

    @Mixin
    ServerBinMixin serverBin;

    @Mixin
    ServerOptionsMixin serverOptions;

    @Override
    Undo.Result run(Job job) {
        return Undo.run(
                new Undo.Options(
                        repository.settings(job),
                        server.server(job),
                        transactions,
                        backup,
                        series.series(),
                        workspace.workspace(),
                        Optional.ofNullable(file),
                        apply,
                        limit != null ? limit : json ? 1000 : 20,
                        otherServer),
                job);
    }

    @Override
    Output output() {
        return apply ? Output.SUMMARY : Output.ANSWER;
    }

    @Override
    void print(Undo.Result result, PrintWriter out) {
        UndoReport report = result.report();
        result.transactions()
                .forEach(transaction -> out.printf(
                        "%s  %s  %s%n",
                        Text.time(transaction.time()),
                        transaction.transaction(),
                        TransactionList.describe(transaction)));
        out.println();
        report.created().forEach(object -> out.println((apply ? "Created " : "Would create ") + object + "."));
        if (!report.tables().isEmpty()) {
            TextTable table = new TextTable("TABLE", "INSERT", "UPDATE", "DELETE", "CONFLICTS", "ALREADY UNDONE")
                    .alignRight(1, 2, 3, 4, 5);
            report.tables()
                    .forEach(each -> table.row(
                            each.table(),
                            Text.number(each.inserted()),
                            Text.number(each.updated()),
                            Text.number(each.deleted()),
                            Text.number(each.conflicts()),
                            Text.number(each.alreadyUndone())));
            table.print(out);
        }
        long changes = report.tables().stream()
                .mapToLong(each -> each.inserted() + each.updated() + each.deleted())
                .sum();
        long conflicts = report.tables().stream()
                .mapToLong(UndoReport.TableCounts::conflicts)
                .sum();
        if (!apply) {
            list("Changes", report.changes(), changes, out);
        }
        list("Conflicts", report.conflicts(), conflicts, out);
        out.println();
        if (!report.suspendedTriggers().isEmpty()) {
            out.println(
                    "Triggers that do not fire for the undo: " + String.join(", ", report.suspendedTriggers()) + ".");
        }
        if (result.output() != null) {
            out.println("Wrote " + result.output() + ".");
        }
        long partly = report.tables().stream()
                .mapToLong(UndoReport.TableCounts::partlyUndone)
                .sum();
        if (partly > 0) {
            out.printf(
                    "Counted as both an update and a conflict: %s, where the columns that do not conflict are reversed.%n",
                    Units.count(partly, "row"));
        }
        if (conflicts > 0) {
            out.println("A conflict keeps what is there now. Check each, and correct by hand any that is wrong.");
        }
        out.printf(
                "%s %s, with %s.%s%n",
                apply ? "Changed" : "Would change",
                Units.count(changes, "row"),
                Units.count(conflicts, "conflict"),
                apply ? "" : " Nothing was changed: --apply does it.");
    }

    private static void list(String title, List<UndoReport.RowChange> rows, long all, PrintWriter out) {
        if (!rows.isEmpty()) {
            out.printf(
                    "%n%s%s:%n",
                    title,
                    rows.size() < all
                            ? " (%s of %s; --limit shows more)".formatted(Text.number(rows.size()), Text.number(all))
                            : "");
            TextTable table = new TextTable();
            rows.forEach(row ->
                    table.row(row.action().name().toLowerCase(Locale.ROOT), row.table(), row.key(), detail(row)));
            table.print(out);
        }
    }

    private static String detail(UndoReport.RowChange row) {
        List<UndoReport.Cell> cells = row.action() == UndoReport.Action.UPDATE ? row.cells() : List.of();
        if (row.reason() == null) {
            return join(
                    cells,
                    cell -> "%s: %s -> %s".formatted(cell.column(), Text.cell(cell.now()), Text.cell(cell.before())));
        }
        StringJoiner facts = new StringJoiner("; ").add(row.reason());
        if (!cells.isEmpty()) {
            if (!row.wholeRow()) {
                facts.add("now " + join(cells, cell -> cell.column() + " is " + Text.cell(cell.now())));
            }
            facts.add("before the transaction, "
                    + join(cells, cell -> cell.column() + " was " + Text.cell(cell.before())));
        }
        return "left as it is: %s (%s)".formatted(row.left(), facts);
    }

    private static String join(List<UndoReport.Cell> cells, Function<UndoReport.Cell, String> text) {
        return cells.stream().map(text).collect(Collectors.joining(", "));
    }
}
