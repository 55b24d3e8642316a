package dev.lifeboat.core.source.csv;

import java.text.Normalizer;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/** Finds the column that a heading means: by its very name, in any letter case, or else without spaces and signs. */
final class Headings {
    private static final int LONGEST = 256;
    private static final List<UnaryOperator<String>> SPELLINGS =
            List.of(String::strip, text -> text.strip().toLowerCase(Locale.ROOT), Headings::lettersAndDigits);

    /** The columns by their names, in each of the spellings. */
    private final List<Map<String, List<TargetColumn>>> indexes;

    Headings(List<TargetColumn> columns) {
        this.indexes = SPELLINGS.stream()
                .map(spelling ->
                        columns.stream().collect(Collectors.groupingBy(column -> spelling.apply(column.name()))))
                .toList();
    }

    Optional<TargetColumn> find(String heading) {
        for (int i = 0; i < SPELLINGS.size() && heading.length() <= LONGEST; i++) {
            String wanted = SPELLINGS.get(i).apply(heading);
            List<TargetColumn> found = indexes.get(i).getOrDefault(wanted, List.of());
            if (found.size() == 1 && !wanted.isEmpty()) {
                return Optional.of(found.get(0));
            }
        }
        return Optional.empty();
    }

    private static String lettersAndDigits(String text) {
        StringBuilder kept = new StringBuilder();
        Normalizer.normalize(text, Normalizer.Form.NFKC)
                .codePoints()
                .filter(Character::isLetterOrDigit)
                .map(Character::toLowerCase)
                .forEach(kept::appendCodePoint);
        return kept.toString();
    }
}
