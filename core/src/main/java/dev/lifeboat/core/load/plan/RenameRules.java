package dev.lifeboat.core.load.plan;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.sql.QualifiedName;
import dev.lifeboat.core.sql.Renames;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Reads the values of {@code --rename}. */
public final class RenameRules {
    private static final int LONGEST_NAME = 64;

    private RenameRules() {}

    /** The schemas known to be in the source, if any, settle what a name with a bare dot means */
    public static Renames parse(List<String> rules, Collection<String> schemas) {
        Map<String, String> schemaRenames = new HashMap<>();
        Map<QualifiedName, QualifiedName> tableRenames = new HashMap<>();
        for (String rule : rules) {
            List<String> sides = split(rule, '=');
            if (sides.size() != 2) {
                throw malformed(rule);
            }
            List<String> from = schemas.contains(sides.get(0)) ? List.of(sides.get(0)) : names(sides.get(0), rule);
            List<String> to = names(sides.get(1), rule);
            boolean repeated;
            if (from.size() == 1 && to.size() == 1) {
                repeated = schemaRenames.put(from.get(0), to.get(0)) != null;
            } else if (from.size() == 2 && to.size() == 2) {
                repeated = tableRenames.put(
                                new QualifiedName(from.get(0), from.get(1)), new QualifiedName(to.get(0), to.get(1)))
                        != null;
            } else {
                throw malformed(rule);
            }
            if (repeated) {
                throw Failure.usage(
                        "%s names %s twice.".formatted(Option.RENAME, sides.get(0)), "Give it one new name.");
            }
        }
        return new Renames(schemaRenames, tableRenames);
    }

    /** The parts of a name as people write it, with backticks only where they are needed. */
    public static List<String> parts(String name) {
        return split(name, '.').stream()
                .map(part -> part.length() > 1 && part.startsWith("`") && part.endsWith("`")
                        ? part.substring(1, part.length() - 1).replace("``", "`")
                        : part)
                .toList();
    }

    private static List<String> names(String side, String rule) {
        List<String> names = parts(side);
        if (names.stream().anyMatch(name -> name.isEmpty() || name.endsWith(" ") || name.length() > LONGEST_NAME)) {
            throw Failure.usage(
                    "%s '%s' has a name that no server accepts.".formatted(Option.RENAME, rule),
                    "A name has 1 to %d characters, and does not end in a space.".formatted(LONGEST_NAME));
        }
        return names;
    }

    /** At each separator that is outside backticks. */
    private static List<String> split(String text, char separator) {
        List<String> parts = new ArrayList<>();
        boolean quoted = false;
        int start = 0;
        for (int i = 0; i < text.length(); i++) {
            quoted ^= text.charAt(i) == '`';
            if (!quoted && text.charAt(i) == separator) {
                parts.add(text.substring(start, i));
                start = i + 1;
            }
        }
        parts.add(text.substring(start));
        return parts;
    }

    private static Failure malformed(String rule) {
        return Failure.usage(
                "%s '%s' gives neither two schemas nor two tables.".formatted(Option.RENAME, rule),
                "Write it like shop=shop_copy or shop.orders=shop.orders_old. Put a name with a dot in backticks.");
    }
}
