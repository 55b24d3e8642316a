package dev.lifeboat.core.load.policy;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lifeboat.core.catalog.Definition;
import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.catalog.RawSql;
import dev.lifeboat.core.load.RestoreOptions;
import dev.lifeboat.core.load.plan.PlanFindings;
import dev.lifeboat.core.load.plan.RenameRules;
import dev.lifeboat.core.load.plan.RestorePlan;
import dev.lifeboat.core.server.Cluster;
import dev.lifeboat.core.server.ServerVersion;
import dev.lifeboat.core.sql.Definer;
import dev.lifeboat.core.sql.Renames;
import dev.lifeboat.core.sql.SqlText;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PolicyTest {

    private static final String MYSQL = "8.4.2";
    private static final String MARIADB = "10.11.6-MariaDB";

    /** A server with the schemas {@code a} and {@code other}, the account root, and a binary log. */
    private record Facts(ServerVersion version) implements TargetFacts {
        @Override
        public boolean hasSchema(String name) {
            return Set.of("a", "other").contains(name);
        }

        @Override
        public boolean hasCollation(String name) {
            return !name.contains("uca1400");
        }

        @Override
        public boolean hasEngine(String name) {
            return !name.equals("Aria");
        }

        @Override
        public boolean hasSqlMode(String name) {
            return name.startsWith("STRICT");
        }

        @Override
        public boolean lacksTablespace(String name) {
            return true;
        }

        @Override
        public boolean lacksAccount(Definer account) {
            return !account.user().equals("root");
        }

        @Override
        public boolean hasAccount(Definer definer) {
            return !lacksAccount(definer);
        }

        @Override
        public boolean mayDefineAs(Definer account) {
            return true;
        }

        @Override
        public boolean distrustsFunctions() {
            return true;
        }

        @Override
        public Optional<Cluster> cluster() {
            return Optional.empty();
        }

        @Override
        public boolean needsKeys() {
            return false;
        }

        @Override
        public boolean addsInvisibleKeys() {
            return false;
        }

        @Override
        public Optional<String> syntaxError(SqlText sql, String sqlMode) {
            return Optional.of("near 'rank'").filter(error -> sql.toString().contains(" rank "));
        }
    }

    private final PlanFindings findings = new PlanFindings();
    private final RestoreOptions.Builder options = RestoreOptions.builder();

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        INSERT INTO audit VALUES (NEW.id)   |
        INSERT INTO a.audit VALUES (1)      | a
        INSERT INTO other.log VALUES (1)    | other
        CALL other.log()                    | other
        CALL local()                        |
        CALL outward()                      | other
        SET @n = indirect()                 | other
        DELETE FROM window_on_other         | other
        """)
    void aCopysTriggerIsLeftOutIfItReachesLiveData(String body, @Nullable String live) {
        for (Policy policy : List.of(policy(null, "a=b"), script(Map.of("a", "b"), null))) {
            String home = policy.name(new ObjectName("a", "t")).schema().equals("b") ? "a" : "b";
            findings.omissions.clear();
            Stream.of(
                            "CREATE PROCEDURE local() DELETE FROM a.audit",
                            "CREATE PROCEDURE outward() DELETE FROM other.log",
                            "CREATE FUNCTION indirect() RETURNS INT BEGIN CALL outward(); RETURN 1; END",
                            "CREATE VIEW window_on_other AS SELECT * FROM other.log")
                    .forEach(sql -> policy.expect(code(home, sql)));

            Optional<StoredObject> trigger =
                    policy.code(code(home, "CREATE TRIGGER x AFTER INSERT ON t FOR EACH ROW " + body), null);

            assertThat(trigger.isPresent()).isEqualTo(live == null);
            assertThat(omissions())
                    .isEqualTo(
                            live == null
                                    ? ""
                                    : "trigger b.x: left out of the copy, since it reaches into the schema " + live);
        }
    }

    @Test
    void aScriptThatHidesItsOriginIsKeptOnlyFromSchemasThatExist() {
        Policy policy = script(Map.of(), "b");
        String event = "CREATE EVENT e ON SCHEDULE EVERY 1 DAY DO DELETE FROM ";

        assertThat(text(policy, "b", event + "jobs")).doesNotContain("DISABLE");
        assertThat(text(policy, "b", event + "absent.jobs")).doesNotContain("DISABLE");
        assertThat(omissions()).isEmpty();
        assertThat(text(policy, "b", event + "a.jobs")).contains("DISABLE");
        assertThat(omissions()).startsWith("event b.e");
    }

    @Test
    void aReplicasEventsArriveDisabledAsThroughReplication() {
        options.setGtidPurged(true);

        assertThat(text(policy(null), "a", "CREATE EVENT e ON SCHEDULE EVERY 1 DAY ENABLE DO DO 1"))
                .contains("DAY DISABLE ON REPLICA DO");
        assertThat(omissions()).isEmpty();
    }

    @Test
    void aCopyGetsNoForeignKeyOrLinkToLiveTables() {
        Policy policy = policy(null, "a=b");
        String keys =
                "CONSTRAINT near FOREIGN KEY (n) REFERENCES p (n), %sCONSTRAINT far FOREIGN KEY (n) REFERENCES other.p (n)";

        assertThat(table(policy, "t (n INT, " + keys.formatted("") + ")"))
                .contains("near")
                .doesNotContain("far");
        assertThat(policy.alteration(
                                new ObjectName("a", "t"),
                                SqlText.of("ALTER TABLE t ADD " + keys.formatted("ADD ")),
                                "a")
                        .toString()
                        .strip())
                .endsWith("REFERENCES p (n)");
        assertThat(policy.table(new ObjectName("a", "f"), SqlText.of("CREATE TABLE f (n INT) ENGINE=FEDERATED")))
                .isEmpty();
        assertThat(omissions()).contains("foreign key far of b.t", "b.f: left out");
        assertThat(table(policy(null), "f (n INT) ENGINE=FEDERATED")).contains("FEDERATED");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        CREATE DEFINER = gone@localhost PROCEDURE p() DO 1                        | until its definer 'gone'@'localhost' exists
        CREATE DEFINER = gone@localhost PROCEDURE p() SQL SECURITY INVOKER DO 1   | ''
        CREATE DEFINER = root@localhost VIEW v AS SELECT 1                        | ''
        CREATE FUNCTION f() RETURNS INT RETURN 1                                  | log_bin_trust_function_creators = 1
        CREATE FUNCTION f() RETURNS INT NOT DETERMINISTIC RETURN 1                | log_bin_trust_function_creators = 1
        CREATE FUNCTION f() RETURNS INT READS SQL DATA RETURN 1                   | ''
        CREATE PROCEDURE p() SELECT rank FROM t                                   | syntax error in it, near 'rank'
        """)
    void thePlanNamesCodeThatWillNotWork(String sql, String reason) {
        policy("5.7.44").code(code("a", sql), null);

        assertThat(findings.omissions).hasSize(reason.isEmpty() ? 0 : 1);
        assertThat(omissions()).contains(reason);
        assertThat(findings.refusals).isEmpty();
    }

    @Test
    void aModeThatChangesNoMeaningIsDropped() {
        assertThat(policy("5.7.44")
                        .code(code("a", "CREATE PROCEDURE p() DO 1"), null)
                        .orElseThrow()
                        .definition()
                        .sqlMode())
                .isEqualTo("STRICT_ALL_TABLES");
    }

    @Test
    void mendsWhatMysql8DoesNotTake() {
        Policy policy = policy(MARIADB);

        assertThat(
                        table(
                                policy,
                                "t (u char(36) DEFAULT uuid(), d datetime DEFAULT current_timestamp(), s text DEFAULT 'x', CONSTRAINT `CONSTRAINT_1` CHECK (u > ''), CONSTRAINT sane CHECK (d > 0))"))
                .contains("DEFAULT (uuid())", "DEFAULT current_timestamp()", "DEFAULT ('x')", "sane")
                .doesNotContain("CONSTRAINT_1");
        assertThat(table(policy, "u (n INT, CONSTRAINT sane CHECK (n > 0))")).doesNotContain("sane");
        assertThat(omissions()).isEmpty();
        assertThat(table(policy, "v (s text, UNIQUE KEY once (s) USING HASH)")).doesNotContain("UNIQUE");
        assertThat(
                        table(
                                policy,
                                "w (n INT COMMENT 'ENGINE=MyISAM') ENGINE=MyISAM PARTITION BY HASH (n) (PARTITION p ENGINE = MyISAM)"))
                .contains("'ENGINE=MyISAM'", "ENGINE=InnoDB", "ENGINE = InnoDB");
        assertThat(omissions()).contains("key once of a.v", "a.w: MySQL 8.4.2 cannot partition MyISAM");
    }

    private Policy policy(@Nullable String origin, String... renames) {
        return new Policy(
                RenameRules.parse(List.of(renames), List.of()),
                origin,
                null,
                options.build(),
                new Facts(ServerVersion.parse(MYSQL)),
                findings);
    }

    private Policy script(Map<String, String> moved, @Nullable String unnamed) {
        return new Policy(
                Renames.NONE,
                null,
                new ScriptOrigin(moved, unnamed, false),
                options.build(),
                new Facts(ServerVersion.parse(MYSQL)),
                findings);
    }

    private static StoredObject code(String schema, String sql) {
        SqlText text = SqlText.of(sql);
        String keyword = text.creates().orElseThrow().name();
        return new StoredObject(
                keyword.matches("FUNCTION|PROCEDURE") ? RestorePlan.Kind.ROUTINE : RestorePlan.Kind.valueOf(keyword),
                keyword,
                new ObjectName(schema, text.name().orElseThrow().name()),
                new Definition(RawSql.of(sql), "STRICT_ALL_TABLES,NO_AUTO_CREATE_USER", "utf8mb4", "", null, null),
                text.triggerTable()
                        .map(table -> new ObjectName(schema, table.name()))
                        .orElse(null));
    }

    private static String text(Policy policy, String schema, String sql) {
        return policy.code(code(schema, sql), null).orElseThrow().sql().toString();
    }

    private static String table(Policy policy, String definition) {
        SqlText sql = SqlText.of("CREATE TABLE " + definition);
        return policy.table(new ObjectName("a", sql.name().orElseThrow().name()), sql)
                .orElseThrow()
                .sql()
                .toString();
    }

    private String omissions() {
        return findings.omissions.stream()
                .map(omission -> omission.object() + ": " + omission.reason())
                .collect(joining("\n"));
    }
}
