package dev.lifeboat.core.load.policy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.sql.CreateTable;
import dev.lifeboat.core.sql.SqlText;
import dev.lifeboat.core.sql.TablePart;
import java.util.List;
import org.junit.jupiter.api.Test;

class TableDdlTest {
    @Test
    void defersOnlyTheIndexesAfterTheLastThatMustStay() {
        TableDdl ddl = ddl(
                "id INT NOT NULL, n INT AUTO_INCREMENT, a INT, PRIMARY KEY (id), KEY early (a), KEY counter (n), KEY late (a, id)");

        assertThat(ddl.deferrableIndexes()).extracting(TablePart.Index::name).containsExactly("late");
    }

    @Test
    void eachFullTextIndexHasAStatementOfItsOwn() {
        TableDdl ddl = ddl("id INT, a TEXT, PRIMARY KEY (id), KEY k (a(3)), FULLTEXT f (a), FULLTEXT g (a)");

        assertThat(TableDdl.builds(ddl.deferrableIndexes()).stream()
                        .map(build -> build.stream().map(TablePart.Index::name).toList()))
                .containsExactly(List.of("k", "f"), List.of("g"));
    }

    @Test
    void aShadowsChecksTakeNoNameOfTheOldTable() {
        TableDdl ddl = ddl("n INT, CONSTRAINT `t_chk_1` CHECK (n > 0), CONSTRAINT `small` CHECK (n < 9)");

        assertThat(new String(ddl.create(new ObjectName("s", "new"), List.of(), false, false, true), UTF_8))
                .contains("`s`.`new`", "CONSTRAINT `new_chk_1` CHECK (n > 0)")
                .doesNotContain("small");
    }

    @Test
    void rowsGoIntoOneIndexUnlessAnotherCannotWait() {
        assertThat(ddl("id INT, a INT, PRIMARY KEY (id), KEY k (a)").loadsIntoOneIndex())
                .isTrue();
        assertThat(ddl("id INT, a INT AUTO_INCREMENT, PRIMARY KEY (id), KEY k (a)")
                        .loadsIntoOneIndex())
                .isFalse();
    }

    private static TableDdl ddl(String parts) {
        return new TableDdl(
                CreateTable.parse(SqlText.of("CREATE TABLE `t` (" + parts + ")"))
                        .orElseThrow(),
                "s");
    }
}
