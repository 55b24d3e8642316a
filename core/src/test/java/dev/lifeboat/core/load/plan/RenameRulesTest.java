package dev.lifeboat.core.load.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lifeboat.core.sql.QualifiedName;
import dev.lifeboat.core.sql.Renames;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RenameRulesTest {
    @Test
    void readsSchemasTablesAndQuotedNames() {
        Renames renames = RenameRules.parse(List.of("shop=copy", "a.b=c", "`x=y`.`t``1`=z.`u.v`"), List.of("a.b"));

        assertThat(renames.schemas()).isEqualTo(Map.of("shop", "copy", "a.b", "c"));
        assertThat(renames.tables()).isEqualTo(Map.of(new QualifiedName("x=y", "t`1"), new QualifiedName("z", "u.v")));
    }

    @ParameterizedTest
    @CsvSource({"shop", "shop=", "=copy", "a=b=c", "shop=a.b", "shop.t=u", "a.b.c=d.e.f", "`shop=copy"})
    void refusesAnythingElse(String rule) {
        assertThatThrownBy(() -> RenameRules.parse(List.of(rule), List.of())).hasMessageContaining(rule);
    }

    @Test
    void refusesTwoNamesForOneThing() {
        assertThatThrownBy(() -> RenameRules.parse(List.of("a=b", "a=c"), List.of()))
                .hasMessageContaining("twice");
    }
}
