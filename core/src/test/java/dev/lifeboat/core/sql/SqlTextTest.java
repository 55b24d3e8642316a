package dev.lifeboat.core.sql;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SqlTextTest {
    private static final Renames COPY = new Renames(Map.of("shop", "copy"), Map.of());

    private static QualifiedName name(String schema, String name) {
        return new QualifiedName(schema, name);
    }

    /** In these statements § is the schema, and every {@code shop} is something else. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "CREATE VIEW §.`v` AS select §.`shop`.`id` AS `shop` from (§.`shop` join §.`b` on((§.`b`.`x` = §.`f`(1))))",
                "CREATE VIEW v AS select `shop`.`id`, shop.* from §.`orders` `shop`, §.b where `shop`.`id` in (select 1 from §.c)",
                "CREATE VIEW v AS select `shop`.`id`, extract(year from shop.d), 'shop.t' /* shop.t */ from `shop`, §.b",
                "CREATE VIEW v AS select shop.a, shop.b from (select 1 a, 2 b from §.t) AS shop order by shop.a, shop.b",
                "CREATE VIEW v AS with shop as (select 1 n) select shop.n from shop straight_join §.t on shop.n = 1, §.u",
                "CREATE TABLE t (a INT DEFAULT nextval(§.`s`), FOREIGN KEY (a) REFERENCES §.`shop` (a) ON UPDATE CASCADE)",
                "CREATE TRIGGER §.tr AFTER UPDATE ON §.shop FOR EACH ROW BEGIN INSERT IGNORE INTO §.log (a) VALUES (NEW.shop)"
                        + " ON DUPLICATE KEY UPDATE shop.a = 1, shop.b = @shop.x; CALL §.p; UPDATE §.a, §.shop SET shop.n = 1.5; END",
                "CREATE PROCEDURE p() BEGIN DROP TABLE IF EXISTS §.a, §.shop; TRUNCATE §.b; DELETE FROM §.c; DROP DATABASE IF EXISTS §; END",
                "CREATE EVENT e ON SCHEDULE EVERY 1 DAY DO DROP VIEW §.v",
                "CREATE DATABASE /*!32312 IF NOT EXISTS*/ § /*!40100 DEFAULT CHARACTER SET latin1 */",
                "USE §"
            })
    void renamesTheSchemaAndNothingThatLooksLikeIt(String template) {
        SqlText original = SqlText.of(template.replace("§", "`shop`"));
        SqlText renamed = original.renamed(COPY, "shop");
        assertThat(renamed).hasToString(template.replace("§", "`copy`"));
        assertThat(original.namesSchema("shop")).isTrue();
        assertThat(renamed.namesSchema("shop")).isFalse();
    }

    @Test
    void renamesATableWithItsQualifiers() {
        Renames renames = new Renames(Map.of(), Map.of(name("shop", "t"), name("old", "u")));
        assertThat(SqlText.of("select t.t, shop.t.a, x.t.b from t join x.t y").renamed(renames, "shop"))
                .hasToString("select `u`.t, `old`.`u`.a, x.t.b from `old`.`u` join x.t y");
        assertThat(SqlText.of("CREATE TABLE t (a INT REFERENCES p (a), b INT REFERENCES t (a))")
                        .renamed(renames, "shop", "old"))
                .hasToString("CREATE TABLE `u` (a INT REFERENCES `shop`.`p` (a), b INT REFERENCES `u` (a))");
    }

    @Test
    void listsTheTablesOfAView() {
        assertThat(SqlText.of("CREATE VIEW v AS WITH c AS (SELECT 1 FROM a) SELECT b.x FROM c, o.b")
                        .tables("s"))
                .containsExactly(name("s", "v"), name("s", "a"), name("o", "b"));
    }

    @Test
    void stringsNameASchemaOnlyInDynamicSql() {
        assertThat(SqlText.of("CREATE PROCEDURE p() SELECT 'shop.t'").namesSchema("shop"))
                .isFalse();
        SqlText dynamic = SqlText.of("CREATE PROCEDURE p() BEGIN PREPARE s FROM 'DELETE FROM Shop.t'; END");
        assertThat(dynamic.namesSchema("shop")).isTrue();
        assertThat(dynamic.namesSchema("hop")).isFalse();
    }

    @Test
    void writesNamesInTheCharacterSetOfTheText() {
        Dialect latin1 = Dialect.of("ANSI_QUOTES", "latin1");
        SqlText view = SqlText.of("SELECT 'é' FROM \"é\".t".getBytes(ISO_8859_1), latin1);
        assertThat(view.renamed(new Renames(Map.of("é", "ü"), Map.of()), "é").bytes())
                .isEqualTo("SELECT 'é' FROM `ü`.t".getBytes(ISO_8859_1));
        assertThatThrownBy(() -> view.renamed(new Renames(Map.of("é", "表"), Map.of()), "é"))
                .hasMessageContaining("latin1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"`a`@`10.0.0.1`", "'a'@'10.0.0.1'", "a@10.0.0.1"})
    void readsReplacesAndRemovesTheDefiner(String account) {
        String template =
                "/*!50001 CREATE ALGORITHM=MERGE*/ /*!50013 %s SQL SECURITY DEFINER*/ VIEW v AS SELECT ' DEFINER=x@y '";
        SqlText view = SqlText.of(template.formatted("DEFINER=" + account));
        assertThat(view.definer()).contains(new Definer("a", "10.0.0.1"));
        assertThat(view.withoutDefiner()).hasToString(template.formatted(""));
        assertThat(view.withoutDefiner().definer()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"ENABLE", "", "ENABLE COMMENT 'DISABLE'", "COMMENT 'x'"})
    void disablesAnEvent(String status) {
        SqlText event =
                SqlText.of("CREATE EVENT enable ON SCHEDULE EVERY 1 DAY " + status + " DO ALTER EVENT x ENABLE");
        assertThat(event.createsEnabledEvent()).isTrue();
        assertThat(event.withEventStatus("DISABLE").createsEnabledEvent()).isFalse();
        assertThat(event.withEventStatus("DISABLE").toString())
                .matches(".*enable .*DAY +DISABLE (COMMENT '.*')? ?DO ALTER EVENT x ENABLE");
    }

    @Test
    void replacesCollations() {
        SqlText table = SqlText.of("CREATE TABLE t (a TEXT COLLATE A_ci COMMENT 'COLLATE a_ci') COLLATE=b_ci");
        assertThat(table.collations()).containsExactly("a_ci", "b_ci");
        assertThat(table.withCollations(name -> name.replace("a_", "c_")))
                .hasToString("CREATE TABLE t (a TEXT COLLATE `c_ci` COMMENT 'COLLATE a_ci') COLLATE=b_ci");
    }

    @Property(seed = "3", tries = 3000)
    void noSoupOfTokensBreaksAnything(@ForAll("soup") String text) {
        SqlText sql = SqlText.of(text);
        assertThat(sql.renamed(Renames.NONE, "shop")).isEqualTo(sql);
        Renames renames = new Renames(Map.of("shop", "copy"), Map.of(name("shop", "t"), name("copy", "u")));
        assertThat(sql.withoutDefiner()
                        .withEventStatus("DISABLE")
                        .renamed(renames, "shop")
                        .namesSchema("shop"))
                .isFalse();
        CreateTable.parse(sql).ifPresent(table -> assertThat(table.indexes()).containsAll(table.deferrableIndexes()));
    }

    @Provide
    Arbitrary<String> soup() {
        Arbitrary<String> start =
                Arbitraries.of("", "CREATE TABLE t (", "CREATE DEFINER = ", "CREATE TRIGGER ", "CREATE EVENT e ");
        Arbitrary<List<String>> words = Arbitraries.of(
                        "shop t shop.t t.a shop.t.a . , ( ) ) ; @ * FROM JOIN AS ON KEY UNIQUE FOREIGN REFERENCES UPDATE DO /*!50001 */ 's'"
                                .split(" ", -1))
                .list()
                .ofMaxSize(14);
        return Combinators.combine(start, words).as((first, rest) -> first + String.join(" ", rest));
    }
}
