package dev.lifeboat.core.source.csv;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.source.csv.CsvOptions.DateOrder;
import dev.lifeboat.core.source.csv.CsvOptions.DecimalMark;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.Charset;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CsvFileTest {
    private static final TargetTable PEOPLE = table(
            column("id", "int"),
            column("first_name", "varchar(12)"),
            column("price", "decimal(8,2)"),
            column("born", "date"));
    private static final String CLEAN =
            "id,first_name,price,born\n1,Zoë,1234.50,2024-01-25\n2,\"a,b\nc\",-0.25,2023-02-03\n3,,,\n";
    private static final List<String> ROWS =
            List.of("1|Zoë|1234.50|2024-01-25", "2|a,b\nc|-0.25|2023-02-03", "3|null|null|null");

    private final List<Event> events = new ArrayList<>();

    @ParameterizedTest
    @ValueSource(
            strings = {
                CLEAN,
                "\uFEFFID;First Name;PRICE;Born\r\n1;Zoë;1.234,50;25.01.2024\r\n\r\n;;;\r\n2;\"a,b\nc\";-0,25;03.02.2023\r\n3;;;",
                "People \"as of\" today\n\"Exported\" by me,2024\n\nid\tfirst_name\tprice\tborn\r1\tZoë\t$1,234.50\t1/25/2024\r2\t\"a,b\nc\"\t(0.25)\t2/3/2023\r3\t\t\t\r",
                "sep=;\nid;first_name;price;born;\n1;Zoë;1\u00A0234,5 €;25/01/2024;\n2;\"a,b\nc\";\u22120,25;03/02/2023;\n3;;;;\n\u001A",
                "\"id\",\"first_name\",\"price\",\"born\"\n\"1\",\"Zoë\",\"1234.5\",\"25 Jan 2024\"\n\"2\",\"a,b\nc\",\"-.25\",\"Feb 3, 2023\"\n\"\",\"\",\"\",\"\"\n\"3\",\"\",\"\",\"\"\n",
                "id, first_name, price, born\n1.0, Zoë, 1.2345E+03, 2024/01/25\n2, \"a,b\nc\", -0.250, 2023-02-03 00:00:00\n3, , , \n",
                "1,Zoë,1234.50,20240125\n2,\"a,b\nc\",-0.25,2023-2-3\n3,\\N,\\N,NULL\n",
                "id,first_name,price,born\n1,Zoë,1234.50,2024-01-25\nid,first_name,price,born\n2,\"a,b\nc\",-0.25,2023-02-03\n3,,,\n"
            })
    void givesTheRowsOfTheCleanFile(String text) {
        assertThat(read(PEOPLE, text)).isEqualTo(ROWS);
    }

    @ParameterizedTest
    @ValueSource(strings = {"windows-1252", "UTF-16", "x-UTF-16LE-BOM", "UTF-16LE", "UTF-16BE", "X-UTF-32LE-BOM"})
    void findsTheEncoding(String encoding) {
        assertThat(read(PEOPLE, CLEAN.getBytes(Charset.forName(encoding)), CsvOptions.DEFAULTS))
                .isEqualTo(ROWS);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        windows-1250 | Przesyłka została dostarczona do odbiorcy we Wrocławiu, a płatność za zamówienie przyszła na czas
        GBK          | 北京 工作 时间 发展 不是 把手 办法 包括 北方 保护 表示
        """)
    void asksForAnEncodingThatTheDetectorIsSureOf(String encoding, String words) {
        StringBuilder text = new StringBuilder("id,first_name\n" + "1,plain\n".repeat(5000));
        Stream.of(words.split(" ", -1)).forEach(word -> text.append("2,\"" + word + "\"\n"));

        assertThat(refusal(PEOPLE, text.toString().getBytes(Charset.forName(encoding))))
                .contains("looks like", "--encoding");
    }

    @Test
    void aWesternFileWhoseFirstAccentComesLateLoads() {
        byte[] file = ("id,first_name\n" + "1,plain\n".repeat(5000) + "2,Zoë\n").getBytes(ISO_8859_1);

        assertThat(read(PEOPLE, file, CsvOptions.DEFAULTS).toString()).contains("Zoë");
    }

    @Test
    void doesNotGuessAtOtherEncodings() {
        byte[] mixed = "id,first_name\n1,ZoÃ«\n2,Zoë\n".getBytes(ISO_8859_1);
        byte[] cyrillic = "id,first_name\n1,Бодо\n".getBytes(Charset.forName("windows-1251"));

        assertThat(refusal(PEOPLE, mixed)).contains("Line 3", "both UTF-8 and", "--encoding");
        assertThat(refusal(PEOPLE, cyrillic)).contains("Line 2", "--encoding");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        int                | 2147483647                   | 2147483647
        int                | "1,234"                      | 1234
        int                | 1e+05                        | 100000
        int                | 007                          | 7
        tinyint            | TRUE                         | 1
        bigint unsigned    | 18446744073709551615         | 18446744073709551615
        decimal(8,3)       | 1.234                        | 1.234
        decimal(12,2)      | "12,34,567.8"                | 1234567.80
        decimal(8,2)       | 1'234.5-                     | -1234.50
        decimal(8,2)       | １２.５                       | 12.50
        double             | 5e-324                       | 5e-324
        double             | -0                           | -0
        float              | 3.4028234663852886e38        | 3.4028234663852886e38
        date               | "Thu, January 25th, 2024"    | 2024-01-25
        date               | 2024.01.25.                  | 2024-01-25
        date               | 25. 1. 2024.                 | 2024-01-25
        date               | 2024년 1월 5일 금요일         | 2024-01-05
        date               | ２０２４年１月５日（金）       | 2024-01-05
        datetime           | 2024年1月5日 14時3分          | 2024-01-05 14:03:00
        datetime           | 2024. 1. 5. 오후 2:30:05      | 2024-01-05 14:30:05
        datetime           | 2024/1/5 上午12:30            | 2024-01-05 00:30:00
        date               | 03-Feb-2023                  | 2023-02-03
        date               | 02/02/2023                   | 2023-02-02
        date               | 0000-00-00                   | 0000-00-00
        tinyint            | 007                          | 7
        datetime           | 2024-01-25                   | 2024-01-25 00:00:00
        datetime(3)        | 2024-01-25 13:05:06          | 2024-01-25 13:05:06.000
        datetime           | 1/25/2024 12:05 AM           | 2024-01-25 00:05:00
        datetime(3)        | 2024-01-25T13:05:06.5Z       | 2024-01-25 13:05:06.500
        timestamp          | 2024-01-25T13:05:06+02:00    | 2024-01-25 11:05:06
        time               | 2:30 PM                      | 14:30:0
        enum('2','1','No') | no                           | No
        set('a','b c')     | "b c, A"                     | b c,a
        varbinary(4)       | 0x00FF                       | 00FF
        varchar(2)         | 😀😀                          | 😀😀
        varchar(6)         | "NULL"                       | NULL
        """)
    void readsValuesAsPeopleWriteThem(String type, String field, String expected) {
        assertThat(read(table(column("v", type)), "v\n" + field)).containsExactly(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        int                | 2147483648                   | out of range
        int unsigned       | -1                           | out of range
        int                | 12 kg                        | not a number
        int                | 2²                           | not a number
        int                | 1.234                        | decimal places
        bigint             | 4.00638E+12                  | spreadsheet has dropped
        decimal(8,2)       | 1.005                        | decimal places
        decimal(4,2)       | 100                          | out of range
        decimal(8,3)       | "1,234"                      | --decimal
        decimal(8,2)       | 12%                          | not a number
        double             | 1e-999                       | out of range
        double             | NaN                          | --null
        float              | 1e39                         | out of range
        date               | 2023-02-30                   | not a date
        date               | 01/02/2024                   | --date-order
        date               | 25/01/24                     | --century-start
        date               | 45316                        | count of days
        date               | 2024-01-25 10:00             | time of day
        tinyint            | 128                          | out of range
        int                | 2147483648                   | out of range
        datetime           | 2023-02-29 10:00:00          | not a date
        datetime           | 2024-01-25 10:00:00.5        | fractions of a second
        datetime           | 2024-01-25 10:00:00+02:00    | --time-zone
        time               | 1430                         | not a time
        year               | 24                           | not a year
        enum('a','b')      | 1                            | not a member
        varchar(3)         | `abc `                       | longer than
        varbinary(1)       | 0x0000                       | longer than
        """)
    void neitherTruncatesNorGuesses(String type, String field, String words) {
        assertThat(refusal(table(column("v", type)), "v\n" + field)).contains("Line 2 of f, column v: ", words);
    }

    @Test
    void laterValuesSettleEarlierOnes() {
        TargetTable table = table(column("n", "decimal(8,3)"), column("d", "date"));

        assertThat(read(table, "n;d\n1.234;01/02/2024\n0,5;13/02/2024"))
                .containsExactly("1234.000|2024-02-01", "0.500|2024-02-13");
        assertThat(read(table, "n;d\n1.234;01/02/2024\n0.5;02/13/2024"))
                .containsExactly("1.234|2024-01-02", "0.500|2024-02-13");
        assertThat(refusal(table, "n;d\n1.234;")).contains("could be 1.234 or 1234", "--decimal");
        assertThat(refusal(table, "n;d\n;01/02/2024\n;13/02/2024\n;02/13/2024")).contains("Line 2", "--date-order");
        assertThat(refusal(table, "n;d\n123.456;\n0,5;")).contains("Line 2", "out of range");
    }

    @Test
    void optionsSettleWhatTheFileCannot() {
        CsvOptions options = new CsvOptions(
                null,
                null,
                null,
                null,
                null,
                true,
                List.of("-", "price", "born"),
                1,
                1,
                "NA",
                DecimalMark.COMMA,
                DateOrder.MDY,
                1950,
                null,
                true,
                false);
        String text = "1;2;3\nx;Preis;Datum\n9;1.234;01/02/65\n9;NA;01/02/24\nTotal;1.234;\n";

        assertThat(read(PEOPLE, text.getBytes(UTF_8), options))
                .containsExactly("1234.00|1965-01-02", "null|2024-01-02");
    }

    @Test
    void tellsEmptyTextFromNullWhereTheFileDoes() {
        assertThat(read(PEOPLE, "id,first_name\n1,\n2,\"\"\n")).containsExactly("1|null", "2|");
        assertThat(read(PEOPLE, "id,first_name\n1,\n2,\\N\n3,\"\\N\"")).containsExactly("1|", "2|null", "3|\\N");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        ``                                         | no header and no rows
        id,first_name~1,a~2                        | Line 3 of f has 1 field instead of 2. The file may be cut short
        id,first_name~1,a~2,b,c~                   | Line 3 of f has 3 fields instead of 2
        id,first_name~1,a~2,b,~                    | Line 3 of f has 3 fields instead of 2
        id,first_name~1,"a~2,b~                    | Line 2 of f opens a quote that is never closed
        id,surname,price,born~1,a,,~               | 'surname', which s.t lacks, and nothing for first_name
        id,ID~1,2~                                 | Two fields
        a,b,c,d~1,x,2,~                            | --header
        first_name,price~a,1~Total,1~              | --footer-rows
        1,a~id,first_name~2,b~                     | --skip-lines 1
        id\tfirst_name~1\ta\\tb~2\t\\N~            | --escape
        """)
    void namesWhatIsWrongWithTheShape(String text, String words) {
        assertThat(refusal(PEOPLE, text.replace('~', '\n'))).contains(words);
    }

    @Test
    void namesAFieldThatHasNoColumn() {
        assertThat(read(PEOPLE, "born,extra,price,first_name,id\n2024-01-25,x,1234.5,Zoë,1"))
                .containsExactly("2024-01-25|1234.50|Zoë|1");
        assertThat(events)
                .filteredOn(Event.Omission.class::isInstance)
                .singleElement()
                .asString()
                .contains("field 2", "'extra'");
    }

    @Provide
    Arbitrary<String> values() {
        return Arbitraries.strings().withChars("0123456789.,-/: eE+()'$").ofMaxLength(14);
    }

    @Property(seed = "1252", tries = 1500)
    void anyValueIsReadOrNamed(@ForAll("values") String value) {
        for (String type : List.of("int", "decimal(8,2)", "double", "date", "timestamp", "time")) {
            try {
                assertThat(read(table(column("id", "int"), column("v", type)), "id,v\n1,\"" + value + "\""))
                        .singleElement()
                        .asString()
                        .matches("1\\|(null|[-+\\d.eE: ]+)");
            } catch (Failure failure) {
                assertThat(failure.problem()).startsWith("Line 2 of f, column v: ");
            }
        }
    }

    private List<String> read(TargetTable table, String text) {
        return read(table, text.getBytes(UTF_8), CsvOptions.DEFAULTS);
    }

    private List<String> read(TargetTable table, byte[] bytes, CsvOptions options) {
        try {
            CsvFile file = new CsvFile("f", () -> new ByteArrayInputStream(bytes), table, options);
            file.check(new Job(events::add, Clock.systemUTC()), (line, values, offset) -> {});

            List<String> rows = new ArrayList<>();
            file.read((line, values, offset) ->
                    rows.add(values.stream().map(String::valueOf).collect(joining("|"))));
            return rows;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private String refusal(TargetTable table, String text) {
        return refusal(table, text.getBytes(UTF_8));
    }

    /** From the check alone, since nothing may be refused once rows are loading. */
    private String refusal(TargetTable table, byte[] bytes) {
        Failure failure = catchThrowableOfType(
                Failure.class,
                () -> new CsvFile("f", () -> new ByteArrayInputStream(bytes), table, CsvOptions.DEFAULTS)
                        .check(Job.silent(), (line, values, offset) -> {}));
        assertThat(failure).isNotNull();
        return failure.problem() + " " + failure.remedy();
    }

    private static TargetTable table(TargetColumn... columns) {
        return new TargetTable(new ObjectName("s", "t"), List.of(columns), false, true, List.of(), Map.of());
    }

    private static TargetColumn column(String name, String declaration) {
        String type = declaration.replaceFirst("[ (].*", "");
        Matcher size = Pattern.compile("\\((\\d+)(?:,(\\d+))?\\)").matcher(declaration);
        boolean sized = size.find();
        int first = sized ? Integer.parseInt(size.group(1)) : 0;
        int scale = type.matches("float|double")
                ? -1
                : type.contains("time") ? first : sized && size.group(2) != null ? Integer.parseInt(size.group(2)) : 0;
        return new TargetColumn(
                name,
                type,
                declaration,
                first,
                type.equals("varchar") ? 4L * first : first,
                true,
                first,
                scale,
                true,
                true,
                false,
                false);
    }
}
