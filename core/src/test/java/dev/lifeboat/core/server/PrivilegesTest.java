package dev.lifeboat.core.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PrivilegesTest {
    private static Privileges of(boolean wildcards, String... statements) {
        return new Privileges("`u`@`%`", List.of(statements), wildcards);
    }

    @Test
    void readsEachLevel() {
        Privileges privileges = of(
                true,
                "GRANT RELOAD, BINLOG MONITOR ON *.* TO `u`@`%` IDENTIFIED BY PASSWORD '*AB'",
                "GRANT ALL PRIVILEGES ON `a\\_%`.* TO `u`@`%`",
                "GRANT SHOW VIEW ON `a\\_narrow`.* TO `u`@`%`",
                "GRANT SELECT (`x`, `TRIGGER`, `y`), INSERT ON `b`.`t` TO `u`@`%`",
                "GRANT EXECUTE ON PROCEDURE `b`.`t` TO `u`@`%`",
                "GRANT `SUPER`@`%` TO `u`@`%`");
        assertThat(Stream.of("RELOAD", "REPLICATION CLIENT", "SUPER", "SELECT").filter(privileges::global))
                .containsExactly("RELOAD", "REPLICATION CLIENT");
        assertThat(Stream.of("a_1", "ab1", "a_narrow").filter(schema -> privileges.onSchema("TRIGGER", schema)))
                .containsExactly("a_1");
        assertThat(Stream.of("SELECT", "TRIGGER", "INSERT", "EXECUTE")
                        .filter(name -> privileges.onTable(name, "b", "t")))
                .containsExactly("INSERT");
        assertThat(privileges.grantTarget("x_y")).isEqualTo("`x\\_y`.*");
    }

    @Test
    void aPartialRevokeHoldsForItsSchemaAlone() {
        Privileges privileges = of(false, "GRANT SELECT ON *.* TO `u`@`%`", "REVOKE SELECT ON `a_b`.* FROM `u`@`%`");
        assertThat(Stream.of("a_b", "axb").filter(schema -> privileges.onSchema("SELECT", schema)))
                .containsExactly("axb");
        assertThat(privileges.partlyRevoked()).containsExactly("a_b");
    }
}
