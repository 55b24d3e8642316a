package dev.lifeboat.gui.restore;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.load.plan.RenameRules;
import dev.lifeboat.core.load.plan.RestorePlan;
import dev.lifeboat.core.operations.ListTables;
import dev.lifeboat.core.recovery.PrivateRecovery;
import dev.lifeboat.core.sql.QualifiedName;
import dev.lifeboat.core.sql.Renames;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;

/**
 * The plan for tables that come through a private server. The core's knows only those of the backup, and the logs may
 * bring more, so every live table that could be replaced is listed as such.
 */
final class Forecast {
    private Forecast() {}

    static Preview of(BackupRequest request, RestorePlan known, PrivateRecovery.Plan recovery, ListTables.Result live) {
        Map<String, RestorePlan.Item> items = new LinkedHashMap<>();
        // The backup's counts of rows are not those of the moment.
        known.objects()
                .forEach(item -> items.put(
                        item.kind() + item.name(),
                        new RestorePlan.Item(item.kind(), item.name(), item.action(), 0, 0)));
        Set<String> listed =
                known.objects().stream().map(RestorePlan.Item::name).collect(Collectors.toSet());
        BiConsumer<ObjectName, RestorePlan.Action> add = (table, action) -> {
            if (listed.add(table.toString())) {
                items.put(
                        table.toString(), new RestorePlan.Item(RestorePlan.Kind.TABLE, table.toString(), action, 0, 0));
            }
        };
        Choice choice = request.choice();
        if (request.mayReplace()) {
            live.tables().stream()
                    .filter(choice.selection()::includes)
                    .forEach(table -> add.accept(table, RestorePlan.Action.REPLACE));
        }
        Renames renames = RenameRules.parse(request.renames(), choice.homes());
        for (ObjectName table : choice.tables()) {
            QualifiedName name = renames.table(table.schema(), table.name());
            add.accept(new ObjectName(name.schemaOr(table.schema()), name.name()), RestorePlan.Action.CREATE);
        }
        RestorePlan plan = new RestorePlan(
                known.target(),
                known.server(),
                known.source(),
                List.copyOf(items.values()),
                known.bytes(),
                known.threads(),
                known.resuming(),
                known.binlog(),
                known.settings(),
                known.notes(),
                known.warnings(),
                known.omissions(),
                known.refusals());
        return new Preview(plan, Optional.ofNullable(recovery.replay()), Set.copyOf(choice.homes()));
    }
}
