package dev.lifeboat.core.source.script;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.Multimap;
import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.load.plan.RestorePlan;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.source.script.CodeUse.Kind;
import dev.lifeboat.core.sql.QualifiedName;
import dev.lifeboat.core.sql.SqlText;
import dev.lifeboat.core.sql.Words;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Consumer;

/** The stored code that a script's statements can reach: the target's, and what the script has defined so far. */
final class KnownCode {

    /** Stored code, or a table that passes writes on to others. In the script's names. */
    record Defined(TouchedObject object, Statement statement) {}

    private final TargetCode target;

    /** Of routines and packages, in lower case. */
    private final Set<String> names;

    private final Multimap<CodeUse.Key, Defined> defined = LinkedHashMultimap.create();
    private final Set<ObjectName> created = new HashSet<>();
    private boolean anyFunctionMayWrite;

    /** The session must be in utf8mb4. */
    KnownCode(Session session) {
        this.target = new TargetCode(session);
        this.names = new HashSet<>(target.routineNames());
        this.anyFunctionMayWrite = target.anyFunctionMayWrite();
    }

    TargetCode target() {
        return target;
    }

    Collection<Defined> defined() {
        return defined.values();
    }

    List<Defined> behind(CodeUse use) {
        return defined.isEmpty() ? List.of() : List.copyOf(defined.get(use.key()));
    }

    /** The script's tables and views, chosen or not. The chosen ones have none of the target's code. */
    Set<ObjectName> created() {
        return created;
    }

    boolean anyFunctionMayWrite() {
        return anyFunctionMayWrite;
    }

    void define(TouchedObject object, Statement statement) {
        defined.put(CodeUse.Key.of(object), new Defined(object, statement));
        if (object.kind() == RestorePlan.Kind.ROUTINE) {
            names.add(object.name().name().toLowerCase(Locale.ROOT));
            anyFunctionMayWrite |= !object.noun().equals("PROCEDURE")
                    && TargetCode.MAY_WRITE
                            .matcher(new String(statement.sql(), ISO_8859_1))
                            .find();
        }
    }

    void forEachCall(Words words, String home, Consumer<CodeUse> action) {
        String before = "";
        while (!words.atEnd()) {
            if (!words.isName()) {
                before = words.is(";") ? ";" : "";
                words.advance();
                continue;
            }
            QualifiedName name = words.name();
            String qualifier = name.schema();
            if (qualifier != null && names.contains(qualifier.toLowerCase(Locale.ROOT))) {
                action.accept(new CodeUse(Kind.PACKAGE, new ObjectName(home, qualifier)));
            }
            if (names.contains(name.name().toLowerCase(Locale.ROOT))) {
                ObjectName routine = new ObjectName(name.schemaOr(home), name.name());
                if (words.is(".")) {
                    action.accept(new CodeUse(Kind.PACKAGE, routine));
                }
                // In MariaDB's Oracle mode, a procedure's name alone is a statement.
                if (before.equalsIgnoreCase("CALL")
                        || (words.is("(", ";") && before.matches("(?i);|BEGIN|THEN|ELSE|LOOP"))) {
                    action.accept(new CodeUse(Kind.PROCEDURE, routine));
                }
                if (words.is("(") && !before.matches("(?i)CALL|INTO|TABLE|EXISTS|FUNCTION|PROCEDURE")) {
                    action.accept(new CodeUse(Kind.FUNCTION, routine));
                }
            }
            before = name.name();
        }
    }

    static List<ObjectName> tables(SqlText sql, String home) {
        return sql.tables(home).stream()
                .map(table -> new ObjectName(table.schemaOr(home), table.name()))
                .toList();
    }
}
