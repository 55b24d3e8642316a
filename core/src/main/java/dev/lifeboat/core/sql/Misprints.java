package dev.lifeboat.core.sql;

import static java.util.stream.Collectors.joining;

import com.google.common.primitives.Ints;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Mends definitions that a server prints, and then refuses to take back. */
public final class Misprints {
    private static final int LONGEST_NAME = 64;
    private static final Pattern NUMBER = Pattern.compile("-?\\d{1,255}(\\.\\d{1,30})?");

    private Misprints() {}

    /** The highest value of a FLOAT(M,D) may be stored as a higher one, which is no valid default. */
    public static SqlText withDefaultInRange(SqlText column) {
        Tokens tokens = column.tokens();
        int value = tokens.find(1, "DEFAULT") + 1;
        if (value == 0 || !tokens.is(1, "FLOAT", "DOUBLE") || !tokens.is(2, "(") || !tokens.is(4, ",")) {
            return column;
        }
        // MariaDB prints it without quotes, so that its sign, its whole part and its fraction may each be a token.
        int last = value;
        while (tokens.touchesNext(last) && last + 1 < tokens.size()) {
            last++;
        }
        String printed =
                IntStream.rangeClosed(value, last).mapToObj(tokens::text).collect(joining());
        Integer digits = Ints.tryParse(tokens.text(3));
        Integer scale = Ints.tryParse(tokens.text(5));
        if (digits == null
                || scale == null
                || digits < 1
                || digits > 255
                || scale > digits
                || !NUMBER.matcher(printed).matches()) {
            return column;
        }
        BigDecimal highest = new BigDecimal(new BigInteger("9".repeat(digits)), scale);
        BigDecimal shown = new BigDecimal(printed);
        boolean roundedUp = shown.abs().compareTo(highest) > 0 && shown.abs().floatValue() == highest.floatValue();
        return roundedUp
                ? new Edits(column)
                        .replace(value, last, "'" + (shown.signum() < 0 ? "-" : "") + highest.toPlainString() + "'")
                        .apply()
                : column;
    }

    /** MySQL names a derived table's columns after their expressions, also where that is no valid name. No user sees those names. */
    public static SqlText withValidAliases(SqlText view) {
        Tokens tokens = view.tokens();
        List<Integer> names = IntStream.range(0, tokens.size())
                .filter(i -> tokens.kind(i) == Lexer.Kind.QUOTED_NAME)
                .boxed()
                .toList();
        Map<String, String> valid = new HashMap<>();
        for (int i : names) {
            String name = tokens.text(i);
            if (tokens.is(i - 1, "AS")
                    && (name.codePointCount(0, name.length()) > LONGEST_NAME || name.endsWith(" "))) {
                valid.putIfAbsent(name, Sql.name("Name_exp_inner_" + (valid.size() + 1)));
            }
        }
        Edits edits = new Edits(view);
        for (int i : names) {
            String name = valid.get(tokens.text(i));
            if (name != null) {
                edits.replace(i, i, name);
            }
        }
        return edits.apply();
    }
}
