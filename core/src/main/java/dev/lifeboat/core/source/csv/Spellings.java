package dev.lifeboat.core.source.csv;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.google.common.base.CharMatcher;
import com.google.common.net.InetAddresses;
import dev.lifeboat.core.source.csv.TargetColumn.Family;
import dev.lifeboat.core.sql.Sql;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Brings a value from {@link ColumnReader} and the same value from the server to one spelling. */
final class Spellings {

    /** The server shows no more of a FLOAT. */
    private static final int FLOAT_DIGITS = 6;
    /** A spreadsheet keeps one more of a DOUBLE. */
    private static final int DOUBLE_DIGITS = 14;

    private static final int JSON_DIGITS = 12;

    private static final CharMatcher ZERO_TIME = CharMatcher.anyOf(" :.0");
    private static final Pattern LEADING_ZEROS = Pattern.compile("(?<![\\d.])0+(?=\\d)");
    /** MySQL may misread the last digits of a double in JSON, and writes 1.0 for 1e0. */
    private static final JsonSerializer<Number> JSON_NUMBER = new JsonSerializer<>() {
        @Override
        public void serialize(Number number, JsonGenerator out, SerializerProvider unused) throws IOException {
            BigDecimal exact = new BigDecimal(number.toString());
            boolean whole = !(number instanceof Double) && exact.toBigInteger().bitLength() <= Long.SIZE;
            out.writeNumber(plain(whole ? exact : exact.round(new MathContext(JSON_DIGITS))));
        }
    };

    private static final ObjectMapper JSON = new ObjectMapper()
            .enable(SerializationFeature.ORDER_MAP_ENTRIES_BY_KEYS)
            .registerModule(new SimpleModule().addSerializer(Number.class, JSON_NUMBER));

    private Spellings() {}

    /** The same for a value that is loaded and for what comes back, and another for any other value. */
    static String exact(String value, TargetColumn column) {
        if (column.family() == Family.FLOATING) {
            double number = Double.parseDouble(value);
            return plain(scaled(Double.toString(column.type().equals("float") ? (float) number : number), column));
        }
        return column.family() != Family.TEXT
                ? plain(value, column)
                : column.type().equals("char") ? CharMatcher.is(' ').trimTrailingFrom(value) : value;
    }

    /** What to select for the column. */
    static String selected(TargetColumn column) {
        return switch (column.family()) {
            case BINARY, GEOMETRY -> "HEX(" + Sql.name(column.name()) + ")";
            case BIT -> Sql.name(column.name()) + " + 0";
            case FLOATING -> Sql.name(column.name()) + " + 0e0";
            default -> Sql.name(column.name());
        };
    }

    static String plain(String value, TargetColumn column) {
        if (value.equals(GeneratedField.MISFIT)) {
            return value;
        }
        return switch (column.family()) {
            case INTEGER, BIT, DECIMAL -> plain(scaled(value, column));
            case FLOATING -> plain(scaled(value, column).round(new MathContext(digits(column))));
            case DATE -> ZERO_TIME.trimTrailingFrom(value);
            case TIME -> LEADING_ZEROS.matcher(value).replaceAll("");
            case SET -> Arrays.stream(value.split(",", -1)).distinct().sorted().collect(joining(","));
            case BINARY, GEOMETRY ->
                (column.type().equals("binary") ? CharMatcher.is('0').trimTrailingFrom(value) : value)
                        .toLowerCase(Locale.ROOT);
            case PARSED ->
                column.type().equals("json")
                        ? json(value)
                        : InetAddresses.isInetAddress(value)
                                ? InetAddresses.forString(value).getHostAddress()
                                : value.toLowerCase(Locale.ROOT).replace("-", "");
            case TEXT, ENUM, YEAR -> value.strip();
        };
    }

    /** The plain spellings that agree with the server's value. A file may show fewer digits of a FLOAT or DOUBLE. */
    static List<String> accepted(@Nullable String value, TargetColumn column) {
        if (value == null || column.family() != Family.FLOATING) {
            return value == null ? List.of() : List.of(plain(value, column));
        }
        BigDecimal number = scaled(value, column);
        List<String> spellings = new ArrayList<>();
        // The digits beyond these may have tipped the file's value either way.
        spellings.add(plain(number.round(new MathContext(digits(column), RoundingMode.FLOOR))));
        spellings.add(plain(number.round(new MathContext(digits(column), RoundingMode.CEILING))));
        int wholeDigits = number.precision() - number.scale();
        for (int digits = Math.max(FLOAT_DIGITS, wholeDigits + 1);
                digits < Math.min(digits(column), number.precision());
                digits++) {
            spellings.add(plain(number.round(new MathContext(digits))));
        }
        return spellings;
    }

    private static int digits(TargetColumn column) {
        return column.type().equals("float") ? FLOAT_DIGITS : DOUBLE_DIGITS;
    }

    private static BigDecimal scaled(String value, TargetColumn column) {
        BigDecimal number = new BigDecimal(value);
        return column.scale() < 0 ? number : number.setScale(column.scale(), RoundingMode.HALF_UP);
    }

    private static String plain(BigDecimal number) {
        return number.stripTrailingZeros().toString();
    }

    private static String json(String text) {
        try {
            return JSON.writeValueAsString(JSON.readValue(text, Object.class));
        } catch (JsonProcessingException notJson) {
            return text;
        }
    }
}
