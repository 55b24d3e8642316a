package dev.lifeboat.core.load.table;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.toSet;

import dev.lifeboat.core.load.AttemptContext;
import dev.lifeboat.core.load.ServerErrors;
import dev.lifeboat.core.load.TargetConnection;
import dev.lifeboat.core.load.policy.TableDdl;
import dev.lifeboat.core.server.Capability;
import dev.lifeboat.core.server.SqlError;
import dev.lifeboat.core.sql.SqlText;
import dev.lifeboat.core.sql.TablePart;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Adds the foreign keys and checks that a table was created without. With checking off, a foreign key needs no copy. */
final class Constraints {
    /** After the last parenthesis, so never inside a name. */
    private static final Pattern RESTRICT = Pattern.compile("(?i)\\s+ON\\s+(?:DELETE|UPDATE)\\s+RESTRICT(?=[^)]*$)");

    private Constraints() {}

    static void add(TargetConnection connection, TableTask table, AttemptContext run) {
        TableDdl ddl = table.ddl;
        if (ddl == null) {
            return;
        }
        if (table.deferredChecks && !ddl.namedChecks().isEmpty()) {
            add(connection, table, ddl.namedChecks(), run);
        }
        if (table.deferredForeignKeys && !ddl.foreignKeys().isEmpty()) {
            boolean keepsRestrict = run.target().version().has(Capability.KEEPS_RESTRICT);
            add(
                    connection,
                    table,
                    ddl.foreignKeys().stream()
                            .map(key -> keepsRestrict ? key : withoutRestrict(key))
                            .toList(),
                    run);
        }
    }

    /** All in one statement, or one by one if that fails, so that a bad one costs no other. */
    private static void add(
            TargetConnection connection, TableTask table, List<? extends TablePart> parts, AttemptContext run) {
        try {
            connection.retry("add the constraints of " + table.name, table.ddlSession(), (session, inDoubt) -> {
                List<? extends TablePart> missing =
                        inDoubt || table.isResumed() ? missing(parts, TableDdl.read(session, table.name)) : parts;
                if (!missing.isEmpty()) {
                    session.use(table.name.schema());
                    session.execute(TableDdl.add(table.name, missing));
                }
            });
        } catch (SqlError e) {
            if (ServerErrors.endsRestore(e) || run.stopsAtFirstError()) {
                throw e.failure("add the constraints of " + table.described());
            }
            if (parts.size() == 1) {
                run.job()
                        .omit(
                                "constraint %s of %s".formatted(name(parts.get(0)), table.name),
                                "it could not be added: " + e.words());
            } else {
                parts.forEach(part -> add(connection, table, List.of(part), run));
            }
        }
    }

    private static List<? extends TablePart> missing(List<? extends TablePart> parts, TableDdl present) {
        Set<String> names = Stream.concat(present.foreignKeys().stream(), present.namedChecks().stream())
                .map(Constraints::name)
                .collect(toSet());
        return parts.stream()
                .filter(part -> name(part).isEmpty() ? present.foreignKeys().isEmpty() : !names.contains(name(part)))
                .toList();
    }

    private static String name(TablePart part) {
        return part instanceof TablePart.ForeignKey key ? key.name() : ((TablePart.Check) part).name();
    }

    /** MariaDB and MySQL 5.7 store a RESTRICT that is added in place as NO ACTION. Left unsaid, it is their default. */
    private static TablePart.ForeignKey withoutRestrict(TablePart.ForeignKey key) {
        byte[] sql = RESTRICT.matcher(new String(key.sql().bytes(), ISO_8859_1))
                .replaceAll("")
                .getBytes(ISO_8859_1);
        return new TablePart.ForeignKey(
                key.name(),
                key.columns(),
                key.parent(),
                key.parentColumns(),
                SqlText.of(sql, key.sql().dialect()));
    }
}
