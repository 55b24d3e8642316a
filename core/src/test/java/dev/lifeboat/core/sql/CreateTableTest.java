package dev.lifeboat.core.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lifeboat.core.sql.TablePart.Column;
import dev.lifeboat.core.sql.TablePart.ForeignKey;
import dev.lifeboat.core.sql.TablePart.Index;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CreateTableTest {
    private static final String SHOWN = """
            CREATE TABLE `t` (
              `id` int NOT NULL COMMENT 'GENERATED ALWAYS AS (x) VIRTUAL',
              `KEY` varchar(60) DEFAULT ',\\n  KEY `k` (`s`),\\n) ENGINE=x;' /*!80023 INVISIBLE */,
              `g` int GENERATED ALWAYS AS ((`id` is not null)) VIRTUAL,
              PRIMARY KEY (`id`),
              UNIQUE KEY `f` ((lower(`KEY`))),
              KEY `PRIMARY KEY` (`KEY`(5) DESC,`g`) /*!80000 INVISIBLE */,
              FULLTEXT KEY `ft` (`KEY`) /*!50100 WITH PARSER `ngram` */,
              CONSTRAINT `fk` FOREIGN KEY (`id`) REFERENCES `other`.`p` (`n`) ON DELETE CASCADE,
              CONSTRAINT `no ; here` CHECK ((`KEY` <> _utf8mb4'a,b'))
            ) ENGINE=InnoDB COMMENT=' AUTO_INCREMENT=9 ; */'
            /*!50100 PARTITION BY HASH (`id`) PARTITIONS 2 */""";

    private static CreateTable parse(String sql) {
        return CreateTable.parse(SqlText.of(sql)).orElseThrow();
    }

    @Test
    void takesApartWhatTheServerShows() {
        CreateTable table = parse(SHOWN);
        assertThat(table.sql()).hasToString(SHOWN);
        assertThat(table.columns())
                .filteredOn(Column::generated)
                .extracting(Column::name)
                .containsExactly("g");
        assertThat(table.columns())
                .filteredOn(Column::notNull)
                .extracting(Column::name)
                .containsExactly("id");
        assertThat(table.columns())
                .filteredOn(Column::invisible)
                .extracting(Column::name)
                .containsExactly("KEY");
        assertThat(table.indexes())
                .extracting(index -> index.kind() + " " + index.name() + index.columns())
                .containsExactly("PRIMARY PRIMARY[id]", "UNIQUE f[]", "PLAIN PRIMARY KEY[KEY, g]", "FULLTEXT ft[KEY]");
        assertThat(table.checks().get(0).name()).isEqualTo("no ; here");
        assertThat(table.option("engine")).contains("InnoDB");
        assertThat(table.option("AUTO_INCREMENT")).isEmpty();
    }

    @Test
    void leavesPartsOutAndAddsThemLater() {
        CreateTable table = parse(SHOWN);
        QualifiedName shadow = new QualifiedName("s", "new");
        CreateTable bare = parse(table.withName(shadow)
                .without(table.deferrableIndexes())
                .without(table.foreignKeys())
                .sql()
                .toString());
        assertThat(bare.name()).isEqualTo(shadow);
        assertThat(bare.parts()).hasSize(5);
        ForeignKey key = table.foreignKeys().get(0);
        assertThat(CreateTable.alterAdding(shadow, List.of(table.indexes().get(2), key), ", LOCK=SHARED"))
                .hasToString(
                        "ALTER TABLE `s`.`new` ADD KEY `PRIMARY KEY` (`KEY`(5) DESC,`g`) /*!80000 INVISIBLE */,"
                                + " ADD CONSTRAINT `fk` FOREIGN KEY (`id`) REFERENCES `other`.`p` (`n`) ON DELETE CASCADE, LOCK=SHARED");
    }

    @Test
    void keepsTheIndexesThatATableCannotDoWithout() {
        CreateTable table = parse("""
                create table t (n int, a char(9) not null, -- a comment, with a comma
                  id int not null auto_increment, unique nullable (n), unique prefix (a(2)), unique clustered (A),
                  key counter (ID), index (n) # the end
                )""");
        assertThat(table.clusteredIndex().orElseThrow().name()).isEqualTo("clustered");
        assertThat(table.deferrableIndexes()).extracting(Index::name).containsExactly("nullable", "prefix", "");
        assertThat(table.sql().toString()).endsWith("index (n)\n)");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "CREATE TABLE t LIKE u",
                "CREATE TABLE t (LIKE u)",
                "CREATE TABLE t (a INT) SELECT 1 a",
                "CREATE TABLE t (a INT",
                "CREATE TABLE t (a INT /*!80000 , b INT */)",
                "CREATE VIEW v (a) AS VALUES (1)"
            })
    void declinesWhatItCouldNotPutBack(String sql) {
        assertThat(CreateTable.parse(SqlText.of(sql))).isEmpty();
    }

    @Property(seed = "4", tries = 300)
    void anyNameOrCommentStaysInItsPlace(@ForAll("awkward") String text) {
        String name = Sql.name(text);
        CreateTable table = parse(
                "CREATE TABLE %s (%s INT COMMENT %s, KEY %s (%s))".formatted(name, name, Sql.quoted(text), name, name));
        assertThat(table.name().name()).isEqualTo(text);
        assertThat(table.columns()).extracting(Column::name).containsExactly(text);
        assertThat(table.indexes().get(0).columns()).containsExactly(text);
        assertThat(parse(table.sql().toString()).parts()).isEqualTo(table.parts());
    }

    @Provide
    Arbitrary<String> awkward() {
        return Arbitraries.strings()
                .withChars("`'\"\\,()/*!-# \nKEY表")
                .ofMinLength(1)
                .ofMaxLength(12);
    }
}
