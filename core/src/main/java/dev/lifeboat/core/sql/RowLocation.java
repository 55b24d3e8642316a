package dev.lifeboat.core.sql;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a CREATE TABLE or ALTER TABLE says of rows that the table does not keep itself.
 *
 * @param linked whether its engine keeps them in other tables or files, usually on another server
 * @param members the tables in a MERGE table's UNION
 * @param like the table whose definition it copies, engine and all
 */
public record RowLocation(
        boolean linked,
        List<QualifiedName> members,
        @Nullable QualifiedName like) {

    private static final Set<String> LINKED_ENGINES = Set.of("connect", "federated", "oqgraph", "sphinx", "spider");

    public static boolean isLinked(String engine) {
        return LINKED_ENGINES.contains(engine.toLowerCase(Locale.ROOT));
    }

    public static RowLocation of(SqlText table) {
        Tokens all = table.tokens();
        int name = all.find(0, "TABLE") + 1;
        while (all.is(name, "IF", "NOT", "EXISTS")) {
            name++;
        }
        int first = all.lastOfName(name) + 1;
        String engine = null;
        boolean connects = false;
        List<QualifiedName> members = new ArrayList<>();
        for (int i = first; i < all.size() && !all.is(i, "SELECT"); i = all.after(i)) {
            int value = i + (all.is(i + 1, "=") ? 2 : 1);
            if (all.is(i, "ENGINE")) {
                engine = all.text(value);
            } else if (all.is(i, "UNION") && References.opensMergeMembers(all, value)) {
                all.items(value).forEach(member -> members.add(all.name(member)));
            }
            connects |= all.is(i, "CONNECTION") && all.kind(value) == Lexer.Kind.STRING;
        }
        int like = all.is(first, "(") ? first + 1 : first;
        return new RowLocation(
                // The session's default engine may be a linked one. Other engines keep a CONNECTION, and ignore it.
                engine == null ? connects : isLinked(engine),
                members,
                all.is(like, "LIKE") ? all.name(like + 1) : null);
    }

    public boolean mayBeElsewhere() {
        return linked || !members.isEmpty() || like != null;
    }
}
